/* With an argument, opens that driver's library. With none, names each device that the loader shows. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#define MOST 32

int main(int count, char **arguments) {
  cl_platform_id platforms[MOST];
  cl_device_id devices[MOST];
  cl_uint platform_count = 0, device_count, p, d;
  char platform[256] = "", device[256] = "";

  if (count > 1) {
    if (dlopen(arguments[1], RTLD_NOW)) return 0;
    puts(dlerror());
    return 1;
  }
  if (clGetPlatformIDs(MOST, platforms, &platform_count) != CL_SUCCESS) return 0;
  for (p = 0; p < platform_count && p < MOST; p++) {
    clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform - 1, platform, 0);
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &device_count) != CL_SUCCESS) continue;
    for (d = 0; d < device_count && d < MOST; d++) {
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof device - 1, device, 0);
      printf("device: %s (%s)\n", device, platform);
    }
  }
  return 0;
}
