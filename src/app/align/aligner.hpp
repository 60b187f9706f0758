#pragma once

#include "app/align/largest_pairs.hpp"
#include "app/align/scoring.hpp"
#include "app/call/job.hpp"
#include "app/io/record.hpp"
#include "model/rules.hpp"

#include <softsw/search.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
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
  /// By default `accurate`, but `best` at T = 0.
  std::optional<Decoder> decoder;
  double span_cost;
  std::optional<Strand> strand = {};
  /// The most alignments of a pair.
  std::optional<std::int64_t> hits = {};
  /// Whether each result that is printed has a Significance.
  bool has_evalues = false;
  /// Without it, a best path needs no posterior.
  bool wants_confidence = true;
  /// If it is given, a posterior comes with the list of the matches that are so likely.
  std::optional<double> least_probability = {};
};

/// What is wanted of a pair: its score, its path with the confidence, both, or with those its
/// posterior: sparse, or whole.
enum class Detail { score, path, alignment, matches, posterior };

struct Significance {
  double bits;
  /// The natural logarithm, since a strong hit's E-value is less than any double.
  double log_evalue;
};

/// Without free end gaps. On the reverse strand, its rows are those of the query's reverse
/// complement.
struct StrandHit : Hit {
  bool is_reverse = false;
  bool touches_band = false;
  /// If it has none, the pair's stands for it.
  std::optional<Significance> significance = {};
};

struct Aligned {
  /// Of the better strand.
  float score = 0;
  bool is_reverse = false;
  /// Best first. Unless only the score is wanted, there is at least one.
  std::vector<StrandHit> hits = {};
  /// Rows x columns, of the sequences as they were given.
  std::vector<float> posterior = {};
  std::optional<Significance> significance = {};
  /// In the order of those rows and columns, as pair 0.
  std::vector<Match> matches = {};

  [[nodiscard]] bool touches_band() const {
    return std::any_of(hits.begin(), hits.end(),
                       [](const StrandHit& hit) { return hit.touches_band; });
  }
};

/// Aligns records of any lengths, in batches of like sizes. Kokkos must be running.
class Aligner {
 public:
  static constexpr double max_cells = 1e13;

  /// `features` is the width of the records' vectors, if the method has no table.
  explicit Aligner(Method method, std::int64_t features = 0);

  [[nodiscard]] const Method& method() const { return method_; }

  /// What a user should be told once.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Refuses pairs that are too large.
  void check(const LargestPairs& largest, Detail detail) const;

  [[nodiscard]] std::vector<Aligned> run(const std::vector<RecordPair>& pairs, Detail detail) const;

  /// On the strands as given, and over all of each matrix. A decoding overrides the method's.
  [[nodiscard]] std::vector<Aligned> run_whole(const std::vector<RecordPair>& pairs, Detail detail,
                                               const std::optional<Decoding>& decoding = {}) const;

  /// Writes the nth pair's scores, in rows that lie `pitch` apart. It is called on several threads.
  using Fill = std::function<void(std::size_t nth, float* cells, std::int64_t pitch)>;

  /// The same, with scores that are not the table's.
  [[nodiscard]] std::vector<Aligned> run_filled(const std::vector<RecordPair>& pairs, Detail detail,
                                                const Fill& fill) const;

  [[nodiscard]] Decoder decoder() const;

  /// Whether the strip sweep can take its scores.
  [[nodiscard]] bool has_strips() const;

 private:
  /// The cells that a pair's posterior takes in the workspace.
  [[nodiscard]] double held_cells(const PairLengths& lengths) const;
  void check_pair(const PairLengths& lengths, Detail detail) const;
  using Batches = std::vector<std::vector<std::size_t>>;
  /// Sorts the numbers of the pairs into batches. A profile has its own, and so has a query with
  /// look-ups.
  [[nodiscard]] Batches batches_of(const std::vector<RecordPair>& pairs, Detail detail,
                                   bool has_matrices) const;
  /// `order` has the numbers of all sequences' pairs, or of one profile's.
  void add_batches(Batches& batches, const std::vector<RecordPair>& pairs,
                   std::vector<std::size_t> order, Detail detail, bool has_matrices) const;
  [[nodiscard]] io::HostBatch<float> packed(const std::vector<RecordPair>& pairs) const;
  [[nodiscard]] jobs::Inputs<float> inputs_of(io::HostBatch<float> batch) const;
  /// Without `fill`, the scores are the method's.
  [[nodiscard]] std::vector<Aligned> run_in_batches(const std::vector<RecordPair>& pairs,
                                                    Detail detail,
                                                    const std::optional<Decoding>& decoding,
                                                    const Fill& fill) const;
  [[nodiscard]] jobs::Job<float> job_of(const jobs::Inputs<float>& inputs, Detail detail) const;
  [[nodiscard]] std::vector<Aligned> run_batch(const std::vector<RecordPair>& pairs,
                                               const jobs::Inputs<float>& inputs, Detail detail,
                                               const std::optional<Decoding>& decoding) const;
  [[nodiscard]] StrandHit finished(Hit hit, const PairLengths& lengths) const;

  Method method_;
  std::int64_t features_;
  detail::Rules rules_;
};

}  // namespace softsw::align
