#include "app/align/aligner.hpp"

#include "app/align/cigar.hpp"
#include "app/align/long_targets.hpp"
#include "app/align/lookups.hpp"
#include "app/align/packing.hpp"
#include "app/align/strands.hpp"
#include "app/call/session.hpp"
#include "app/io/errors.hpp"
#include "base/tiling.hpp"
#include "plan/checks.hpp"
#include "plan/choice.hpp"
#include "sources/pairing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace softsw::align {
namespace {

std::string text_of(const PairLengths& lengths) {
  return joined(lengths.rows, " x ", lengths.columns);
}

/// The nth pair's path, with the posteriors that were probed along it.
Hit hit_of(const jobs::Results<float>& found, std::int64_t nth) {
  Hit hit{found.alignments[nth], nth};
  if (found.probed.values.empty()) return hit;
  const auto probed = found.probed.values.begin() + nth * found.probed.shape.rows;
  hit.match_posteriors.assign(probed + hit.row_begin, probed + hit.row_end);
  const double sum = std::accumulate(probed + hit.row_begin, probed + hit.row_end, 0.0);
  const std::int64_t matches = counts_of(hit).matches;
  hit.confidence = matches > 0 ? std::clamp(sum / double(matches), 0.0, 1.0) : 0;
  return hit;
}

std::vector<float> posterior_of(io::HostArray<float>& all, std::int64_t nth,
                                const PairLengths& lengths) {
  std::vector<float> own;
  // A pair that is alone may be too large to copy.
  if (all.shape.pairs == 1) own.swap(all.values);
  for (std::int64_t row = 0; all.shape.pairs > 1 && row < lengths.rows; ++row) {
    const auto first = all.values.begin() + (nth * all.shape.rows + row) * all.shape.columns;
    own.insert(own.end(), first, first + lengths.columns);
  }
  return own;
}

}  // namespace

Aligner::Aligner(Method method, std::int64_t features)
    : method_(std::move(method)), features_(features) {
  detail::check_model(method_.options.model);
  detail::check_span_cost(method_.span_cost);
  room_for_matches(method_.least_probability.value_or(1), 1);
  rules_ = detail::Rules::of(method_.options.model, false);
  if (method_.strand && !has_strands(method_.scoring)) {
    refuse("--strand is for DNA and RNA: ", (method_.scoring.table ? "proteins" : "embeddings"),
           " have no strands");
  }
  if (method_.hits.value_or(1) < 1) refuse("--hits must be at least 1, not ", *method_.hits);
  if (method_.hits && method_.decoder.value_or(Decoder::best) != Decoder::best) {
    refuse("--hits gives the best paths, so it cannot go with --decode accurate");
  }
}

std::vector<std::string> Aligner::notes() const {
  if (method_.strand || !has_strands(method_.scoring)) return {};
  return {"only one strand of each query is aligned. For the other too, give --strand both"};
}

bool Aligner::has_strips() const {
  const auto& table = method_.scoring.table;
  return table && method_.scoring.temperature > 0 &&
         detail::takes_strips(method_.options, std::int64_t(table->letters().size()));
}

double Aligner::held_cells(const PairLengths& lengths) const {
  return rules_.band.around(lengths).widened(detail::band_margin).cells(lengths);
}

Decoder Aligner::decoder() const {
  const bool is_accurate = method_.scoring.temperature > 0 && !method_.hits;
  return method_.decoder.value_or(is_accurate ? Decoder::accurate : Decoder::best);
}

void Aligner::check(const LargestPairs& largest, Detail detail) const {
  check_pair(largest.of_all, detail);
  if (!is_small(largest.of_all)) check_pair(largest.of_small, detail);
}

void Aligner::check_pair(const PairLengths& lengths, Detail detail) const {
  if (rules_.band.around(lengths).cells(lengths) > max_cells) {
    refuse("a pair of ", text_of(lengths), " is past the limit of 10^13 cells");
  }
  const io::Record empty;
  auto inputs = inputs_of(packed({{&empty, &empty}}));
  inputs.batch.shape = {1, lengths.rows, lengths.columns};
  inputs.batch.lengths = {lengths};
  io::about_file("scoring " + text_of(lengths),
                 [&] { jobs::check(job_of(inputs, Detail::score)); });
  if (detail == Detail::score) return;
  try {
    jobs::check(job_of(inputs, detail));
  } catch (const Error& error) {
    const char* lighter = "";
    if (decoder() == Decoder::accurate) lighter = "--decode best needs less, and ";
    if (detail == Detail::posterior) lighter = "Without the whole posterior it needs less, and ";
    refuse("aligning ", text_of(lengths), ": ", error.what(), ". ", lighter,
           "--score-only needs far less");
  }
}

