# The compiler is named to nvcc, as NVIDIA's samples do.
VPATH = ..
CPPFLAGS = -I$(CUDA_HOME)/include

all: program starter

program: main.o kernel.o
	nvcc -ccbin $(CXX) $^ -o $@

kernel.o: kernel.cu
	nvcc -ccbin $(CXX) -c $<

libdriver.so: driver.cpp
	$(CXX) $(CPPFLAGS) -shared -fPIC $< -lcuda -o $@

starter: starter.o libdriver.so
	$(CXX) $< -L. -ldriver -Wl,-rpath,'$$ORIGIN' -o $@
