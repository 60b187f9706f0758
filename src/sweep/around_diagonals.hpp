#pragma once

#include <cstdint>

namespace softsw::detail {

/// What a source launches before and after each anti-diagonal of tiles.
class AroundDiagonals {
 public:
  virtual ~AroundDiagonals() = default;

  virtual void before(std::int64_t /*diagonal*/) const {}
  virtual void after(std::int64_t /*diagonal*/) const {}
};

}  // namespace softsw::detail
