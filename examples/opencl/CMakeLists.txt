# cuenv install && cmake -B build && cmake --build build && build/hello
cmake_minimum_required(VERSION 3.18)
project(hello C)
find_package(OpenCL REQUIRED)
add_executable(hello hello.c)
target_link_libraries(hello OpenCL::OpenCL)
