// RUN: %aclangxx -std=c++20 -O2 -ffp-contract=off %offload %s -o %t && %on-device %t
// The parts of the C++ library that need no operating system give the host's answers.
#include "check.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

namespace {

constexpr std::array<double, 3> weights = {0.25, 0.5, 0.25};
constexpr double ceiling = 2.5;

struct Version {
  auto operator<=>(const Version &) const = default;
  int major;
  double minor;
};

template <class Derived> struct Doubler {
  int doubled() const { return 2 * static_cast<const Derived *>(this)->value; }

private:
  Doubler() = default;
  friend Derived;
};

struct Tagged {
  char tag = 'x';
};

struct Value : Tagged, Doubler<Value> {
  Value() = default;
  int value = 21;
};

using Results = std::array<double, 24>;

Results compute(std::span<const double> input) {
  Results results{};
  auto *next = results.begin();
  std::array<double, 6> local{};
  std::copy(input.begin(), input.begin() + 6, local.begin());
  std::ranges::reverse(local);
  *next++ = local.front() + *std::ranges::max_element(local);
  *next++ = std::accumulate(input.begin(), input.end(), 0.0, std::plus<>());
  *next++ = std::inner_product(weights.begin(), weights.end(), input.subspan(2).begin(), 0.0);
  *next++ = std::min(input[1], ceiling) + std::max({input[0], 7.0, local[2]});
  *next++ = std::clamp(input[5], local[5], ceiling);
  *next++ = static_cast<double>(std::ranges::lower_bound(input, 2.2) - input.begin());
  for (double &each : local)
    each = std::sqrt(each) + std::abs(-each) + std::pow(each, 2) + std::floor(each);
  std::swap(local[0], local[1]);
  auto [low, high] = std::minmax(local[0], local[1]);
  *next++ = high - low;
  std::tuple<int, double, char> mixed(1, input[2], 'a');
  auto &[whole, fraction, letter] = mixed;
  whole += letter;
  *next++ = std::get<0>(mixed) + fraction;
  std::optional<double> maybe;
  if (input[0] > 0)
    maybe = std::numbers::pi;
  *next++ = maybe.value_or(-1) + std::numeric_limits<float>::epsilon();
  auto bits = std::bit_cast<uint64_t>(input[3]);
  *next++ = std::popcount(bits) + 100 * std::countr_zero(bits) + 10000 * std::countl_zero(bits);
  *next++ = (Version{1, input[1]} < Version{1, input[2]} ? 1 : 0) + Value().doubled();
  *next++ = static_cast<double>(std::string_view("offload").find('l'));
  *next++ = std::gcd(static_cast<int>(input[7]) * 6, 9) + std::lerp(input[0], input[1], 0.5);

  std::complex<double> z(input[1], -input[2]);
  std::complex<float> w(0.5F, static_cast<float>(input[0]));
  for (std::complex<double> each : {z * z + 2.0, z / std::conj(z + 1.0), std::exp(z) - std::sqrt(z),
                                    std::complex<double>(w * w) * std::polar(1.0, std::arg(z))}) {
    *next++ = each.real();
    *next++ = each.imag();
  }
  *next++ = std::abs(z) + std::norm(w);
  return results;
}

struct Grid {
  void fill() {
#pragma omp target teams distribute parallel for map(cells[0 : 4], total) reduction(+ : total)
    for (int i = 0; i < 4; ++i)
      total += cells[i] = i + 1;
  }
  int weighted(int i) { return ++calls * weights[i]; }
  void weigh(double *out) {
#pragma omp target map(from : out[0 : 4]) map(to : total)
    for (int i = 0; i < 4; ++i)
      out[i] = total++ + weighted(i);
  }
  int weights[4] = {5, 6, 7, 8};
  int total = 100;
  int calls = 0;
  int cells[4] = {};
};

} // namespace

int main() {
  std::vector<double> storage = {0.5, 1.25, 2, 2.75, 3.5, 4.25, 5, 5.75};
  double *data = storage.data();
  Results device{};
#pragma omp target map(to : data[0 : 8]) map(from : device)
  device = compute({data, 8});
  Results host = compute(storage);
  for (size_t i = 0; i < host.size(); ++i)
    EXPECT(std::abs(device[i] - host[i]) <= 1e-12 * std::abs(host[i]));

  std::complex<double> sum = 1;
#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)
#pragma omp target teams map(data[0 : 8]) reduction(+ : sum) num_teams(1)
  {
    std::span<double> all(data, 8);
#pragma omp parallel for reduction(+ : sum)
    for (double &each : all)
      sum += std::complex<double>(each++, 1);
  }
  EXPECT(sum == std::complex<double>(26, 8) && storage[7] == 6.75);

  Grid grid;
  grid.fill();
  EXPECT(grid.total == 110 && grid.cells[3] == 4);
  // A method's members go with those that the region names, which keep their own directions.
  grid.weigh(data);
  EXPECT(storage[3] == 113 + 4 * 8 && grid.calls == 4 && grid.total == 110);
}
