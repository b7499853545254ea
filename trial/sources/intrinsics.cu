#if defined(__x86_64__)
#include <immintrin.h>
#include <x86intrin.h>
float first(const float *numbers) { return _mm_cvtss_f32(_mm_loadu_ps(numbers)); }
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
