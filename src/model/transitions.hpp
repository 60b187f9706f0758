#pragma once

// The general model scores each pair of successive steps. The other options only fill those in.

#include "base/lanes.hpp"

#include <softsw/detail/node.hpp>
#include <softsw/model.hpp>

#include <cstdint>
#include <utility>

namespace softsw::detail {

/// The first nine are `transition(from, to)`.
struct Transition {
  enum : int { mm, im, dm, mi, ii, di, md, id, dd, start, end, count };
};

SOFTSW_INLINE constexpr int transition(Step from, Step to) { return 3 * to + from; }

/// Such a one is paid by the match out of a node, and so is read in the next cell of its diagonal.
SOFTSW_INLINE constexpr bool leads_onward(int transition) { return transition <= Transition::dm; }

SOFTSW_INLINE constexpr bool leads_to_gap(int transition) {
  return transition >= Transition::mi && transition <= Transition::dd;
}

template <class T, int Count = Transition::count>
struct Each {
  T of[Count];

  template <class Visit, class... Self>
  SOFTSW_INLINE static void members(Visit visit, Self&... self) {
    SOFTSW_UNROLL
    for (int nth = 0; nth < Count; ++nth) visit(self.of[nth]...);
  }
};

/// The score that a transition earns.
enum class Pays : std::uint8_t { nothing, forbidden, open, extend, own };

/// That for each transition of a model.
class Payments {
 public:
  Payments() = default;

  /// `given` has a bit for each transition with a score of its own.
  Payments(const Model& model, bool is_affine, unsigned given) {
    const Pays extend = is_affine ? Pays::extend : Pays::open;
    const Pays turn = model.turn_cost == TurnCost::open ? Pays::open : extend;
    for (const auto& [which, pays] :
         {std::pair(Transition::mi, Pays::open), std::pair(Transition::md, Pays::open),
          std::pair(Transition::ii, extend), std::pair(Transition::dd, extend),
          std::pair(Transition::di, model.turns != Turns::none ? turn : Pays::forbidden),
          std::pair(Transition::id, model.turns == Turns::both ? turn : Pays::forbidden),
          std::pair(Transition::start,
                    model.mode == Mode::local ? Pays::nothing : Pays::forbidden)})
      of_[which] = pays;
    for (int which = 0; which < Transition::count; ++which) {
      if ((given >> which & 1) != 0) of_[which] = Pays::own;
    }
  }

  SOFTSW_INLINE Pays operator[](int transition) const { return of_[transition]; }

  /// A bit for each transition that pays this.
  [[nodiscard]] unsigned all_that(Pays pays) const {
    unsigned found = 0;
    for (int which = 0; which < Transition::count; ++which)
      found |= unsigned(of_[which] == pays) << which;
    return found;
  }

 private:
  Pays of_[Transition::count] = {};
};

}  // namespace softsw::detail
