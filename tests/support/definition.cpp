#include "definition.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <sstream>

namespace softsw::test {
namespace {

constexpr double no_score = -std::numeric_limits<double>::infinity();

std::string steps_of(const std::string& cigar) {
  std::istringstream runs(cigar);
  std::string steps;
  std::size_t length = 0;
  for (char step = 0; runs >> length >> step;) steps.append(length, step);
  return steps;
}

bool has_legal_ends(const Alignment& path, const std::string& steps, const Model& model,
                    const PairLengths& lengths) {
  if (model.mode != Mode::local) {
    return path.row_begin == 0 && path.column_begin == 0 && path.row_end == lengths.rows &&
           path.column_end == lengths.columns;
  }
  if (std::count(steps.begin(), steps.end(), 'M') < model.min_matches) return false;
  return steps.empty() || (path.row_begin >= 0 && path.column_begin >= 0 &&
                           path.row_end <= lengths.rows && path.column_end <= lengths.columns &&
                           steps.front() == 'M' && (model.end == End::any || steps.back() == 'M'));
}

/// Nothing if the step is forbidden.
std::optional<Earning::Kind> gap_kind(char before, char step, const Model& model) {
  if (before == 'M') return Earning::open;
  if (before == step) return Earning::extend;
  if (model.turns == Turns::none || (model.turns == Turns::one && step == 'D')) return {};
  return model.turn_cost == TurnCost::open ? Earning::open : Earning::extend;
}

/// Adds every way to go on from the end of `path`, legal or not, and the path itself.
// NOLINTNEXTLINE(misc-no-recursion)
void extend(const Path& path, const std::string& steps, const PairLengths& lengths,
            std::vector<Alignment>& found) {
  found.push_back({path, to_cigar(steps)});
  for (const char step : {'M', 'I', 'D'}) {
    Path next = path;
    next.row_end += step == 'D' ? 0 : 1;
    next.column_end += step == 'I' ? 0 : 1;
    ++next.steps;
    if (next.row_end > lengths.rows || next.column_end > lengths.columns) continue;
    extend(next, steps + step, lengths, found);
  }
}

/// Adds each alignment's share to the derivatives of its pair.
void add_uses(jobs::Results<double>& results, std::int64_t pair,
              const std::vector<Earning>& earnings, double share) {
  for (const auto& [kind, row, column, which] : earnings) {
    if (kind == Earning::transition) {
      results.d_transitions.at(which).at(pair, row, column) += share;
      continue;
    }
    const bool extends = kind == Earning::extend && !results.d_extend.values.empty();
    auto& gap = extends ? results.d_extend : results.d_open;
    (kind == Earning::match ? results.posterior : gap).at(pair, row, column) += share;
  }
}

void add_pair(jobs::Results<double>& results, const jobs::Inputs<double>& inputs,
              const Model& model, const jobs::Direction<double>* direction, std::int64_t pair) {
  const double t = inputs.temperature;
  const auto alignments = all_alignments(inputs, model, pair);
  double best = no_score;
  for (const Alignment& each : alignments) best = std::max(best, each.score);
  double total = 0;
  for (const Alignment& each : alignments) total += std::exp((each.score - best) / t);

  // Along a direction, log(probability) has the slope (rise - mean rise) / T.
  const auto earnings = [&](const Alignment& each) {
    return *earnings_of(each, model, inputs.batch.lengths[pair], inputs.transitions);
  };
  const auto log_probability = [&](const Alignment& each) {
    return (each.score - best) / t - std::log(total);
  };
  const auto rise = [&](const Alignment& each) {
    return sum_of(earnings(each), pair, direction->scores, direction->gap, direction->transitions) -
           direction->temperature * log_probability(each);
  };
  double mean_rise = 0;
  for (const Alignment& each : alignments) {
    if (direction != nullptr) mean_rise += std::exp(log_probability(each)) * rise(each);
  }
  for (const Alignment& each : alignments) {
    double share =
        std::exp(log_probability(each)) * (inputs.weights.empty() ? 1 : inputs.weights[pair]);
    if (direction != nullptr) share *= (rise(each) - mean_rise) / t;
    add_uses(results, pair, earnings(each), share);
    results.d_temperature.values[pair] -= share * log_probability(each);
  }
  results.score.push_back(direction != nullptr ? mean_rise : best + t * std::log(total));
}

std::string transition_between(char before, char step) {
  return before == ' ' ? "start"
                       : std::string{char(std::tolower(before)), char(std::tolower(step))};
}

}  // namespace

int transition_named(const std::string& name) {
  int which = 0;
  while (name != detail::transition_names[which].input) ++which;
  return which;
}

std::vector<Model> all_models() {
  std::vector<Model> models;
  for (const Turns turns : {Turns::both, Turns::one, Turns::none}) {
    for (const TurnCost cost : {TurnCost::open, TurnCost::extend}) {
      if (turns == Turns::none && cost == TurnCost::extend) continue;
      for (const Mode mode : {Mode::global, Mode::fit, Mode::overlap}) {
        models.push_back({mode, turns, cost});
      }
      for (const int least : {0, 1, 2}) {
        models.push_back({Mode::local, turns, cost, End::match, least});
        if (least < 2) models.push_back({Mode::local, turns, cost, End::any, least});
      }
    }
  }
  return models;
}

std::vector<Model> restricted_models() {
  std::vector<Model> models;
  for (unsigned ends = 1; ends < 16; ++ends) {
    models.push_back({Mode::global, Turns(ends % 3)});
    models.back().free_ends = FreeEnds(ends);
    if (ends % 4 == 3) models.back().band = 1;
  }
  for (const int band : {0, 1, 2}) {
    for (const Model& model :
         {Model{}, preset("smurf-affine"), preset("saigo-vert"), Model{Mode::global},
          Model{Mode::fit}, Model{Mode::overlap, Turns::one}})
      models.emplace_back(model).band = band;
  }
  return models;
}

bool is_in_band(const Model& model, const PairLengths& lengths, std::int64_t i, std::int64_t j) {
  const std::int64_t last = lengths.columns - lengths.rows;
  return !model.band || (j - i >= std::min<std::int64_t>(last, 0) - *model.band &&
                         j - i <= std::max<std::int64_t>(last, 0) + *model.band);
}

bool is_free(const Model& model, const PairLengths& lengths, char step, std::int64_t i,
             std::int64_t j) {
  const unsigned ends = unsigned(model.free_ends) | (model.mode == Mode::fit ? 12 : 0) |
                        (model.mode == Mode::overlap ? 15 : 0);
  const auto has = [ends](FreeEnds end) { return (ends & unsigned(end)) != 0; };
  if (step == 'D')
    return (i == 0 && has(FreeEnds::target_start)) ||
           (i == lengths.rows && has(FreeEnds::target_end));
  return step == 'I' && ((j == 0 && has(FreeEnds::query_start)) ||
                         (j == lengths.columns && has(FreeEnds::query_end)));
}

std::string describe(const Model& model) {
  std::ostringstream text;
  text << "mode " << int(model.mode) << ", turns " << int(model.turns) << ", turn cost "
       << int(model.turn_cost) << ", end " << int(model.end) << ", min matches "
       << model.min_matches << ", free ends " << int(model.free_ends) << ", band "
       << model.band.value_or(-1);
  return text.str();
}

std::optional<std::vector<Earning>> earnings_of(const Alignment& alignment, const Model& model,
                                                const PairLengths& lengths,
                                                const jobs::TransitionArrays<double>& transitions) {
  const std::string steps = steps_of(alignment.cigar);
  if (!has_legal_ends(alignment, steps, model, lengths)) return {};
  std::vector<Earning> earnings;
  std::int64_t i = alignment.row_begin;
  std::int64_t j = alignment.column_begin;
  char before = model.mode == Mode::local ? ' ' : 'M';
  const auto earn = [&](Earning::Kind kind, int which = 0) {
    earnings.push_back(
        {kind, std::max<std::int64_t>(i - 1, 0), std::max<std::int64_t>(j - 1, 0), which});
  };
  const auto pays = [&](const std::string& name) {
    const bool is_given = !transitions.empty() && transitions.count(transition_named(name)) > 0;
    if (is_given) earn(Earning::transition, transition_named(name));
    return is_given;
  };
  for (const char step : steps) {
    i += int(step != 'D');
    j += int(step != 'I');
    if (!is_in_band(model, lengths, i, j)) return {};
    if (is_free(model, lengths, step, i, j)) {
      before = 'M';
      continue;
    }
    const bool has_paid = pays(transition_between(before, step));
    const auto kind = step == 'M' ? Earning::match : gap_kind(before, step, model);
    if (!kind && !has_paid) return {};
    if (step == 'M' || !has_paid) earn(*kind);
    before = step;
  }
  if (model.mode == Mode::local && !steps.empty()) pays("end");
  const bool adds_up = i == alignment.row_end && j == alignment.column_end &&
                       std::int64_t(steps.size()) == alignment.steps;
  return adds_up ? std::optional(earnings) : std::nullopt;
}

double sum_of(const std::vector<Earning>& earnings, std::int64_t pair,
              const io::HostArray<double>& scores, const jobs::GapArrays<double>& gap,
              const jobs::TransitionArrays<double>& transitions) {
  double sum = 0;
  for (const auto& [kind, row, column, which] : earnings) {
    if (kind == Earning::transition) {
      if (transitions.count(which) > 0) sum += transitions.at(which).at(pair, row, column);
      continue;
    }
    const auto& gaps = kind == Earning::extend && gap.extend ? *gap.extend : gap.open;
    sum += (kind == Earning::match ? scores : gaps).at(pair, row, column);
  }
  return sum;
}

std::vector<Alignment> all_alignments(const jobs::Inputs<double>& inputs, const Model& model,
                                      std::int64_t pair) {
  const PairLengths lengths = inputs.batch.lengths[pair];
  std::vector<Alignment> candidates;
  for (std::int64_t i = 0; i <= lengths.rows; ++i) {
    for (std::int64_t j = 0; j <= lengths.columns; ++j)
      extend({i, i, j, j}, "", lengths, candidates);
  }
  std::vector<Alignment> alignments;
  for (Alignment& each : candidates) {
    const auto earnings = earnings_of(each, model, lengths, inputs.transitions);
    const bool repeats_the_empty_one = each.steps == 0 && each.row_begin + each.column_begin > 0;
    if (!earnings || repeats_the_empty_one) continue;
    each.score = sum_of(*earnings, pair, inputs.batch, inputs.gap, inputs.transitions);
    if (each.score > no_score) alignments.push_back(each);
  }
  return alignments;
}

jobs::Results<double> enumerated(const jobs::Inputs<double>& inputs, const Model& model,
                                 const jobs::Direction<double>* direction) {
  using Array = io::HostArray<double>;
  const Shape& shape = inputs.batch.shape;
  jobs::Results<double> results;
  results.posterior = Array::filled(shape, 0);
  results.d_open = Array::filled(inputs.gap.open.shape, 0);
  if (inputs.gap.extend) results.d_extend = Array::filled(inputs.gap.extend->shape, 0);
  for (const auto& [which, array] : inputs.transitions)
    results.d_transitions[which] = Array::filled(array.shape, 0);
  results.d_temperature = Array::filled({shape.pairs, 1, 1}, 0);
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    add_pair(results, inputs, model, direction, pair);
  }
  return results;
}

}  // namespace softsw::test