Aligner::Batches Aligner::batches_of(const std::vector<RecordPair>& pairs, Detail detail,
                                     bool has_matrices) const {
  std::map<const io::Record*, std::vector<std::size_t>> by_profile;
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const io::Record* query = pairs[nth].query;
    by_profile[query->profile || !query->lookups.empty() ? query : nullptr].push_back(nth);
  }
  Batches batches;
  for (auto& [profile, order] : by_profile)
    add_batches(batches, pairs, std::move(order), detail, has_matrices);
  return batches;
}

void Aligner::add_batches(Batches& batches, const std::vector<RecordPair>& pairs,
                          std::vector<std::size_t> order, Detail detail, bool has_matrices) const {
  const bool suits_strips =
      !pairs[order.front()].query->profile || method_.options.precision == Precision::fast;
  if (detail == Detail::score && !has_matrices && suits_strips && has_strips()) {
    // A plan sorts these itself, and is quickest with all that share a sequence at once.
    const auto pair_at = [&](std::int64_t nth) { return pairs[order[nth]]; };
    if (!jobs::is_gpu(method_.backend) || detail::grid_of(std::int64_t(order.size()), pair_at))
      return batches.push_back(std::move(order));
  }
  const auto order_of = [&](std::size_t pair) {
    const auto [rows, columns] = pairs[pair].lengths();
    return std::tuple(std::ilogb(double(rows * rows) + 1), columns);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return order_of(a) < order_of(b); });

  // Roughly, in numbers of 8 bytes.
  const bool holds_scores = has_matrices || features_ > 0;
  const bool holds_cells = detail != Detail::score || holds_scores;
  // A best path alone needs only the tiles' edges.
  const bool is_light =
      method_.decoder == Decoder::best && !method_.wants_confidence && !holds_scores;
  const auto size_of = [&](const PairLengths& lengths) {
    return std::int64_t(detail == Detail::posterior ? detail::Band().cells(lengths)
                        : holds_cells               ? held_cells(lengths) / (is_light ? 8 : 1)
                                                    : 0) +
           (lengths.rows + lengths.columns + 1) * (8 + (has_matrices ? 0 : features_ / 2));
  };
  const std::int64_t most =
      std::int64_t{1 << 20} * std::min(jobs::backend_threads(method_.backend), 32);
  PairLengths longest;
  for (const std::size_t pair : order) {
    const PairLengths lengths = pairs[pair].lengths();
    longest = {std::max(longest.rows, lengths.rows), std::max(longest.columns, lengths.columns)};
    if (pair == order.front() ||
        size_of(longest) > most / std::int64_t(batches.back().size() + 1)) {
      batches.emplace_back();
      longest = lengths;
    }
    batches.back().push_back(pair);
  }
}

io::HostBatch<float> Aligner::packed(const std::vector<RecordPair>& pairs) const {
  const auto& table = method_.scoring.table;
  if (pairs.front().query->profile) return pack_profile(pairs, *table);
  return table ? pack_sequences(pairs, *table) : pack_embeddings(pairs, features_);
}

jobs::Inputs<float> Aligner::inputs_of(io::HostBatch<float> batch) const {
  using Gaps = jobs::GapArrays<float>;
  const Scoring& scoring = method_.scoring;
  return {std::move(batch),
          scoring.gap_extend ? Gaps::affine(scoring.gap_open, *scoring.gap_extend)
                             : Gaps::linear(scoring.gap_open),
          scoring.temperature};
}

jobs::Job<float> Aligner::job_of(const jobs::Inputs<float>& inputs, Detail detail) const {
  jobs::Job<float> job{&inputs, method_.options, method_.backend};
  if (detail == Detail::score) return job;
  job.decoding = {decoder(), 0, 0, method_.span_cost};
  job.wanted.score = detail != Detail::path;
  job.wanted.confidence = method_.wants_confidence;
  if (detail == Detail::posterior) job.wanted.posterior = inputs.batch.shape;
  return job;
}

std::vector<Aligned> Aligner::run(const std::vector<RecordPair>& pairs, Detail detail) const {
  return run_on_strands(method_, pairs, detail, [this](const auto& given, Detail wanted) {
    return run_where_hits_are(*this, given, wanted);
  });
}

