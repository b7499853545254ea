#include <cuda_runtime_api.h>
#include <iostream>
#include <stdexcept>
#include <string>

std::string compiler();
std::string (*volatile ask)() = compiler;

// From gcc 14, a handler inside a noexcept function calls a part of libstdc++ that older ones lack.
std::string answer() noexcept {
  try {
    return ask();
  } catch (const std::logic_error &) {
    return "";
  }
}

int main() {
  int runtime = CUDART_VERSION;
  cudaGetErrorName(cudaSuccess);
  std::cout << answer() << ", cudart " << runtime << std::endl;
}
