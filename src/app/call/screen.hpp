#pragma once

// The strip sweep for a stream of targets. It sums every pair in the fast precision, and returns
// only those that reach a floor. So it has no tiles, and no list of pairs.

#include <softsw/model.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace softsw::jobs {

struct CodedSequences {
  std::vector<std::uint8_t> codes = {};
  std::vector<std::int64_t> offsets = {0};

  [[nodiscard]] std::int64_t count() const { return std::int64_t(offsets.size()) - 1; }
};

class Screen {
 public:
  /// It must be one that strips take.
  struct Scoring {
    int letters;
    std::vector<float> table;
    double gap_open;
    std::optional<double> gap_extend;
    double temperature;
    Model model;
  };

  /// Some queries against some targets, of which there are under 2^31 pairs and at least one.
  struct Block {
    std::int64_t first_query;
    std::int64_t queries;
    CodedSequences targets = {};
    /// For each of those queries, and then each target. A pair's floor is the sum of its two.
    std::vector<float> floors = {};
  };

  struct Candidate {
    /// Within the block.
    std::int32_t query;
    std::int32_t target;
    /// NaN if only the tiles can tell.
    float score;
  };

  static std::unique_ptr<Screen> make(const std::string& backend, Scoring scoring,
                                      CodedSequences queries);
  virtual ~Screen() = default;

  /// The most blocks that may be under way. A GPU takes one while it scores another.
  [[nodiscard]] virtual int depth() const = 0;
  /// On a GPU, it only queues the work.
  virtual void push(Block block) = 0;
  /// Of the oldest block, by target and then by query. It waits.
  virtual std::vector<Candidate> pop() = 0;
};

}  // namespace softsw::jobs
