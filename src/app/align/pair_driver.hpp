#pragma once

// `align`, for the command and for Python.

#include "app/align/aligner.hpp"
#include "app/align/pair_stream.hpp"
#include "app/io/output_files.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace softsw::align {

/// The fields that a Search has too mean the same.
struct AlignRequest {
  bool is_paired = false;
  ScoringChoices scoring = {};
  Options options = Search().options;
  std::string backend = {};
  HitColumns columns = HitColumns::alignment;
  std::optional<Decoder> decoder = {};
  double span_cost = recommended_span_cost;
  std::optional<Strand> strand = {};
  std::optional<std::int64_t> hits = {};
  /// A .npy file to write.
  std::optional<std::string> posterior = {};
  /// Files that the caller will make from the posteriors.
  std::vector<std::string> plots = {};
  /// A file for the sparse posteriors.
  std::optional<std::string> matches = {};
  double least_probability = usual_least_probability;
};

/// Aligns the pairs of two sets in order, some at a time. Kokkos must be running.
class PairDriver {
 public:
  using Deliver = std::function<void(std::int64_t nth, const RecordPair&, const Aligned&)>;

  /// Refuses what it could not finish.
  PairDriver(AlignRequest request, io::RecordSet queries, io::RecordSet targets);

  [[nodiscard]] const Aligner& aligner() const { return aligner_; }
  [[nodiscard]] io::OutputFiles& files() { return files_; }
  [[nodiscard]] bool is_done() const { return done_ == pairs_; }

  void run_some(const Deliver& deliver);

  /// Puts the files in their places, and returns the warnings about the paths.
  std::vector<std::string> finish();

 private:
  /// Whether so many are enough to align at once.
  [[nodiscard]] bool is_full(std::int64_t pairs, std::int64_t bytes, double cells_left) const;
  [[nodiscard]] LargestPairs largest_pairs() const;
  void begin_posteriors(const std::string& path);
  void save_posterior(const std::string& path, const PairLengths& lengths,
                      const std::vector<float>& posterior);

  AlignRequest request_;
  io::RecordSet queries_;
  io::RecordSet targets_;
  Detail detail_;
  Aligner aligner_;
  io::OutputFiles files_;
  PairStream stream_;
  std::int64_t pairs_;
  std::int64_t done_ = 0;
  /// The pairs with a path along the edge of the band.
  std::int64_t along_band_ = 0;
  std::string first_along_band_;
};

}  // namespace softsw::align
