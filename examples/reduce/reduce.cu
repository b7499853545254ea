#include "../report.h"

__device__ unsigned long long total;

__global__ void addIndices() { atomicAdd(&total, blockIdx.x * blockDim.x + threadIdx.x); }

int main() {
  if (!start()) return 0;
  const unsigned long long n = 1 << 16;
  addIndices<<<n / 256, 256>>>();
  check(cudaGetLastError());
  unsigned long long sum = 0;
  check(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  return finish(sum == n * (n - 1) / 2);
}
