cmake_minimum_required(VERSION 3.10)
project(p C CXX)
find_package(CUDA REQUIRED)
cuda_add_executable(program ../main.cpp ../kernel.cu)
