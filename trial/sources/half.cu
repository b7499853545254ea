#include <cmath>
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <mma.h>
#if __has_include(<cuda_fp8.h>)
#include <cuda_fp8.h>
#endif

__global__ void mix(half2 *a, __nv_bfloat16 *b) {
  a[0] = __hfma2(a[0], a[1], a[2]);
  b[0] = __float2bfloat16(__low2float(a[0]));
  cooperative_groups::this_thread_block().sync();
}

float host(float x) { return __half2float(__float2half(std::fabs(x))); }
