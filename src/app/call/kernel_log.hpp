#pragma once

#include "plan/choice.hpp"

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace softsw::jobs {

/// While it lives, every job of this process tells it which kernels were chosen, and which ran.
class KernelLog {
 public:
  using Counts =
      std::array<std::int64_t, std::size_t{detail::executor_count} * detail::number_type_count>;

  KernelLog() { current_ = this; }
  KernelLog(const KernelLog&) = delete;
  KernelLog& operator=(const KernelLog&) = delete;
  ~KernelLog() { current_ = nullptr; }

  /// Null if there is none.
  static KernelLog* current() { return current_; }

  void add(const std::vector<detail::Choice>& choices, const Counts& tiles) {
    const std::lock_guard lock(turn_);
    for (const detail::Choice& choice : choices) ++choices_[detail::text_of(choice)];
    for (std::size_t nth = 0; nth < tiles.size(); ++nth) tiles_[nth] += tiles[nth];
  }

  void add(detail::Executor executor, detail::NumberType number, std::int64_t tiles) {
    const std::lock_guard lock(turn_);
    detail::TileCounts{tiles_.data()}.add(executor, number, tiles);
  }

  /// Each choice in words, and how often it was made.
  [[nodiscard]] const std::map<std::string, std::int64_t>& choices() const { return choices_; }

  /// In all passes. A cell's tile is one node, and a strip's a whole pair.
  [[nodiscard]] std::int64_t tiles(detail::Executor executor, detail::NumberType number) const {
    return tiles_.at(int(executor) * detail::number_type_count + int(number));
  }

  /// For people.
  [[nodiscard]] std::vector<std::string> lines() const {
    std::vector<std::string> all;
    for (const auto& [choice, times] : choices_)
      all.push_back("chosen " + std::to_string(times) + " x: " + choice);
    for (int nth = 0; nth < int(tiles_.size()); ++nth) {
      if (tiles_[nth] == 0) continue;
      all.push_back("tiles in " +
                    detail::text_of(detail::Executor(nth / detail::number_type_count),
                                    detail::NumberType(nth % detail::number_type_count)) +
                    ": " + std::to_string(tiles_[nth]));
    }
    return all;
  }

 private:
  static inline KernelLog* current_ = nullptr;

  std::mutex turn_;
  std::map<std::string, std::int64_t> choices_;
  Counts tiles_{};
};

}  // namespace softsw::jobs
