// What the examples print: who built them, and whether the GPU got it right.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

// Prints the compilers, and returns whether there is a GPU to run on.
inline bool start() {
  std::printf("built by nvcc %d.%d with gcc %d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __GNUC__);
  int devices = 0;
  cudaError_t error = cudaGetDeviceCount(&devices);
  if (error != cudaSuccess) std::printf("not run: no usable GPU here (%s)\n", cudaGetErrorName(error));
  return error == cudaSuccess;
}

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

// Prints the verdict, and returns the exit status.
inline int finish(bool right) {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s answer on %s\n", right ? "right" : "WRONG", device.name);
  return right ? 0 : 1;
}
