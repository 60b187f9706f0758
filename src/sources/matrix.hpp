#pragma once

#include "numbers/lanes.hpp"

#include <cstdint>
#include <cstring>

namespace softsw::detail {

/// The scores of one row of one pair, from some column to the end of the array.
template <class Real>
class MatrixRun {
 public:
  MatrixRun() = default;
  MatrixRun(const Real* first, std::int64_t stride, std::int64_t length)
      : first_(first), stride_(stride), length_(length), contiguous_(stride == 1 ? length : 0) {}

  /// `Count` scores from `offset` on. Past the pair's end they are arbitrary.
  template <int Count>
  [[nodiscard]] Lanes<Real, Count> load(int offset) const {
    Lanes<Real, Count> scores;
    if (offset + Count <= contiguous_) {
      std::memcpy(&scores, first_ + offset, sizeof scores);
      return scores;
    }
    return gather<Count>(offset);
  }

  void prefetch(int offset) const {
    if (offset < contiguous_) __builtin_prefetch(first_ + offset);
  }

 private:
  template <int Count>
  [[nodiscard]] Lanes<Real, Count> gather(int offset) const {
    Lanes<Real, Count> scores{};
    for (int lane = 0; lane < Count && offset + lane < length_; ++lane) {
      scores[lane] = first_[(offset + lane) * stride_];
    }
    return scores;
  }

  const Real* first_ = nullptr;
  std::int64_t stride_ = 0;
  std::int64_t length_ = 0;
  std::int64_t contiguous_ = 0;
};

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

  [[nodiscard]] MatrixRun<Real> run(std::int64_t pair, std::int64_t row,
                                    std::int64_t column) const {
    return {&(*this)(pair, row, column), column_stride_, columns_ - column};
  }

 private:
  const Real* data_;
  std::int64_t pair_stride_;
  std::int64_t row_stride_;
  std::int64_t column_stride_;
  std::int64_t columns_;
};

}  // namespace softsw::detail
