#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace softsw {

/// The extents of a batch, padding included. Rows run along the query, columns along the target.
struct Shape {
  std::int64_t pairs = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// The largest batch that a plan takes. Any plan takes matrices.
struct Capacity : Shape {
  Capacity() = default;
  Capacity(const Shape& shape) : Capacity(shape.pairs, shape.rows, shape.columns) {}
  Capacity(std::int64_t most_pairs, std::int64_t most_rows, std::int64_t most_columns) {
    pairs = most_pairs;
    rows = most_rows;
    columns = most_columns;
  }

  /// To take sequences: the size of their alphabet, which is the side of their table.
  std::int64_t letters = 0;
  /// To take embeddings: their width.
  std::int64_t features = 0;
  /// With a band: the most by which a pair's two lengths differ. The band is wider by that much.
  std::int64_t length_difference = std::numeric_limits<std::int64_t>::max();
  /// To take profiles, with so many letters.
  bool has_profiles = false;
};

/// Borrows values in host memory. A call has read them when it returns.
template <class T>
class HostList {
 public:
  HostList() = default;

  HostList(const T* data, std::int64_t size) : data_(data), size_(size), given_(true) {}

  /// From a std::vector, a std::array or the like.
  template <
      class Container,
      std::enable_if_t<
          std::is_convertible_v<decltype(&*std::declval<Container&>().begin()), const T*>, int> = 0>
  HostList(const Container& values) : HostList(values.data(), std::int64_t(values.size())) {}

  [[nodiscard]] bool given() const { return given_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  const T& operator[](std::int64_t nth) const { return data_[nth]; }

 private:
  const T* data_ = nullptr;
  std::int64_t size_ = 0;
  bool given_ = false;
};

/// The part of a pair's matrix that counts. The rest is padding, and may hold anything.
struct PairLengths {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// If none are given, every pair fills its matrix.
using Lengths = HostList<PairLengths>;

/// Which query and which target make a pair.
struct PairIndex {
  std::int64_t query = 0;
  std::int64_t target = 0;
};

/// The pairs of packed sequences, and their longest query and target. An Error refuses offsets that
/// descend, and a pair that names a sequence which is not there.
Shape shape_of(const HostList<std::int64_t>& query_offsets,
               const HostList<std::int64_t>& target_offsets, const HostList<PairIndex>& pairs = {});

namespace detail {

Capacity capacity_of_profiles(const Shape& table, const HostList<std::int64_t>& target_offsets,
                              const Lengths& lengths);

/// For Capacity::length_difference.
std::int64_t length_difference(const Lengths& lengths, const Shape& shape);
std::int64_t length_difference(const HostList<std::int64_t>& query_offsets,
                               const HostList<std::int64_t>& target_offsets,
                               const HostList<PairIndex>& pairs);

}  // namespace detail
}  // namespace softsw
