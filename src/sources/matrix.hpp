#pragma once

#include "numbers/lanes.hpp"

#include <cstdint>

namespace softsw::detail {

/// Scores that the caller has stored, as pairs x rows x columns in any layout.
template <class Real>
class MatrixSource {
 public:
  template <class View>
  explicit MatrixSource(const View& scores)
      : data_(scores.data()),
        pair_stride_(std::int64_t(scores.stride(0))),
        row_stride_(std::int64_t(scores.stride(1))),
        column_stride_(std::int64_t(scores.stride(2))),
        columns_(std::int64_t(scores.extent(2))) {}

  SOFTSW_INLINE const Real& operator()(std::int64_t pair, std::int64_t row,
                                       std::int64_t column) const {
    return data_[pair * pair_stride_ + row * row_stride_ + column * column_stride_];
  }

  [[nodiscard]] std::int64_t row_stride() const { return row_stride_; }
  [[nodiscard]] std::int64_t column_stride() const { return column_stride_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }

 private:
  const Real* data_;
  std::int64_t pair_stride_;
  std::int64_t row_stride_;
  std::int64_t column_stride_;
  std::int64_t columns_;
};

}  // namespace softsw::detail
