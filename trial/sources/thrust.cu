#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

int sum(const thrust::host_vector<int> &numbers) {
  thrust::device_vector<int> copy = numbers;
  return thrust::reduce(copy.begin(), copy.end());
}
