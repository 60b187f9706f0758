#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace softsw {

/// The extents of a batch, padding included. Rows run along the query, columns along the target.
struct Shape {
  std::int64_t pairs = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// The part of a pair's matrix that counts. The rest is padding, and may hold anything.
struct PairLengths {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// Borrows one PairLengths a pair, in host memory. A call has read them when it returns.
class Lengths {
 public:
  /// No padding: every pair fills its matrix.
  Lengths() = default;

  Lengths(const PairLengths* data, std::int64_t size) : data_(data), size_(size), given_(true) {}

  /// From a std::vector, a std::array or the like.
  template <class Container,
            std::enable_if_t<std::is_convertible_v<decltype(&*std::declval<Container&>().begin()),
                                                   const PairLengths*>,
                             int> = 0>
  Lengths(const Container& lengths) : Lengths(lengths.data(), std::int64_t(lengths.size())) {}

  [[nodiscard]] bool given() const { return given_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  const PairLengths& operator[](std::int64_t pair) const { return data_[pair]; }

 private:
  const PairLengths* data_ = nullptr;
  std::int64_t size_ = 0;
  bool given_ = false;
};

}  // namespace softsw
