#include "align/aligner.hpp"

#include "align/cigar.hpp"
#include "align/packing.hpp"
#include "io/errors.hpp"
#include "jobs/session.hpp"
#include "plan/checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace softsw::align {
namespace {

std::string text_of(const PairLengths& lengths) {
  return std::to_string(lengths.rows) + " x " + std::to_string(lengths.columns);
}

io::HostArray<std::int64_t> matched_columns(const std::vector<Aligned>& results,
                                            const Shape& shape) {
  auto columns = io::HostArray<std::int64_t>::filled({shape.pairs, shape.rows, 1}, -1);
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    for_each_step(results[pair].path, [&](char step, std::int64_t row, std::int64_t column) {
      if (step == 'M') columns.at(pair, row, 0) = column;
    });
  }
  return columns;
}

double per_match(double sum, const Alignment& path) {
  const std::int64_t matches = counts_of(path).matches;
  return matches > 0 ? std::clamp(sum / double(matches), 0.0, 1.0) : 0;
}

}  // namespace

Aligner::Aligner(Method method, std::int64_t features)
    : method_(std::move(method)), features_(features) {
  detail::check_model(method_.options.model);
  detail::check_span_cost(method_.span_cost);
}

Decoder Aligner::decoder_for(const PairLengths& lengths) const {
  const bool is_smooth = method_.scoring.temperature > 0;
  return method_.decoder.value_or(is_smooth && is_small(lengths) ? Decoder::accurate
                                                                 : Decoder::best);
}

void Aligner::check(const LargestPairs& largest, Detail detail) const {
  check_pair(largest.of_all, detail);
  check_pair(largest.of_small, detail);
}

void Aligner::check_pair(const PairLengths& lengths, Detail detail) const {
  if (double(lengths.rows) * double(lengths.columns) > max_cells) {
    throw Error("a pair of " + text_of(lengths) + " is past the limit of 10^13 cells");
  }
  const io::Record empty;
  auto inputs = inputs_of({{&empty, &empty}});
  inputs.batch.shape = {1, lengths.rows, lengths.columns};
  auto job = job_of(inputs);
  io::about_file("scoring " + text_of(lengths), [&] { jobs::check(job); });
  if (detail == Detail::score) return;
  try {
    job.decoding = {decoder_for(lengths)};
    jobs::check(job);
    job.decoding.reset();
    job.wanted.probed_columns.emplace();
    if (detail == Detail::posterior) job.wanted.posterior = inputs.batch.shape;
    jobs::check(job);
  } catch (const Error& error) {
    const char* lighter = "";
    if (decoder_for(lengths) == Decoder::accurate) lighter = "--decode best needs less, and ";
    if (detail == Detail::posterior) lighter = "Without the whole posterior it needs less, and ";
    throw Error("aligning " + text_of(lengths) + ": " + error.what() + ". " + lighter +
                "--score-only needs far less");
  }
}

std::vector<std::vector<std::size_t>> Aligner::batches_of(const std::vector<RecordPair>& pairs,
                                                          Detail detail) const {
  const auto order_of = [&](std::size_t pair) {
    const auto [rows, columns] = pairs[pair].lengths();
    return std::tuple(decoder_for({rows, columns}), std::ilogb(double(rows * rows) + 1), columns);
  };
  std::vector<std::size_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return order_of(a) < order_of(b); });

  // Roughly, in numbers of 8 bytes.
  const bool holds_cells = detail != Detail::score || features_ > 0;
  const auto size_of = [&](const PairLengths& lengths) {
    return (holds_cells ? lengths.rows * lengths.columns : 0) +
           (lengths.rows + lengths.columns + 1) * (8 + features_ / 2);
  };
  const std::int64_t most =
      std::int64_t{1 << 20} * std::min(jobs::backend_threads(method_.backend), 32);
  std::vector<std::vector<std::size_t>> batches;
  PairLengths longest;
  for (const std::size_t pair : order) {
    const PairLengths lengths = pairs[pair].lengths();
    longest = {std::max(longest.rows, lengths.rows), std::max(longest.columns, lengths.columns)};
    if (batches.empty() || size_of(longest) > most / std::int64_t(batches.back().size() + 1) ||
        decoder_for(lengths) != decoder_for(pairs[batches.back().front()].lengths())) {
      batches.emplace_back();
      longest = lengths;
    }
    batches.back().push_back(pair);
  }
  return batches;
}

