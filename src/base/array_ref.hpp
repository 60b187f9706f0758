#pragma once

#include "base/lanes.hpp"

#include <softsw/shape.hpp>

#include <cstdint>

namespace softsw::detail {

/// An array of the caller's, as pairs x rows x columns in any layout, or else one number. Its
/// precision is run-time data, so that one kernel serves both.
struct ArrayRef {
  void* data = nullptr;
  /// 0 along an axis that it broadcasts.
  Shape strides = {};
  /// What it holds everywhere if it has no data.
  double number = 0;
  bool is_double = true;

  [[nodiscard]] SOFTSW_INLINE bool has_data() const { return data != nullptr; }
  [[nodiscard]] SOFTSW_INLINE bool varies() const {
    return strides.rows != 0 || strides.columns != 0;
  }
  [[nodiscard]] SOFTSW_INLINE bool is_per_cell() const {
    return strides.rows != 0 && strides.columns != 0;
  }

  [[nodiscard]] SOFTSW_INLINE std::int64_t offset(std::int64_t pair, std::int64_t row,
                                                  std::int64_t column) const {
    return pair * strides.pairs + row * strides.rows + column * strides.columns;
  }

  template <class Real = double>
  [[nodiscard]] SOFTSW_INLINE Real read(std::int64_t pair = 0, std::int64_t row = 0,
                                        std::int64_t column = 0) const {
    if (data == nullptr) return Real(number);
    const std::int64_t at = offset(pair, row, column);
    return is_double ? Real(static_cast<double*>(data)[at]) : Real(static_cast<float*>(data)[at]);
  }

  SOFTSW_INLINE void write(std::int64_t pair, std::int64_t row, std::int64_t column,
                           double value) const {
    const std::int64_t at = offset(pair, row, column);
    if (is_double) {
      static_cast<double*>(data)[at] = value;
    } else {
      static_cast<float*>(data)[at] = float(value);
    }
  }

  /// Every `step`th column of a rectangle, from its first cell up to its end.
  SOFTSW_INLINE void fill(std::int64_t pair, const PairLengths& first, const PairLengths& end,
                          int step, double value) const {
    const auto fill_as = [&](auto* array, auto stored) {
      const std::int64_t rows = end.rows - first.rows;
      if (step * strides.columns == 1) {  // Compilers vectorise only this loop.
        // Whole rows are filled as one, so that a CPU need not read what it replaces.
        const std::int64_t width = end.columns - first.columns;
        const std::int64_t joined = width == strides.rows ? rows : 1;
        for (std::int64_t i = 0; i < rows; i += joined) {
          auto* row = array + offset(pair, first.rows + i, first.columns);
          for (std::int64_t j = 0; j < width * joined; ++j) row[j] = stored;
        }
        return;
      }
      for (std::int64_t j = first.columns; j < end.columns; j += step) {
        auto* column = array + offset(pair, first.rows, j);
        for (std::int64_t i = 0; i < rows; ++i) column[i * strides.rows] = stored;
      }
    };
    is_double ? fill_as(static_cast<double*>(data), value)
              : fill_as(static_cast<float*>(data), float(value));
  }

  SOFTSW_INLINE void prefetch(std::int64_t pair, std::int64_t row, std::int64_t column) const {
    [[maybe_unused]] const auto at =
        reinterpret_cast<std::uintptr_t>(data) + offset(pair, row, column) * (is_double ? 8 : 4);
#ifndef SOFTSW_GPU_CODE
    __builtin_prefetch(reinterpret_cast<const void*>(at));  // NOLINT(performance-no-int-to-ptr)
#endif
  }
};

/// An array of the caller's that does not hold reals. It has no data if it is not wanted.
template <class T>
struct Strided {
  T* data = nullptr;
  Shape strides = {};

  [[nodiscard]] SOFTSW_INLINE T& at(std::int64_t pair, std::int64_t row,
                                    std::int64_t column = 0) const {
    return data[pair * strides.pairs + row * strides.rows + column * strides.columns];
  }
};

/// One T for each score that a step can earn.
template <class T>
struct StepScores {
  T match;
  T open;
  T extend;
};

}  // namespace softsw::detail
