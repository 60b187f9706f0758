#include "plan/checks.hpp"

#include "numbers/temperature.hpp"

#include <softsw/error.hpp>

#include <limits>
#include <locale>
#include <ostream>
#include <sstream>

namespace softsw::detail {
namespace {

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  return out << shape.pairs << " x " << shape.rows << " x " << shape.columns;
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw Error(message.str());
}

}  // namespace

void check_capacity(const Shape& capacity, const Strategy& strategy) {
  if (capacity.pairs < 0 || capacity.rows < 0 || capacity.columns < 0) {
    refuse("the shape ", capacity, " has a negative extent");
  }
  // In double, which cannot overflow here.
  const auto extent = [](std::int64_t length) { return double(bigger<std::int64_t>(length, 1)); };
  if (extent(capacity.pairs) * extent(capacity.rows) * extent(capacity.columns) > 0x1p62) {
    refuse("the shape ", capacity, " has more than 2^62 cells");
  }
  const Tiling tiling(strategy.smallest, {capacity.rows, capacity.columns});
  // A recorded launch takes several hundred bytes.
  constexpr std::int64_t max_recorded_launches = 1 << 20;
  if (strategy.method == Method::recorded_cells && tiling.diagonals() > max_recorded_launches) {
    refuse("the graph schedule records at most ", max_recorded_launches,
           " launches, and the shape ", capacity, " needs ", tiling.diagonals(),
           ": choose another schedule");
  }
  if (strategy.method == Method::teams &&
      capacity.pairs * tiling.longest_diagonal() > std::numeric_limits<int>::max()) {
    refuse("the shape ", capacity, " needs over 2^31 teams in one launch: split the batch");
  }
}

void check_fits(const Shape& shape, const Shape& capacity) {
  if (shape.pairs > capacity.pairs || shape.rows > capacity.rows ||
      shape.columns > capacity.columns) {
    refuse("the scores are ", shape, ", but the plan was made for at most ", capacity);
  }
}

void check_lengths(const Lengths& lengths, const Shape& shape) {
  if (!lengths.given()) return;
  if (lengths.size() != shape.pairs) {
    refuse("the scores hold ", shape.pairs, " pairs, but there are lengths for ", lengths.size());
  }
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto [rows, columns] = lengths[pair];
    if (rows < 0 || columns < 0 || rows > shape.rows || columns > shape.columns) {
      refuse("pair ", pair, " has lengths ", rows, " x ", columns,
             ", which must lie between 0 x 0 and the matrices' ", shape.rows, " x ", shape.columns);
    }
  }
}

void check_score_output(std::int64_t extent, std::int64_t stride, std::int64_t pairs) {
  if (extent != 0 && extent != pairs) {
    refuse("the scores hold ", pairs, " pairs, but the score output has room for ", extent);
  }
  if (extent > 1 && stride == 0)
    refuse("the score output has stride 0: an output cannot broadcast");
}

template <class Real>
void check_gap(Real gap) {
  if (!(gap < std::numeric_limits<Real>::infinity())) {
    refuse("the gap score must be finite or -inf, not ", gap);
  }
}

template <class Real>
void check_temperature(Real temperature) {
  if (!is_valid_temperature(temperature)) {
    refuse("the temperature must lie between ", min_temperature, " and ", max_temperature, ", not ",
           temperature);
  }
}

template void check_gap(float);
template void check_gap(double);
template void check_temperature(float);
template void check_temperature(double);

}  // namespace softsw::detail
