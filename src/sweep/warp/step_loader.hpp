#pragma once

// What gives a lane the weights of its steps beside the match, by the kind of model.

#include "sweep/warp/gap_loader.hpp"
#include "sweep/warp/transition_loader.hpp"

namespace softsw::detail {

/// In time warping there are none. The members are those of GapLoader.
template <class Config>
class WarpingLoader {
  using Number = typename Config::Number;
  using Values = typename Config::Values;

 public:
  static constexpr std::int64_t scratch_bytes = 0;

  SOFTSW_INLINE WarpingLoader(const ForwardData& data, const TileWeights<Config>& /*weights*/,
                              const PanelCells& /*cells*/, Scratch& /*scratch*/,
                              bool /*may_be_even*/ = true)
      : across_(data.pairs.rules.warping == Warping::dtw ? Number::one() : Number::zero()) {}

  template <Pass Way>
  SOFTSW_INLINE void start() {}

  template <Pass Way>
  SOFTSW_INLINE void load(int /*step*/) {}

  SOFTSW_INLINE static constexpr bool are_even() { return true; }
  [[nodiscard]] SOFTSW_INLINE const WarpingLoader& even() const { return *this; }
  [[nodiscard]] SOFTSW_INLINE const WarpingLoader& at(std::ptrdiff_t /*k*/) const { return *this; }
  SOFTSW_INLINE static bool suit_numbers(const DirectionSizes<Config>& /*of_matches*/) {
    return true;
  }

  SOFTSW_INLINE static StepScores<Values> scores_at(std::ptrdiff_t /*k*/, Values match) {
    return {match, Values{}, Values{}};
  }

  [[nodiscard]] SOFTSW_INLINE WarpingSteps<Number> with(const Number& match) const {
    return {match, across_};
  }

 private:
  Number across_;
};

template <class Config>
using StepLoader =
    std::conditional_t<Config::has_transitions, TransitionLoader<Config>,
                       std::conditional_t<Config::warps, WarpingLoader<Config>, GapLoader<Config>>>;

}  // namespace softsw::detail