std::vector<Aligned> Aligner::run_whole(const std::vector<RecordPair>& pairs, Detail detail,
                                        const std::optional<Decoding>& decoding) const {
  const auto is_coded = [](const RecordPair& pair) { return !pair.target->codes.empty(); };
  if (std::none_of(pairs.begin(), pairs.end(), is_coded))
    return run_in_batches(pairs, detail, decoding, {});
  return run_in_batches(pairs, detail, decoding,
                        [&](std::size_t nth, float* cells, std::int64_t pitch) {
                          look_up(*pairs[nth].query, *pairs[nth].target, cells, pitch);
                        });
}

std::vector<Aligned> Aligner::run_filled(const std::vector<RecordPair>& pairs, Detail detail,
                                         const Fill& fill) const {
  return run_in_batches(pairs, detail, {}, fill);
}

std::vector<Aligned> Aligner::run_in_batches(const std::vector<RecordPair>& pairs, Detail detail,
                                             const std::optional<Decoding>& decoding,
                                             const Fill& fill) const {
  std::vector<Aligned> results(pairs.size());
  for (const auto& numbers : batches_of(pairs, detail, bool(fill))) {
    std::vector<RecordPair> batch(numbers.size());
    for (std::size_t nth = 0; nth < batch.size(); ++nth) batch[nth] = pairs[numbers[nth]];
    auto inputs = inputs_of(fill ? batch_with_lengths(batch) : packed(batch));
    if (const auto& profile = batch.front().query->profile)
      inputs.transitions = transitions_of(*profile);
    if (fill) {
      const Shape& shape = inputs.batch.shape;
      inputs.batch.values.resize(shape.pairs * shape.rows * shape.columns);
      jobs::each_on_host(method_.backend, batch.size(), [&](std::size_t nth) {
        fill(numbers[nth], &inputs.batch.values[nth * shape.rows * shape.columns], shape.columns);
      });
    }
    auto found = run_batch(batch, inputs, detail, decoding);
    for (std::size_t nth = 0; nth < batch.size(); ++nth)
      results[numbers[nth]] = std::move(found[nth]);
  }
  return results;
}

std::vector<Aligned> Aligner::run_batch(const std::vector<RecordPair>& pairs,
                                        const jobs::Inputs<float>& inputs, Detail detail,
                                        const std::optional<Decoding>& decoding) const {
  // A band grows with the difference of the lengths, so the longest pair may not be the largest.
  if (rules_.band.is_bounded() && pairs.size() == 1) check_pair(pairs.front().lengths(), detail);
  auto job = job_of(inputs, detail);
  if (decoding) job.decoding = decoding;
  jobs::Results<float> found;
  std::vector<Hit> hits;
  if (method_.hits && detail != Detail::score) {
    jobs::Runner<float> runner(job_of(inputs, Detail::score));
    if (detail != Detail::path) runner.run();
    hits = runner.find_hits({*method_.hits});
    found = runner.take_results();
    if (detail == Detail::path) found.score.clear();
    if (detail == Detail::posterior) found.posterior = jobs::run(job).posterior;
  } else {
    found = jobs::run(job);
  }

  std::vector<Aligned> results(pairs.size());
  for (std::int64_t nth = 0; nth < std::int64_t(pairs.size()); ++nth) {
    const RecordPair& pair = pairs[nth];
    results[nth].score = found.score.empty() ? 0 : found.score[nth];
    jobs::check_in_range(results[nth].score,
                         [&] { return pair.query->name + " against " + pair.target->name; });
    if (!found.alignments.empty()) hits.push_back(hit_of(found, nth));
    results[nth].posterior = posterior_of(found.posterior, nth, pair.lengths());
  }
  if (detail >= Detail::matches && method_.least_probability) {
    const jobs::Runner<float> runner(job_of(inputs, Detail::score));
    for (Match match : runner.find_matches(*method_.least_probability)) {
      auto& own = results[std::exchange(match.pair, 0)].matches;
      own.push_back(match);
    }
  }
  for (Hit& hit : hits) {
    const std::int64_t nth = hit.pair;
    results[nth].hits.push_back(finished(std::move(hit), pairs[nth].lengths()));
  }
  return results;
}

StrandHit Aligner::finished(Hit hit, const PairLengths& lengths) const {
  const std::int64_t first_row = hit.row_begin;
  static_cast<Alignment&>(hit) = detail::without_free_gaps(hit, rules_);
  auto& posteriors = hit.match_posteriors;
  posteriors.resize(hit.row_end - first_row);
  posteriors.erase(posteriors.begin(), posteriors.begin() + (hit.row_begin - first_row));
  const bool touches_band = detail::touches_band(hit, rules_, lengths);
  return {std::move(hit), false, touches_band};
}

}  // namespace softsw::align
