#include <cuda_runtime_api.h>
#include <iostream>
#include <string>

std::string compiler();

extern "C" void report() { std::cout << compiler() << ", cudart " << CUDART_VERSION << std::endl; }
