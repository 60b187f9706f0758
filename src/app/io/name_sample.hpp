#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace softsw::io {

/// Finds a name that comes twice, in bounded memory. It keeps the least hashes, so a large file's
/// sample has both copies of a name or neither, in whatever parts the file was read.
struct NameSample {
  static constexpr std::size_t most = 250'000;

  std::vector<std::uint64_t> hashes;

  static std::uint64_t hash_of(const std::string& name) { return std::hash<std::string>()(name); }

  void add(std::uint64_t hash) {
    hashes.push_back(hash);
    if (hashes.size() < most + most / 4) return;
    std::nth_element(hashes.begin(), hashes.begin() + most, hashes.end());
    hashes.resize(most);
  }

  /// The least hash that has come twice.
  [[nodiscard]] std::optional<std::uint64_t> repeated() {
    std::sort(hashes.begin(), hashes.end());
    hashes.resize(std::min(hashes.size(), most));
    const auto found = std::adjacent_find(hashes.begin(), hashes.end());
    return found == hashes.end() ? std::nullopt : std::optional(*found);
  }
};

}  // namespace softsw::io
