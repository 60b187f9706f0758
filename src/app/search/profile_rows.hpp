#pragma once

#include "app/io/profile.hpp"
#include "app/search/bias.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace softsw::search_detail {

/// The natural logarithm of a normal number, to 2 units in the last place. Unlike a loop over
/// std::log, one over this is vectorised.
inline float plain_log(float number) {
  constexpr std::int32_t root_of_half = 0x3F3504F3;
  std::int32_t bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  const std::int32_t exponent = (bits - root_of_half) >> 23;
  bits -= exponent * (1 << 23);
  std::memcpy(&number, &bits, sizeof bits);
  const float z = (number - 1) / (number + 1);
  const float w = z * z;
  const float rest = w * (1 / 3.0F + w * (1 / 5.0F + w * (1 / 7.0F + w * (1 / 9.0F))));
  return float(exponent) * 0.69314718F + 2 * (z + z * rest);
}

/// The rows of a profile's matrix, in a target's columns [first, end). A profile is balanced at
/// each position, so only the target's bias can make it gain.
class ProfileRows {
 public:
  ProfileRows(const std::string& letters, const Bias& bias, std::int64_t first, std::int64_t end)
      : bias_(bias), first_(first), first_unusual_(unusual_before(first)) {
    codes_.reserve(end - first);
    for (std::int64_t j = first; j < end; ++j) codes_.push_back(io::Profile::code(letters[j]));
    gains_.resize(unusual_before(end) - first_unusual_);
    least_.resize(gains_.size());
    // An unknown letter is never raised, or a run of it would stop costing.
    for (std::size_t nth = 0; nth < least_.size(); ++nth)
      least_[nth] = codes_[column(nth)] < io::Profile::letters ? 0.01F : 1;
  }

  void fill(const io::Profile::Position& position, float* row) {
    for (std::size_t j = 0; j < codes_.size(); ++j) row[j] = position.scores[codes_[j]];
    const std::size_t count = gains_.size();
    if (count == 0) return;
    std::fill(gains_.begin(), gains_.end(), 0);
    for (std::size_t a = 0; a < io::Profile::letters; ++a) {
      const float odds = std::exp(position.scores[a]);
      const float* shares = &bias_.predictions[a * bias_.unusual.size() + first_unusual_];
      for (std::size_t nth = 0; nth < count; ++nth) gains_[nth] += odds * shares[nth];
    }
    for (std::size_t nth = 0; nth < count; ++nth)
      gains_[nth] = plain_log(std::max(gains_[nth], least_[nth]));
    for (std::size_t nth = 0; nth < count; ++nth) row[column(nth)] -= gains_[nth];
  }

 private:
  [[nodiscard]] std::int64_t unusual_before(std::int64_t j) const {
    return std::lower_bound(bias_.unusual.begin(), bias_.unusual.end(), j) - bias_.unusual.begin();
  }

  [[nodiscard]] std::int64_t column(std::size_t nth) const {
    return bias_.unusual[first_unusual_ + nth] - first_;
  }

  const Bias& bias_;
  std::int64_t first_;
  std::int64_t first_unusual_;
  std::vector<int> codes_;
  /// For each unusual column: the least mean weight that counts, and the row's gain.
  std::vector<float> least_;
  std::vector<float> gains_;
};

}  // namespace softsw::search_detail
