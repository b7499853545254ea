#include <immintrin.h>
#include <string>

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }

std::string compiler() { return "nvcc " + std::to_string(__CUDACC_VER_MAJOR__) + "." + std::to_string(__CUDACC_VER_MINOR__); }
