// Written for every nvcc from 3.2 on. <functional> is what gives way first under a gcc that does not fit.
#include <cstdio>
#include <functional>

__global__ void triple(int *x) { *x *= 3; }

#define CHECK(call)                               \
  if (cudaError_t error = call) {                 \
    std::printf("%s\n", cudaGetErrorString(error)); \
    return 1;                                     \
  }

int main() {
  const size_t bytes = 16 << 20;
  const int copies = 8;
  int *host, *device;
  cudaDeviceProp card;
  CHECK(cudaGetDeviceProperties(&card, 0));
  CHECK(cudaMallocHost((void **)&host, bytes));
  CHECK(cudaMalloc((void **)&device, bytes));
  *host = 14;

  cudaEvent_t start, stop;
  float ms;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start, 0));
  for (int i = 0; i < copies; i++) CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  CHECK(cudaEventRecord(stop, 0));
  CHECK(cudaEventSynchronize(stop));
  CHECK(cudaEventElapsedTime(&ms, start, stop));

  triple<<<1, 1>>>(device);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(host, device, sizeof *host, cudaMemcpyDeviceToHost));
  if (*host != 42) {
    std::printf("the kernel gave %d, not 42\n", *host);
    return 1;
  }
  std::printf("%s, %.1f GiB, %.1f GB/s from host to device\n", card.name, card.totalGlobalMem / 1073741824.0, copies * bytes / ms / 1e6);
  return 0;
}
