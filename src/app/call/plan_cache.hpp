#pragma once

#include "app/call/caller.hpp"

#include <softsw/error.hpp>

#include <algorithm>
#include <list>

namespace softsw::jobs {

/// The plans of the last few kinds of call. One that is outgrown gives way to one with room to
/// spare.
class PlanCache {
 public:
  Caller& caller_for(const Device& device, PlanSettings settings) {
    const auto found = std::find_if(plans_.begin(), plans_.end(), [&](const Kept& kept) {
      return kept.device == device && kept.settings.resembles(settings);
    });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
      if (found->settings.covers(settings)) return *found->caller;
      settings = grown(device, found->settings, settings);
      plans_.pop_front();
    }
    if (plans_.size() == most_plans) plans_.pop_back();
    plans_.push_front({device, settings, Caller::make(device, settings)});
    ++made_;
    return *plans_.front().caller;
  }

  [[nodiscard]] std::int64_t made() const { return made_; }

 private:
  /// Enough for the forward and backward calls of two layers.
  static constexpr std::size_t most_plans = 6;

  struct Kept {
    Device device;
    PlanSettings settings;
    std::unique_ptr<Caller> caller;
  };

  /// Settings that cover both, unless shapes so unlike would take much more memory than either.
  static PlanSettings grown(const Device& device, const PlanSettings& earlier,
                            const PlanSettings& wanted) {
    PlanSettings both = earlier;
    for (const auto axis : {&Shape::pairs, &Shape::rows, &Shape::columns}) {
      const std::int64_t extent = wanted.capacity.*axis;
      if (extent > both.capacity.*axis) both.capacity.*axis = extent + extent / 4;
    }
    constexpr std::size_t little = 64 << 20;
    const std::size_t either =
        std::max(workspace_bytes(device, wanted), workspace_bytes(device, earlier));
    try {
      return workspace_bytes(device, both) <= 2 * either + little ? both : wanted;
    } catch (const Error&) {  // It is past the memory limit.
      return wanted;
    }
  }

  /// The last used first.
  std::list<Kept> plans_;
  std::int64_t made_ = 0;
};

}  // namespace softsw::jobs
