#include "sources/pairing.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

namespace softsw {
namespace {

std::int64_t count_of(const HostList<std::int64_t>& offsets) {
  return std::max<std::int64_t>(offsets.size() - 1, 0);
}

void check_sequence(const char* side, std::int64_t nth, const HostList<std::int64_t>& offsets,
                    std::int64_t codes) {
  const auto name = [&] { return side + (" " + std::to_string(nth)); };
  if (nth < 0 || nth >= count_of(offsets)) {
    refuse("a pair names ", name(), ", and the offsets describe ", count_of(offsets));
  }
  if (offsets[nth] < 0 || offsets[nth] > offsets[nth + 1]) {
    refuse(name(), " has the offsets ", offsets[nth], " and ", offsets[nth + 1],
           ", which must ascend from 0");
  }
  if (offsets[nth + 1] > codes) {
    refuse(name(), " ends at the offset ", offsets[nth + 1], ", beyond the ", codes, " codes");
  }
}

}  // namespace

Shape shape_of(const HostList<std::int64_t>& query_offsets,
               const HostList<std::int64_t>& target_offsets, const HostList<PairIndex>& pairs) {
  return detail::Pairing{query_offsets, target_offsets, pairs}.checked_shape(INT64_MAX, INT64_MAX);
}

namespace detail {

Capacity capacity_of_profiles(const Shape& table, const HostList<std::int64_t>& target_offsets,
                              const Lengths& lengths) {
  const Pairing pairing{{}, target_offsets, {}, table};
  Capacity needed = pairing.checked_shape(0, INT64_MAX);
  needed.letters = table.columns;
  needed.has_profiles = true;
  needed.length_difference = lengths.given() ? length_difference(lengths, needed) : 0;
  for (std::int64_t pair = 0; !lengths.given() && pair < needed.pairs; ++pair) {
    needed.length_difference =
        std::max(needed.length_difference, std::abs(table.rows - pairing.lengths(pair).columns));
  }
  return needed;
}

std::int64_t length_difference(const Lengths& lengths, const Shape& shape) {
  std::int64_t most = lengths.given() ? 0 : std::abs(shape.rows - shape.columns);
  for (std::int64_t pair = 0; pair < lengths.size(); ++pair) {
    const auto [rows, columns] = lengths[pair];
    if (rows >= 0 && columns >= 0) most = std::max(most, std::abs(rows - columns));
  }
  return most;
}

std::int64_t length_difference(const HostList<std::int64_t>& query_offsets,
                               const HostList<std::int64_t>& target_offsets,
                               const HostList<PairIndex>& pairs) {
  const Pairing pairing{query_offsets, target_offsets, pairs};
  std::int64_t most = 0;
  for (std::int64_t pair = shape_of(query_offsets, target_offsets, pairs).pairs; pair-- > 0;) {
    const auto [rows, columns] = pairing.lengths(pair);
    most = std::max(most, std::abs(rows - columns));
  }
  return most;
}

Shape Pairing::checked_shape(std::int64_t query_codes, std::int64_t target_codes) const {
  const std::int64_t queries = profiles ? profiles->pairs : count_of(query_offsets);
  const std::int64_t targets = count_of(target_offsets);
  if (profiles && queries != targets && queries != 1 && targets != 1) {
    refuse("there are ", queries, " profiles and ", targets,
           " targets, but there must be as many of each, or one that serves all");
  }
  if (!pairs.given() && queries != targets && queries != 1 && targets != 1) {
    refuse("there are ", queries, " queries and ", targets, " targets: give a list of pairs");
  }
  Shape shape{pairs.given()  ? pairs.size()
              : queries == 1 ? targets
                             : queries,
              profiles ? profiles->rows : 0, 0};
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    if (!profiles) check_sequence("query", index(pair).query, query_offsets, query_codes);
    check_sequence("target", index(pair).target, target_offsets, target_codes);
    const auto [rows, columns] = lengths(pair);
    shape = {shape.pairs, std::max(shape.rows, rows), std::max(shape.columns, columns)};
  }
  return shape;
}

Pairing Pairing::piece(std::int64_t first, std::int64_t count) const {
  if (count == 0) return *this;
  if (pairs.given()) return {query_offsets, target_offsets, {&pairs[first], count}, profiles};
  const auto part = [&](const HostList<std::int64_t>& offsets) {
    return count_of(offsets) == 1 ? offsets : HostList<std::int64_t>(&offsets[first], count + 1);
  };
  if (!profiles) return {part(query_offsets), part(target_offsets), {}};
  return {{}, part(target_offsets), {}, Shape{std::min(profiles->pairs, count), profiles->rows}};
}

PairIndex Pairing::index(std::int64_t pair) const {
  if (pairs.given()) return pairs[pair];
  const std::int64_t queries = profiles ? profiles->pairs : count_of(query_offsets);
  return {queries == 1 ? 0 : pair, count_of(target_offsets) == 1 ? 0 : pair};
}

PairIndex Pairing::starts(std::int64_t pair) const {
  const auto [query, target] = index(pair);
  return {profiles ? 0 : query_offsets[query], target_offsets[target]};
}

PairLengths Pairing::lengths(std::int64_t pair) const {
  const auto [query, target] = index(pair);
  return {profiles ? profiles->rows : query_offsets[query + 1] - query_offsets[query],
          target_offsets[target + 1] - target_offsets[target]};
}

}  // namespace detail
}  // namespace softsw