jobs::Inputs<float> Aligner::inputs_of(const std::vector<RecordPair>& pairs) const {
  using Gaps = jobs::GapArrays<float>;
  const Scoring& scoring = method_.scoring;
  return {scoring.table ? pack_sequences(pairs, *scoring.table) : pack_embeddings(pairs, features_),
          scoring.gap_extend ? Gaps::affine(scoring.gap_open, *scoring.gap_extend)
                             : Gaps::linear(scoring.gap_open),
          scoring.temperature};
}

jobs::Job<float> Aligner::job_of(const jobs::Inputs<float>& inputs) const {
  return {&inputs, method_.options, method_.backend};
}

std::vector<Aligned> Aligner::run(const std::vector<RecordPair>& pairs, Detail detail) const {
  std::vector<Aligned> results(pairs.size());
  const auto run_together = [&](const std::vector<std::size_t>& numbers) {
    std::vector<RecordPair> batch;
    batch.reserve(numbers.size());
    for (const std::size_t pair : numbers) batch.push_back(pairs[pair]);
    auto done = run_batch(batch, detail);
    for (std::size_t nth = 0; nth < numbers.size(); ++nth)
      results[numbers[nth]] = std::move(done[nth]);
  };
  for (const auto& numbers : batches_of(pairs, detail)) run_together(numbers);
  return results;
}

std::vector<Aligned> Aligner::run_batch(const std::vector<RecordPair>& pairs, Detail detail) const {
  const auto inputs = inputs_of(pairs);
  auto job = job_of(inputs);
  std::vector<Aligned> results;
  for (const float score : jobs::run(job).score) {
    const auto& [query, target] = pairs[results.size()];
    jobs::check_in_range(score, [&, query = query, target = target] {
      return query->name + " against " + target->name;
    });
    results.push_back({score});
  }
  if (detail == Detail::score) return results;

  const Decoder decoder = decoder_for(pairs.front().lengths());
  job.decoding = {decoder, 0, 0, method_.span_cost, true};
  const auto alignments = jobs::run(job).alignments;
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    results[pair].path = without_free_gaps(alignments[pair], method_.options.model.mode);
  }
  add_posteriors(inputs, detail, results);
  for (Aligned& result : results) {
    const auto& matched = result.match_posteriors;
    result.confidence =
        per_match(std::accumulate(matched.begin(), matched.end(), 0.0), result.path);
  }
  return results;
}

void Aligner::add_posteriors(const jobs::Inputs<float>& inputs, Detail detail,
                             std::vector<Aligned>& results) const {
  const Shape& shape = inputs.batch.shape;
  auto job = job_of(inputs);
  job.wanted.probed_columns = matched_columns(results, shape);
  if (detail == Detail::posterior) job.wanted.posterior = shape;
  auto found = jobs::run(job);
  for (std::int64_t pair = 0; pair < shape.pairs; ++pair) {
    const auto [rows, columns] = inputs.batch.lengths[pair];
    const auto probed = found.probed.values.begin() + pair * shape.rows;
    results[pair].match_posteriors.assign(probed, probed + rows);
    if (detail != Detail::posterior) continue;
    std::vector<float>& posterior = results[pair].posterior;
    if (shape.pairs == 1) posterior = std::move(found.posterior.values);
    for (std::int64_t row = 0; shape.pairs > 1 && row < rows; ++row) {
      const auto first = found.posterior.values.begin() + (pair * shape.rows + row) * shape.columns;
      posterior.insert(posterior.end(), first, first + columns);
    }
  }
}

}  // namespace softsw::align
