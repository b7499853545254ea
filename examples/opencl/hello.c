// Has each OpenCL platform's first device turn a greeting into capitals.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "kernel void shout(global char *text) {\n"
    "  size_t i = get_global_id(0);\n"
    "  if (text[i] >= 'a' && text[i] <= 'z') text[i] -= 'a' - 'A';\n"
    "}\n";

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
    exit(1);
  }
}

static void greet(cl_device_id device) {
  char name[256], text[] = "hello, world";
  size_t length = sizeof text - 1;
  cl_int status;
  check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "name the device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "make a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "make a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "load the kernel");
  check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "build the kernel");
  cl_kernel kernel = clCreateKernel(program, "shout", &status);
  check(status, "find the kernel");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, length, text, &status);
  check(status, "copy the text in");
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "pass the text");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &length, NULL, 0, NULL, NULL), "run the kernel");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, length, text, 0, NULL, NULL), "copy the text out");
  printf("%s from %s\n", text, name);

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

int main(void) {
  cl_platform_id platforms[16];
  cl_uint count;
  check(clGetPlatformIDs(16, platforms, &count), "find a platform");
  for (cl_uint i = 0; i < count && i < 16; i++) {
    cl_device_id device;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS) greet(device);
  }
  return 0;
}
