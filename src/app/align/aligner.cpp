#include "app/align/aligner.hpp"

#include "app/align/cigar.hpp"
#include "app/align/packing.hpp"
#include "app/call/session.hpp"
#include "app/io/errors.hpp"
#include "plan/checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace softsw::align {
namespace {

std::string text_of(const PairLengths& lengths) {
  return joined(lengths.rows, " x ", lengths.columns);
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
  if (!is_small(largest.of_all)) check_pair(largest.of_small, detail);
}

void Aligner::check_pair(const PairLengths& lengths, Detail detail) const {
  if (double(lengths.rows) * double(lengths.columns) > max_cells) {
    refuse("a pair of ", text_of(lengths), " is past the limit of 10^13 cells");
  }
  const io::Record empty;
  auto inputs = inputs_of({{&empty, &empty}});
  inputs.batch.shape = {1, lengths.rows, lengths.columns};
  inputs.batch.lengths = {lengths};
  io::about_file("scoring " + text_of(lengths),
                 [&] { jobs::check(job_of(inputs, Detail::score)); });
  if (detail == Detail::score) return;
  try {
    jobs::check(job_of(inputs, detail));
  } catch (const Error& error) {
    const char* lighter = "";
    if (decoder_for(lengths) == Decoder::accurate) lighter = "--decode best needs less, and ";
    if (detail == Detail::posterior) lighter = "Without the whole posterior it needs less, and ";
    refuse("aligning ", text_of(lengths), ": ", error.what(), ". ", lighter,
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

jobs::Job<float> Aligner::job_of(const jobs::Inputs<float>& inputs, Detail detail) const {
  jobs::Job<float> job{&inputs, method_.options, method_.backend};
  if (detail == Detail::score) return job;
  job.decoding = {decoder_for(inputs.batch.lengths.front()), 0, 0, method_.span_cost, true};
  job.wanted.score = detail != Detail::path;
  job.wanted.confidence = true;
  if (detail == Detail::posterior) job.wanted.posterior = inputs.batch.shape;
  return job;
}

std::vector<Aligned> Aligner::run(const std::vector<RecordPair>& pairs, Detail detail) const {
  std::vector<Aligned> results(pairs.size());
  for (const auto& numbers : batches_of(pairs, detail)) {
    std::vector<RecordPair> batch(numbers.size());
    for (std::size_t nth = 0; nth < batch.size(); ++nth) batch[nth] = pairs[numbers[nth]];
    const auto inputs = inputs_of(batch);
    auto found = jobs::run(job_of(inputs, detail));
    for (std::size_t nth = 0; nth < batch.size(); ++nth) {
      results[numbers[nth]] = result_of(batch[nth], found, std::int64_t(nth));
    }
  }
  return results;
}

Aligned Aligner::result_of(const RecordPair& pair, jobs::Results<float>& found,
                           std::int64_t nth) const {
  Aligned result{found.score.empty() ? 0 : found.score[nth]};
  jobs::check_in_range(result.score,
                       [&] { return pair.query->name + " against " + pair.target->name; });
  if (found.alignments.empty()) return result;

  const auto [rows, columns] = pair.lengths();
  const auto matched = found.probed.values.begin() + nth * found.probed.shape.rows;
  result.path = without_free_gaps(found.alignments[nth], method_.options.model.mode);
  result.match_posteriors.assign(matched, matched + rows);
  result.confidence = per_match(std::accumulate(matched, matched + rows, 0.0), result.path);
  auto& [shape, posteriors] = found.posterior;
  // A pair that is alone may be too large to copy.
  if (shape.pairs == 1) result.posterior.swap(posteriors);
  for (std::int64_t row = 0; shape.pairs > 1 && row < rows; ++row) {
    const auto first = posteriors.begin() + (nth * shape.rows + row) * shape.columns;
    result.posterior.insert(result.posterior.end(), first, first + columns);
  }
  return result;
}

}  // namespace softsw::align
