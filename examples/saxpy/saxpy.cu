#include <vector>

#include "../report.h"

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

int main() {
  if (!start()) return 0;
  const int n = 1 << 16, bytes = n * sizeof(float);
  std::vector<float> host(n);
  for (int i = 0; i < n; i++) host[i] = i;

  float *x, *y;
  check(cudaMalloc(&x, bytes));
  check(cudaMalloc(&y, bytes));
  check(cudaMemcpy(x, host.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(y, host.data(), bytes, cudaMemcpyHostToDevice));
  saxpy<<<n / 256, 256>>>(n, 2, x, y);
  check(cudaGetLastError());
  check(cudaMemcpy(host.data(), y, bytes, cudaMemcpyDeviceToHost));

  bool right = true;
  for (int i = 0; i < n; i++) right = right && host[i] == 3.0f * i;
  return finish(right);
}
