#include "plan/transposing.hpp"

#include "plan/kernel_data.hpp"
#include "plan/partition.hpp"

#include <utility>

namespace softsw::detail {
namespace {

bool is_symmetric(const Rules& rules) {
  return rules.states != general_states && rules.warping != Warping::monotonic &&
         rules.pays[Transition::di] == rules.pays[Transition::id] &&
         rules.frees_top == rules.frees_left && rules.frees_bottom == rules.frees_right &&
         !rules.band.is_bounded();
}

void transpose(Array& array) {
  std::swap(array.extents.rows, array.extents.columns);
  std::swap(array.strides.rows, array.strides.columns);
}

}  // namespace

std::optional<Call> transposed_if_tall(const Call& call) {
  constexpr std::int64_t least_rows = 512;
  if (call.shape.rows < least_rows || call.shape.columns > thin_side * 2 / 3) return {};
  Computation how = computation_of(call);
  how.is_fast = call.options.precision == Precision::fast && !call.is_double;
  // At T = 0, where it does not start fast, ties would go another way.
  if (how.temperature.strides.pairs != 0 || !how.starts_fast() || how.decodes() ||
      !call.inputs.scores.given() || call.probed.given() || call.match_counts.given() ||
      call.has_given_paths() || !is_symmetric(rules_of(call))) {
    return {};
  }
  Call turned = call;
  std::swap(turned.shape.rows, turned.shape.columns);
  for (Variables* each : {&turned.inputs, &turned.direction, &turned.gradients}) {
    for (Array* array : {&each->scores, &each->gap_open, &each->gap_extend}) transpose(*array);
  }
  Array& lengths = turned.stored_lengths;
  if (call.lengths.given()) lengths = array_of_lengths(std::exchange(turned.lengths, {}));
  if (lengths.given()) {
    // From the second of each pair's two, backwards.
    lengths.narrow(&Shape::columns, 1, 2);
    lengths.strides.columns *= -1;
  }
  return turned;
}

}  // namespace softsw::detail
