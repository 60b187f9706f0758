// A sparse posterior as one list on the host.

#include "plan/checks.hpp"
#include "plan/engine.hpp"
#include "plan/kernel_data.hpp"
#include "plan/kernel_list.hpp"

namespace softsw::detail {
namespace {

template <class Real, class ExecutionSpace>
std::vector<Match> listed_matches(const ExecutionSpace& instance, const Call& call, double least) {
  constexpr std::int64_t most_entries = 1 << 22;
  const auto [pairs, rows, columns] = Shape(call.shape);
  const std::int64_t room = room_for_matches(least, columns);
  std::vector<Match> found;
  if (pairs * rows * room == 0) return found;
  Capacity capacity = call.shape;
  capacity.pairs = std::clamp<std::int64_t>(most_entries / (rows * room), 1, pairs);
  const Memory<std::int32_t, ExecutionSpace> counts("softsw::counts", capacity.pairs * rows);
  const Memory<std::int32_t, ExecutionSpace> places("softsw::columns",
                                                    capacity.pairs * rows * room);
  const Memory<Real, ExecutionSpace> values("softsw::probabilities", capacity.pairs * rows * room);
  Engine<ExecutionSpace> engine(
      instance,
      {capacity, call.options, Operations::gradients | call.operations(), call.is_double});
  for (std::int64_t first = 0; first < pairs; first += capacity.pairs) {
    const std::int64_t count = smaller(capacity.pairs, pairs - first);
    Call piece = call.piece(first, count);
    piece.least_probability = least;
    piece.match_counts = Array::dense(counts.data(), {count, rows, 1});
    piece.match_columns = Array::dense(places.data(), {count, rows, room});
    piece.match_probabilities = Array::dense(values.data(), {count, rows, room});
    engine.queue(piece);
    instance.fence();
    using Integers = KernelList<std::int32_t, ExecutionSpace>;
    const auto own_counts = Integers::fetch(counts.data(), count * rows);
    const auto own_places = Integers::fetch(places.data(), count * rows * room);
    const auto own_values =
        KernelList<Real, ExecutionSpace>::fetch(values.data(), count * rows * room);
    for (std::int64_t list = 0; list < count * rows; ++list) {
      for (std::int64_t nth = list * room; nth < list * room + own_counts[list]; ++nth)
        found.push_back({first + list / rows, list % rows, own_places[nth], own_values[nth]});
    }
  }
  return found;
}

}  // namespace

template <class ExecutionSpace>
std::vector<Match> matches_of(const ExecutionSpace& instance, const Call& call, double least) {
  const OnGpuOf<ExecutionSpace> on_gpu(instance);
  const Call inputs = checked_inputs(instance, call, "list matches");
  if (inputs.shape.columns > INT32_MAX) refuse("a sparse posterior has fewer than 2^31 columns");
  return call.is_double ? listed_matches<double>(instance, inputs, least)
                        : listed_matches<float>(instance, inputs, least);
}

#define SOFTSW_INSTANTIATE(Space, name) \
  template std::vector<Match> matches_of(const Space&, const Call&, double);
SOFTSW_FOR_EACH_BACKEND(SOFTSW_INSTANTIATE)
#undef SOFTSW_INSTANTIATE

}  // namespace softsw::detail
