#pragma once

// Picks the number type for a pass. The cheapest is tried first.

#include "passes/backward.hpp"
#include "passes/forward.hpp"
#include "passes/walk.hpp"

namespace softsw::detail {

template <class Number, int States, class Crew>
SOFTSW_OUTLINE bool try_forward(const Batch& batch, const Crew& crew, Scratch scratch) {
  return Forward<Crew, Number, States>(batch, crew, scratch).run();
}

template <class Number, int States, class Crew>
SOFTSW_OUTLINE bool try_backward(const Batch& batch, const Crew& crew, const Scratch& scratch) {
  return Backward<Crew, Number, States>(batch, crew, scratch).run();
}

template <class Number, int States, class Crew>
SOFTSW_OUTLINE void run_walk(const Batch& batch, const Crew& crew, const Scratch& scratch) {
  walk<Number, States>(batch, crew, scratch);
}

template <Pass Which, int States, bool IsDual, class Crew>
SOFTSW_INLINE void run_in_double(const Batch& batch, const Crew& crew, const Scratch& scratch) {
  using Fast = Plain<double, Crew::lanes, IsDual>;
  using Sure = Wide<double, Crew::lanes, IsDual>;
  if constexpr (Which == Pass::forward) {
    if constexpr (Crew::tries_plain) {
      if (try_forward<Fast, States>(batch, crew, scratch)) return;
    }
    try_forward<Sure, States>(batch, crew, scratch);
  } else {
    if constexpr (Crew::tries_plain) {
      if (try_backward<Fast, States>(batch, crew, scratch)) return;
    }
    try_backward<Sure, States>(batch, crew, scratch);
  }
}

/// Any pass but the forward one in single precision, for which lanes take more tiles.
template <Pass Which, int States, class Crew>
SOFTSW_INLINE void run_pass(const Batch& batch, const Crew& crew, const Scratch& scratch) {
  if (batch.arithmetic() == Arithmetic::max_plus) {
    if constexpr (Which == Pass::forward) {
      try_forward<MaxPlus<Crew::lanes>, States>(batch, crew, scratch);
    } else {
      run_walk<MaxPlus<Crew::lanes>, States>(batch, crew, scratch);
    }
  } else if (batch.goal == Goal::hessian_product) {
    run_in_double<Which, States, true>(batch, crew, scratch);
  } else if (Which == Pass::forward || batch.goal == Goal::gradients) {
    run_in_double<Which, States, false>(batch, crew, scratch);
  } else if constexpr (Which == Pass::backward) {
    run_walk<Wide<double, Crew::lanes>, States>(batch, crew, scratch);
  }
}

/// Any pass, for a crew that has one tile.
template <Pass Which, int States, class Crew>
SOFTSW_INLINE void run_tile(const Batch& batch, const Crew& crew, const Scratch& scratch) {
  if constexpr (Which == Pass::forward) {
    if (batch.arithmetic() == Arithmetic::single_precision) {
      if constexpr (Crew::tries_narrow) {
        if (try_forward<Narrow<float>, States>(batch, crew, scratch)) return;
      }
      try_forward<Wide<float>, States>(batch, crew, scratch);
      return;
    }
  }
  run_pass<Which, States>(batch, crew, scratch);
}

}  // namespace softsw::detail
