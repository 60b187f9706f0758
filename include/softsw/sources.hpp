#pragma once

// Where the score for matching row i with column j comes from. A source borrows its arrays.

#include <softsw/arrays.hpp>
#include <softsw/shape.hpp>
#include <softsw/spaces.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <variant>

namespace softsw {

/// Borrows a View of pairs x 2 integers of 32 or 64 bits: each pair's rows and columns. Only the
/// kernels read it, so lengths on a GPU never visit the host. Bad ones make their pair NaN.
template <class MemorySpace = DefaultMemorySpace>
class LengthsView : public Broadcast<const void, MemorySpace> {
 public:
  LengthsView() = default;

  template <class Data, class... Properties>
  LengthsView(const Kokkos::View<Data, Properties...>& view)
      : Broadcast<const void, MemorySpace>(view), has_64_bits_(sizeof(*view.data()) == 8) {
    using Integer = typename Kokkos::View<Data, Properties...>::value_type;
    static_assert(std::is_integral_v<Integer> && sizeof(Integer) >= 4,
                  "lengths are integers of 32 or 64 bits");
  }

  [[nodiscard]] bool has_64_bits() const { return has_64_bits_; }

 private:
  bool has_64_bits_ = false;
};

/// A match scores scores(pair, i, j).
template <class Real, class MemorySpace = DefaultMemorySpace>
struct Matrices {
  using real_type = Real;

  StridedView<const Real***, MemorySpace> scores;
  Lengths lengths = {};
  /// In place of `lengths`.
  LengthsView<MemorySpace> lengths_view = {};

  [[nodiscard]] Capacity capacity() const { return shape_of(scores); }
};

/// Encoded sequences, end to end: the nth is codes[offsets[n]] up to codes[offsets[n + 1]].
template <class MemorySpace = DefaultMemorySpace>
struct Packed {
  Kokkos::View<const std::uint8_t*, MemorySpace, Kokkos::MemoryUnmanaged> codes;
  HostList<std::int64_t> offsets;
};

/// A match scores table(query[i], target[j]), looked up when it is needed.
template <class Real, class MemorySpace = DefaultMemorySpace>
struct Sequences {
  using real_type = Real;

  Packed<MemorySpace> queries;
  Packed<MemorySpace> targets;
  StridedView<const Real**, MemorySpace> table;
  /// By default the nth query meets the nth target, and a side with one sequence meets all.
  HostList<PairIndex> pairs = {};

  /// Its rows and columns are those of the longest query and target in any pair.
  [[nodiscard]] Capacity capacity() const {
    Capacity needed = shape_of(queries.offsets, targets.offsets, pairs);
    needed.letters = std::int64_t(table.extent(0));
    needed.length_difference = detail::length_difference(queries.offsets, targets.offsets, pairs);
    return needed;
  }
};

/// A match scores table(pair, i, target[j]). A table without the first axis, or with an extent of 1
/// there, serves every pair, and so does a single target.
template <class Real, class MemorySpace = DefaultMemorySpace>
struct Profiles {
  using real_type = Real;

  /// Pairs x rows x letters.
  Broadcast<const Real, MemorySpace> table;
  Packed<MemorySpace> targets;
  /// To use less than all of a table's rows, or of a target.
  Lengths lengths = {};

  /// Its columns are those of the longest target.
  [[nodiscard]] Capacity capacity() const {
    return detail::capacity_of_profiles(table.extents(), targets.offsets, lengths);
  }
};

/// A match scores the dot product of queries(pair, i, :) and targets(pair, j, :). A View without
/// the first axis, or with an extent of 1 there, serves every pair.
template <class Real, class MemorySpace = DefaultMemorySpace>
struct Embeddings {
  using real_type = Real;

  Broadcast<const Real, MemorySpace> queries;
  Broadcast<const Real, MemorySpace> targets;
  Lengths lengths = {};
  /// In place of `lengths`.
  LengthsView<MemorySpace> lengths_view = {};

  [[nodiscard]] Capacity capacity() const {
    const Shape a = queries.extents();
    const Shape b = targets.extents();
    Capacity needed(a.pairs == 1 ? b.pairs : a.pairs, a.rows, b.rows);
    needed.features = std::max(a.columns, b.columns);
    if (!lengths_view.given())
      needed.length_difference = detail::length_difference(lengths, needed);
    return needed;
  }
};

/// Any of the four. `{scores, lengths}` is short for Matrices.
template <class Real, class MemorySpace = DefaultMemorySpace>
struct Source {
  Source() = default;
  Source(const StridedView<const Real***, MemorySpace>& scores, const Lengths& lengths = {})
      : kind(Matrices<Real, MemorySpace>{scores, lengths}) {}
  Source(const Matrices<Real, MemorySpace>& matrices) : kind(matrices) {}
  Source(const Sequences<Real, MemorySpace>& sequences) : kind(sequences) {}
  Source(const Profiles<Real, MemorySpace>& profiles) : kind(profiles) {}
  Source(const Embeddings<Real, MemorySpace>& embeddings) : kind(embeddings) {}

  [[nodiscard]] Capacity capacity() const {
    return std::visit([](const auto& source) { return source.capacity(); }, kind);
  }

  std::variant<Matrices<Real, MemorySpace>, Sequences<Real, MemorySpace>,
               Embeddings<Real, MemorySpace>, Profiles<Real, MemorySpace>>
      kind;
};

}  // namespace softsw
