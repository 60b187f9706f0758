#pragma once

#include "app/io/findings.hpp"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace softsw::io {

/// Counts capital letters, many lines at a time. One pass in SIMD for each letter is several times
/// as quick as a counter's update for each byte.
class LetterCounter {
 public:
  using Uses = decltype(Findings::letters);

  void add(std::string_view letters, std::int64_t line, Uses& uses) {
    for (; !letters.empty(); letters.remove_prefix(std::min(letters.size(), most))) {
      const std::string_view part = letters.substr(0, most);
      if (size_ + part.size() > most) finish(uses);
      lines_.emplace_back(size_, line);
      size_ += part.copy(&waiting_[size_], part.size());
    }
  }

  /// Brings the uses up to date.
  void finish(Uses& uses) {
    const std::size_t padded = (size_ + columns - 1) / columns * columns;
    std::fill(waiting_.data() + size_, waiting_.data() + padded, 0);
    for (char letter = 'A'; letter <= 'Z'; ++letter) {
      std::uint8_t counts[columns] = {};
      for (std::size_t first = 0; first < padded; first += columns) {
        for (std::size_t k = 0; k < columns; ++k)
          counts[k] += waiting_[first + k] == letter ? 1 : 0;
      }
      int count = 0;
      for (const std::uint8_t each : counts) count += each;
      LetterUse& use = uses[std::uint8_t(letter)];
      if (use.count == 0 && count > 0) use.first_line = first_line_with(letter);
      use.count += count;
    }
    size_ = 0;
    lines_.clear();
  }

 private:
  static constexpr std::size_t columns = 64;
  /// A column's count fits a byte.
  static constexpr std::size_t most = 255 * columns;

  [[nodiscard]] std::int64_t first_line_with(char letter) const {
    const std::size_t place = std::string_view(waiting_.data(), size_).find(letter);
    const auto has_begun = [place](const auto& line) { return line.first <= place; };
    return std::prev(std::partition_point(lines_.begin(), lines_.end(), has_begun))->second;
  }

  std::vector<char> waiting_ = std::vector<char>(most);
  std::size_t size_ = 0;
  /// Where each line begins among those, and its number.
  std::vector<std::pair<std::size_t, std::int64_t>> lines_;
};

}  // namespace softsw::io
