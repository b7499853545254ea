#include <algorithm>
#include <bit>
#include <chrono>
#include <compare>
#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <thread>
#include <variant>
#include <vector>
#if __has_include(<barrier>)
#include <barrier>
#include <latch>
#include <source_location>
#endif
#if __has_include(<format>)
#include <format>
#endif

template <std::floating_point T> __global__ void twice(T *x) { x[threadIdx.x] *= 2; }

int host(std::vector<int> numbers, float *device) {
  std::ranges::sort(numbers);
  int sum = 0;
  for (int n : std::span(numbers) | std::views::transform([](int n) { return n * n; })) sum += n;
  twice<<<1, 32>>>(device);
  return sum + std::popcount(7u) + (std::string("a") < std::string("b"));
}
