#include <algorithm>
#include <any>
#include <array>
#include <atomic>
#include <chrono>
#include <complex>
#include <condition_variable>
#include <fstream>
#include <functional>
#include <future>
#include <iomanip>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <regex>
#include <shared_mutex>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <valarray>
#include <variant>
#if __has_include(<filesystem>)
#include <charconv>
#include <filesystem>
#endif

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }

int host(std::string_view text) {
  std::variant<int, std::string> either = std::string(text);
  std::function<int(int)> next = [](int n) { return n + 1; };
  std::unordered_map<std::string, std::tuple<int, std::optional<float>>> table;
  auto [count, weight] = table["a"];
  std::mt19937 random(std::chrono::steady_clock::now().time_since_epoch().count());
  return std::visit([](auto &value) { return int(sizeof value); }, either) + next(count) + weight.value_or(0) + random();
}
