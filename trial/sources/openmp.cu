#include <omp.h>

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }

int main() {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
  for (int n = 0; n < 10; n++) sum += n;
  return sum != 45 || omp_get_max_threads() < 1;
}
