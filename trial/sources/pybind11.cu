#include <pybind11/pybind11.h>

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }

PYBIND11_MODULE(trial, module) {
  module.def("add", [](int a, float b) { return a + b; });
}
