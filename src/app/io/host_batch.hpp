#pragma once

#include <softsw/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace softsw::io {

/// An array that owns its data, on the host and in C order. An axis of extent 1 broadcasts.
template <class Real>
struct HostArray {
  Shape shape = {};
  std::vector<Real> values = {};

  static HostArray filled(const Shape& shape, double value) {
    return {shape, std::vector<Real>(shape.pairs * shape.rows * shape.columns, Real(value))};
  }

  static HostArray number(double value) { return filled({1, 1, 1}, value); }

  Real& at(std::int64_t pair, std::int64_t row, std::int64_t column) {
    return values[index(pair, row, column)];
  }

  [[nodiscard]] Real at(std::int64_t pair, std::int64_t row, std::int64_t column) const {
    return values[index(pair, row, column)];
  }

 private:
  [[nodiscard]] std::size_t index(std::int64_t pair, std::int64_t row, std::int64_t column) const {
    const auto along = [](std::int64_t extent, std::int64_t at) { return extent == 1 ? 0 : at; };
    return (along(shape.pairs, pair) * shape.rows + along(shape.rows, row)) * shape.columns +
           along(shape.columns, column);
  }
};

/// Queries and targets, packed together.
template <class Real>
struct HostSequences {
  std::vector<std::uint8_t> letters;
  std::vector<std::int64_t> offsets;
  std::vector<PairIndex> pairs;
  HostArray<Real> table;
};

template <class Real>
struct HostEmbeddings {
  HostArray<Real> queries;
  HostArray<Real> targets;
};

template <class Real>
struct HostProfiles {
  HostArray<Real> table;
  std::vector<std::uint8_t> letters;
  std::vector<std::int64_t> offsets;
};

/// Score matrices with their lengths. If they come from another source, there are no values.
template <class Real>
struct HostBatch : HostArray<Real> {
  std::vector<PairLengths> lengths;
  std::optional<HostSequences<Real>> sequences = {};
  std::optional<HostEmbeddings<Real>> embeddings = {};
  std::optional<HostProfiles<Real>> profiles = {};

  [[nodiscard]] Capacity capacity() const {
    Capacity needed = this->shape;
    if (sequences) needed.letters = sequences->table.shape.rows;
    if (profiles) needed.letters = profiles->table.shape.columns;
    needed.has_profiles = profiles.has_value();
    if (embeddings) needed.features = embeddings->queries.shape.columns;
    needed.length_difference = detail::length_difference(lengths, needed);
    return needed;
  }

  /// A batch of zeros with no padding.
  static HostBatch zeros(const Shape& shape) {
    return {HostArray<Real>::filled(shape, 0),
            std::vector<PairLengths>(shape.pairs, {shape.rows, shape.columns})};
  }

  /// Padding is not counted.
  [[nodiscard]] std::int64_t cells() const {
    std::int64_t count = 0;
    for (const PairLengths& pair : lengths) count += pair.rows * pair.columns;
    return count;
  }
};

}  // namespace softsw::io
