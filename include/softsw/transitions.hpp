#pragma once

namespace softsw {

/// Something for each transition: a pair of successive steps, of which `m` is a match, `i` a step
/// down the rows and `d` a step across the columns. A transition is paid by the second.
template <class T>
struct ByTransition {
  T mm = {};
  T mi = {};
  T md = {};
  T im = {};
  T ii = {};
  T id = {};
  T dm = {};
  T di = {};
  T dd = {};
  /// For the local mode only: paid by a path's first match, and in its last cell.
  T start = {};
  T end = {};
};

}  // namespace softsw
