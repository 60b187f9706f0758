#pragma once

#include "app/align/largest_pairs.hpp"
#include "app/align/scoring.hpp"
#include "app/call/job.hpp"
#include "app/io/record.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace softsw::align {

struct RecordPair {
  const io::Record* query;
  const io::Record* target;

  [[nodiscard]] PairLengths lengths() const { return {query->length, target->length}; }
};

struct Method {
  Scoring scoring;
  Options options;
  std::string backend;
  /// By default `accurate`, but `best` at T = 0 and for pairs too large to hold a posterior.
  std::optional<Decoder> decoder;
  double span_cost;
};

/// What is wanted of a pair: its score, its path with the confidence, both, or the posterior too.
enum class Detail { score, path, alignment, posterior };

struct Aligned {
  float score = 0;
  /// Without free end gaps.
  Alignment path = {};
  /// The mean posterior of the path's matches.
  double confidence = 0;
  /// For each row, the posterior of its match in the path.
  std::vector<float> match_posteriors = {};
  /// Rows x columns.
  std::vector<float> posterior = {};
};

/// Aligns records of any lengths, in batches of like sizes. Kokkos must be running.
class Aligner {
 public:
  static constexpr double max_cells = 1e13;

  /// `features` is the width of the records' vectors, if the method has no table.
  explicit Aligner(Method method, std::int64_t features = 0);

  [[nodiscard]] const Method& method() const { return method_; }

  /// Refuses pairs that are too large.
  void check(const LargestPairs& largest, Detail detail) const;

  [[nodiscard]] std::vector<Aligned> run(const std::vector<RecordPair>& pairs, Detail detail) const;

 private:
  void check_pair(const PairLengths& lengths, Detail detail) const;
  [[nodiscard]] Decoder decoder_for(const PairLengths& lengths) const;
  /// The numbers of the pairs in each batch.
  [[nodiscard]] std::vector<std::vector<std::size_t>> batches_of(
      const std::vector<RecordPair>& pairs, Detail detail) const;
  [[nodiscard]] jobs::Inputs<float> inputs_of(const std::vector<RecordPair>& pairs) const;
  [[nodiscard]] jobs::Job<float> job_of(const jobs::Inputs<float>& inputs, Detail detail) const;
  /// For the nth pair of a batch.
  Aligned result_of(const RecordPair& pair, jobs::Results<float>& found, std::int64_t nth) const;

  Method method_;
  std::int64_t features_;
};

}  // namespace softsw::align
