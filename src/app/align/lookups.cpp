#include "app/align/lookups.hpp"

#include "base/transpose.hpp"

namespace softsw::align {
namespace {

using io::Codebooks;

constexpr int strip_rows = detail::register_lanes<float>;
constexpr int all_entries = Codebooks::books * Codebooks::entries;
using Strip = detail::Lanes<float, strip_rows>;

Strip strip_at(const float* values) {
  Strip strip;
  std::memcpy(&strip, values, sizeof strip);
  return strip;
}

/// The look-ups of a row lie together, by book and entry, so that they stay in the cache while a
/// target passes.
std::int64_t first_of(std::int64_t row) { return row / io::Lookup::rows * all_entries; }

}  // namespace

std::vector<io::Lookup> lookups_of(const io::Record& query, const Codebooks& codebooks) {
  constexpr int at_once = 8;
  const std::int64_t features = codebooks.features;
  std::vector<io::Lookup> lookups(first_of(query.length + io::Lookup::rows - 1));
  for (std::int64_t first = 0; first < query.length; first += strip_rows) {
    std::vector<float> turned(features * strip_rows);
    for (std::int64_t nth = 0;
         nth < std::min<std::int64_t>(strip_rows, query.length - first) * features; ++nth)
      turned[nth % features * strip_rows + nth / features] = query.vectors[first * features + nth];
    for (int entry = 0; entry < all_entries; entry += at_once) {
      Strip sums[at_once] = {};
      for (std::int64_t feature = 0; feature < features; ++feature) {
        const Strip own = strip_at(&turned[feature * strip_rows]);
        for (int k = 0; k < at_once; ++k)
          sums[k] += own * codebooks.vectors[(entry + k) * features + feature];
      }
      for (int k = 0; k < at_once; ++k)
        std::memcpy(lookups[first_of(first) + entry + k].scores + first % io::Lookup::rows,
                    &sums[k], sizeof(Strip));
    }
  }
  return lookups;
}

void look_up(const io::Record& query, const io::Record& target, float* cells, std::int64_t pitch) {
  for (std::int64_t row = 0; row < query.length; row += strip_rows) {
    const io::Lookup* lookups = &query.lookups[first_of(row)];
    const std::int64_t rows = std::min<std::int64_t>(strip_rows, query.length - row);
    for (std::int64_t column = 0; column < target.length; column += strip_rows) {
      const std::int64_t columns = std::min<std::int64_t>(strip_rows, target.length - column);
      Strip square[strip_rows];
      for (int k = 0; k < strip_rows; ++k) {
        const std::uint8_t* codes =
            &target.codes[(column + std::min<std::int64_t>(k, columns - 1)) * Codebooks::books];
        Strip sum{};
        for (std::ptrdiff_t book = 0; book < Codebooks::books; ++book)
          sum += strip_at(lookups[book * Codebooks::entries + codes[book]].scores +
                          row % io::Lookup::rows);
        square[k] = sum;
      }
      detail::transpose<strip_rows>(square);
      for (int k = 0; k < rows; ++k) {
        float* to = cells + (row + k) * pitch + column;
        columns == strip_rows ? std::memcpy(to, &square[k], sizeof(Strip))
                              : std::memcpy(to, &square[k], columns * sizeof(float));
      }
    }
  }
}

}  // namespace softsw::align
