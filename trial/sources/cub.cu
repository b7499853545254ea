#include <cub/cub.cuh>

__global__ void sum(int *x) {
  using Reduce = cub::BlockReduce<int, 32>;
  __shared__ Reduce::TempStorage shared;
  x[0] = Reduce(shared).Sum(x[threadIdx.x]);
}
