#include "plan/checks.hpp"

#include "model/names.hpp"
#include "numbers/temperature.hpp"
#include "sources/match_scores.hpp"

#include <algorithm>
#include <limits>

namespace softsw::detail {
namespace {

std::string text_of(const Shape& shape) {
  return joined(shape.pairs, " x ", shape.rows, " x ", shape.columns);
}

}  // namespace

void check_model(const Model& model) {
  for_each_model_option([&](const auto& option) { option.check(model); });
  if (model.mode == Mode::local && model.free_ends != FreeEnds::none) {
    refuse("free ends need the mode global, fit or overlap: in the mode local, every end is free");
  }
  if (model.mode == Mode::local && model.min_matches == 2 && model.end != End::match) {
    refuse("min matches 2 needs alignments to end in a match: set the end to match");
  }
}

void check_capacity(const Capacity& capacity, const Strategy& strategy) {
  if (std::min({capacity.pairs, capacity.rows, capacity.columns, capacity.letters,
                capacity.features, capacity.length_difference}) < 0) {
    refuse("the shape ", text_of(capacity), " has a negative extent");
  }
  if (capacity.letters > max_letters) {
    refuse("a table has at most ", max_letters, " letters, not ", capacity.letters);
  }
  // In double, which cannot overflow here.
  const auto extent = [](std::int64_t length) { return double(length) + 1; };
  if (extent(capacity.pairs) * extent(capacity.rows) * extent(capacity.columns) > 0x1p62) {
    refuse("the shape ", text_of(capacity), " has more than 2^62 cells");
  }
  const Tiling tiling({}, {capacity.rows, capacity.columns});
  // A recorded launch takes several hundred bytes.
  constexpr std::int64_t max_recorded_launches = 1 << 20;
  if (strategy.method == Method::recorded_cells && tiling.diagonals() > max_recorded_launches) {
    refuse("the graph schedule records at most ", max_recorded_launches,
           " launches, and the shape ", text_of(capacity), " needs ", tiling.diagonals(),
           ": choose another schedule");
  }
  if (is_by_cell(strategy.method) && tiling.diagonals() >= std::numeric_limits<int>::max()) {
    refuse("the shape ", text_of(capacity),
           " has 2^31 diagonals of cells: choose another schedule");
  }
  if (strategy.method == Method::gpu_warps &&
      capacity.pairs * (tiling.longest_diagonal() / smallest_possible_side + 1) >
          std::numeric_limits<int>::max()) {
    refuse("the shape ", text_of(capacity),
           " needs over 2^31 tiles in one launch: split the batch");
  }
}

void check_fits(const Capacity& shape, const Capacity& capacity) {
  if (shape.pairs > capacity.pairs || shape.rows > capacity.rows ||
      shape.columns > capacity.columns) {
    refuse("the scores are ", text_of(shape), ", but the plan was made for at most ",
           text_of(capacity));
  }
  if (shape.letters > capacity.letters) {
    refuse("the table has ", shape.letters, " letters, but the plan's capacity has ",
           capacity.letters);
  }
  if (shape.features > capacity.features) {
    refuse("the embeddings have ", shape.features, " features, but the plan's capacity has ",
           capacity.features);
  }
}

void check_fits_band(std::int64_t length_difference, const Capacity& capacity) {
  if (length_difference <= capacity.length_difference) return;
  refuse("a pair's lengths may differ by ", length_difference,
         ", which widens its band, but the plan's capacity has a length difference of ",
         capacity.length_difference);
}

void check_table(const Shape& extents) {
  if (extents.rows == 0 || extents.rows != extents.columns) {
    refuse("the table is ", extents.rows, " x ", extents.columns,
           ", but must be square and not empty");
  }
}

void check_embeddings(const Shape& queries, const Shape& targets) {
  if (queries.columns != targets.columns || queries.columns == 0) {
    refuse("the queries have ", queries.columns, " features and the targets ", targets.columns,
           ", but they must have the same number, and at least one");
  }
  if (queries.pairs != targets.pairs && queries.pairs != 1 && targets.pairs != 1) {
    refuse("there are ", queries.pairs, " queries and ", targets.pairs,
           " targets, but there must be as many of each, or one that serves all");
  }
}

void check_span_cost(double cost) {
  if (!(cost >= 0 && cost <= 0.5)) refuse("the span cost must lie between 0 and 0.5, not ", cost);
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

void check_extents(const char* name, const Shape& extents, const Shape& wanted) {
  if (extents.pairs == wanted.pairs && extents.rows == wanted.rows &&
      extents.columns == wanted.columns) {
    return;
  }
  refuse("the ", name, " has the shape ", text_of(extents), ", but must be ", text_of(wanted));
}

void check_broadcasts(const char* name, const Shape& extents, const Shape& shape) {
  const auto fits = [](std::int64_t extent, std::int64_t full) {
    return extent == 1 || extent == full;
  };
  if (fits(extents.pairs, shape.pairs) && fits(extents.rows, shape.rows) &&
      fits(extents.columns, shape.columns)) {
    return;
  }
  refuse("the ", name, " has the shape ", text_of(extents), ", which does not broadcast to ",
         text_of(shape));
}

void check_writable(const char* name, const Shape& extents, const Shape& strides) {
  if ((extents.pairs > 1 && strides.pairs == 0) || (extents.rows > 1 && strides.rows == 0) ||
      (extents.columns > 1 && strides.columns == 0)) {
    refuse("the ", name, " has stride 0: an output cannot repeat an element");
  }
}

void check_gap(double gap) {
  if (!(gap < Format<double>::infinity)) refuse("the gap score must be finite or -inf, not ", gap);
}

void check_temperature(double temperature) {
  if (temperature != 0 && !is_valid_temperature(temperature)) {
    refuse("the temperature must be 0, or lie between ", min_temperature, " and ", max_temperature,
           ", not ", temperature);
  }
}

}  // namespace softsw::detail
