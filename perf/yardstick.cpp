#include "yardstick.hpp"

#include "base/lanes.hpp"

#include <softsw/spaces.hpp>

#include <algorithm>
#include <cmath>

namespace softsw::perf {
namespace {

float score_pair(const io::HostBatch<float>& batch, std::int64_t pair, float gap,
                 float temperature) {
  constexpr float nothing = -1e30F;
  const auto [rows, columns] = batch.lengths[pair];
  const float coldness = 1 / temperature;
  const float step = gap * coldness;
  std::vector<float> above(columns, nothing);
  float best = nothing;
  double sum = 0;  // Of exp(H - best).
  for (std::int64_t i = 0; i < rows; ++i) {
    float left = nothing;
    float diagonal = nothing;
    for (std::int64_t j = 0; j < columns; ++j) {
      const float match = batch.at(pair, i, j) * coldness;
      const float top = std::max({diagonal + match, left + step, above[j] + step, match});
      left = top + std::log(std::exp(diagonal + match - top) + std::exp(left + step - top) +
                            std::exp(above[j] + step - top) + std::exp(match - top));
      diagonal = above[j];
      above[j] = left;
      if (left > best) {
        sum = sum * std::exp(best - left) + 1;
        best = left;
      } else {
        sum += std::exp(left - best);
      }
    }
  }
  return temperature * (best + float(std::log(sum)));
}

}  // namespace

void yardstick(const io::HostBatch<float>& batch, float gap, float temperature,
               std::vector<float>& scores) {
  using Policy = Kokkos::RangePolicy<DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  scores.resize(batch.shape.pairs);
  Kokkos::parallel_for(
      "softsw::perf::yardstick", Policy(0, batch.shape.pairs, Kokkos::ChunkSize(1)),
      [&](std::int64_t pair) { scores[pair] = score_pair(batch, pair, gap, temperature); });
}

std::uint32_t read_scores(const io::HostBatch<float>& batch) {
  std::uint32_t sum = 0;
  const auto read_row = [&](std::int64_t line, std::uint32_t& part) {
    const auto [rows, columns] = batch.lengths[line / batch.shape.rows];
    const float* row = batch.values.data() + line * batch.shape.columns;
    std::uint32_t bits = 0;
    for (std::int64_t j = 0, end = line % batch.shape.rows < rows ? columns : 0; j < end; ++j) {
      bits += detail::bit_cast<std::uint32_t>(row[j]);
    }
    part += bits;
  };
  using Policy = Kokkos::RangePolicy<DefaultHostExecutionSpace>;
  Kokkos::parallel_reduce("softsw::perf::read_scores",
                          Policy(0, batch.shape.pairs * batch.shape.rows), read_row, sum);
  return sum;
}

}  // namespace softsw::perf
