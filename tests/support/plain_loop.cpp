#include "plain_loop.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace softsw::test {
namespace {

constexpr double nothing = -std::numeric_limits<double>::infinity();

template <class Values>
double softmax(const Values& values, double temperature) {
  double top = nothing;
  for (const double value : values) top = std::max(top, value);
  if (top == nothing) return nothing;
  long double sum = 0;
  for (const double value : values) sum += std::exp((value - top) / temperature);
  return top + temperature * std::log(double(sum));
}

}  // namespace

template <class Real>
std::vector<double> plain_loop(const io::HostBatch<Real>& batch, double gap, double temperature) {
  std::vector<double> results;
  for (std::int64_t pair = 0; pair < batch.shape.pairs; ++pair) {
    const auto [n, m] = batch.lengths[pair];
    std::vector<double> table((n + 1) * (m + 1), nothing);
    const auto h = [&table, width = m + 1](std::int64_t i, std::int64_t j) -> double& {
      return table[i * width + j];
    };
    for (std::int64_t i = 1; i <= n; ++i) {
      for (std::int64_t j = 1; j <= m; ++j) {
        const double s = batch.at(pair, i - 1, j - 1);
        const auto ways = {h(i - 1, j - 1) + s, h(i, j - 1) + gap, h(i - 1, j) + gap, s};
        h(i, j) = softmax(ways, temperature);
      }
    }
    results.push_back(softmax(table, temperature));
  }
  return results;
}

template std::vector<double> plain_loop(const io::HostBatch<float>&, double, double);
template std::vector<double> plain_loop(const io::HostBatch<double>&, double, double);

}  // namespace softsw::test
