#pragma once

#include "app/align/aligner.hpp"

#include <cmath>
#include <vector>

namespace softsw::search_detail {

/// Finds the pairs that chance does not explain, and aligns them. A pair's result depends on no
/// other pair.
class Judge {
 public:
  /// `most` is the greatest E-value that is wanted, if a query is in so many pairs.
  Judge(double most, double trials) : log_trials_(std::log(trials)), log_most_(std::log(most)) {}
  virtual ~Judge() = default;

  /// `results` has the pairs' scores. A pair gets a significance only if its E-value is wanted.
  [[nodiscard]] virtual std::vector<align::Aligned> run(const std::vector<align::RecordPair>& pairs,
                                                        std::vector<align::Aligned> results,
                                                        align::Detail detail) const = 0;

 protected:
  /// A surprise is -ln of the probability that chance reaches a score.
  [[nodiscard]] double surprise_for(double log_evalue) const { return log_trials_ - log_evalue; }
  [[nodiscard]] double least_surprise() const { return surprise_for(log_most_); }
  [[nodiscard]] bool is_wanted(double surprise) const {
    return log_trials_ - surprise <= log_most_;
  }

  /// Nothing if the E-value is not wanted.
  [[nodiscard]] std::optional<align::Significance> significance_of(
      double surprise, const PairLengths& lengths) const {
    if (!is_wanted(surprise)) return {};
    return {{(surprise + std::log(double(lengths.rows) * double(lengths.columns))) / std::log(2.0),
             log_trials_ - surprise}};
  }

 private:
  double log_trials_;
  double log_most_;
};

}  // namespace softsw::search_detail
