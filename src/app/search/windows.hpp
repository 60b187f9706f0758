#pragma once

// Parts of pairs, scored and aligned without what their bias explains.

#include "app/align/aligner.hpp"
#include "app/search/bias.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace softsw::search_detail {

/// Positions [begin, end).
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] bool meets(const Interval& other) const {
    return begin < other.end && other.begin < end;
  }
};

struct Window {
  /// On the reverse strand, the query is the reverse complement.
  align::RecordPair pair;
  bool is_reverse = false;
  Interval rows;
  Interval columns;
  /// If it is not null, the matches of those of these hits that are on its strand are masked.
  const std::vector<align::StrandHit>* taken = nullptr;

  [[nodiscard]] PairLengths lengths() const { return {rows.size(), columns.size()}; }
  [[nodiscard]] bool meets(const align::StrandHit& hit) const {
    return hit.is_reverse == is_reverse && rows.meets({hit.row_begin, hit.row_end}) &&
           columns.meets({hit.column_begin, hit.column_end});
  }
};

/// Paths come in the positions of the whole pair.
class WindowAligner {
 public:
  /// The method's scores are in nats.
  explicit WindowAligner(const align::Method& method);

  /// A larger window's matrix is not built. Its path is found with its bias, and with no masks.
  /// It has no score.
  static bool fits_a_matrix(const Window& window) {
    const auto [rows, columns] = window.lengths();
    return double(rows) * double(columns) <= 1 << 26;
  }

  /// With their bias.
  [[nodiscard]] std::vector<float> plain_scores(const std::vector<Window>& windows) const;
  [[nodiscard]] std::vector<float> scores(const std::vector<Window>& windows) const;
  /// With no confidence.
  [[nodiscard]] std::vector<align::StrandHit> best_paths(const std::vector<Window>& windows) const;
  /// The method's paths, with their ends trimmed.
  [[nodiscard]] std::vector<align::StrandHit> paths(const std::vector<Window>& windows) const;

 private:
  class Batch;

  /// Calls `take(batch, nth, its result)` for each window in turn.
  template <class Take>
  void run(const align::Aligner& aligner, const std::vector<Window>& windows, align::Detail detail,
           Take take) const;

  align::Aligner aligner_;
  align::Aligner locator_;
  BiasModel model_;
  /// Of short queries, by their letters, since each meets many targets.
  mutable std::map<std::string, std::shared_ptr<Bias>> kept_;
  mutable std::size_t kept_letters_ = 0;
};

}  // namespace softsw::search_detail
