#pragma once

#include "sources/alphabets.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace softsw::io {

/// A profile HMM of a protein family, in nats. Its probabilities sum to 1, so it is balanced.
struct Profile {
  static constexpr int letters = int(detail::amino_acids.size());

  /// As HMMER names and orders them: `i` is a letter of the target alone, and `d` skips a position.
  enum Step { mm, mi, md, im, ii, dm, dd, step_count };

  struct Position {
    /// The odds of each amino acid against the background, and last of any other letter.
    std::array<float, letters + 1> scores;
    /// Of the steps out of it.
    std::array<float, step_count> steps;
  };

  std::vector<Position> positions;
  /// What a relative gains for each match, on average.
  double information = 0;
  /// For one that was made of a search's hits. It takes a target's row in A3M, and gives what that
  /// scores only because it, or a close relative, was among them.
  std::function<double(const std::string&)> own_gain = {};

  /// Its place among a position's scores.
  static int code(char letter) {
    static constexpr auto codes = [] {
      std::array<std::uint8_t, 256> all{};
      for (std::uint8_t& each : all) each = letters;
      for (int a = 0; a < letters; ++a) all[std::uint8_t(detail::amino_acids[a])] = std::uint8_t(a);
      return all;
    }();
    return codes[std::uint8_t(letter)];
  }
};

}  // namespace softsw::io
