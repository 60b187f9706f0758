#pragma once

#include <softsw/substitution.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace softsw::search_detail {

enum class Side { query, target };

/// What each position of a sequence would gain against each letter by chance.
struct Bias {
  std::int64_t length = 0;
  /// In nats: for each code of the table, a row of positions.
  std::vector<float> gains = {};
  /// Whether each position has only the background's gains, as most have.
  std::vector<bool> is_usual = {};
  /// The other positions, in order. For each of the background's letters, a row of its
  /// probabilities there.
  std::vector<std::int64_t> unusual = {};
  std::vector<float> predictions = {};

  [[nodiscard]] const float* against(int code) const { return gains.data() + code * length; }
};

/// Predicts each letter of a sequence from its neighbours, and from that what a match there weighs
/// on average. A score less that gain is balanced again, whatever the sequence's bias.
///
/// It is a hidden Markov model after Frith's (2011). In each state but the background, a letter is
/// related to one of those around it, or to one of those that lie whole periods away. The
/// prediction is the composition of those letters.
class BiasModel {
 public:
  /// The table is in nats.
  explicit BiasModel(const SubstitutionTable& table);

  /// For the letters [first, first + length). It reads only a bounded way beyond them.
  [[nodiscard]] Bias of(std::string_view letters, std::int64_t first, std::int64_t length,
                        Side side) const;

  struct Predictor {
    /// It counts so many letters on each side, a period apart.
    int period;
    int reach;
    /// What each letter in its state costs, in nats, so that it leaves a slight bias alone.
    float cost;
    /// The probabilities of entering and of leaving its state.
    float start;
    float end;
  };

  /// By letter, in fixed point, so that a running sum keeps nothing of a letter that has gone.
  using Odds = std::array<std::int32_t, 24>;

 private:
  class Pass;
  /// Against each code. A table has no more than the 26 letters, a stop and a gap.
  using Gains = std::array<float, 32>;

  /// Of a position at which the background's letters have these probabilities.
  [[nodiscard]] Gains gains_of(const float* shares, Side side) const;

  std::vector<float> shares_;
  /// A letter's place among the background's, or their number for any other.
  std::array<std::uint8_t, 256> places_{};
  std::size_t codes_;
  /// Whether a code is one of the background's letters.
  std::array<bool, 256> is_plain_{};
  /// For each side: each background letter's weight against each code, over the mean weight.
  std::array<std::vector<float>, 2> weights_;
  /// For each letter, those of its relatives. An unknown letter says nothing.
  std::vector<Odds> odds_;
  std::vector<Predictor> predictors_;
};

}  // namespace softsw::search_detail
