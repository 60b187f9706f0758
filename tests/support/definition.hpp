#pragma once

// The models as the manual defines them, by listing every alignment. It shares no code with the
// library.

#include "app/call/job.hpp"

#include <optional>
#include <string>
#include <vector>

namespace softsw::test {

/// Every combination of options that makes a difference.
std::vector<Model> all_models();
/// Every choice of free ends, and narrow bands in every mode.
std::vector<Model> restricted_models();
std::string describe(const Model& model);

/// Whether node (i, j) is in the model's band, and whether a gap step that arrives there is free.
bool is_in_band(const Model& model, const PairLengths& lengths, std::int64_t i, std::int64_t j);
bool is_free(const Model& model, const PairLengths& lengths, char step, std::int64_t i,
             std::int64_t j);

/// What one step earns.
struct Earning {
  enum Kind { match, open, extend, transition } kind;
  std::int64_t row;
  std::int64_t column;
  /// The transition's number.
  int which = 0;
};

/// What an alignment's steps earn, or nothing if the model does not count it.
std::optional<std::vector<Earning>> earnings_of(
    const Alignment& alignment, const Model& model, const PairLengths& lengths,
    const jobs::TransitionArrays<double>& transitions = {});

double sum_of(const std::vector<Earning>& earnings, std::int64_t pair,
              const io::HostArray<double>& scores, const jobs::GapArrays<double>& gap,
              const jobs::TransitionArrays<double>& transitions = {});

int transition_named(const std::string& name);

/// Those of one pair that have a score above -inf.
std::vector<Alignment> all_alignments(const jobs::Inputs<double>& inputs, const Model& model,
                                      std::int64_t pair);

/// What Scorer::derivatives should give.
jobs::Results<double> enumerated(const jobs::Inputs<double>& inputs, const Model& model,
                                 const jobs::Direction<double>* direction = nullptr);

}  // namespace softsw::test
