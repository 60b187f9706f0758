#include "app/align/long_targets.hpp"

#include "plan/span_factor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace softsw::align {
namespace {

/// From one chunk to the next, in overlaps.
constexpr std::int64_t chunk_stride = 8;
constexpr std::int64_t fewest_chunks = 4;

/// Alignments that span more columns than this have under e^-30 of the weight. Were each gap step
/// to cost only a fifth, a row would still multiply all weight by no more than exp(gain / T).
double reach_of(const Scoring& scoring, const PairLengths& lengths) {
  const double t = scoring.temperature;
  const double cost = -std::max(scoring.gap_open, scoring.gap_extend.value_or(scoring.gap_open));
  const auto [least, most] =
      std::minmax_element(scoring.table->scores().begin(), scoring.table->scores().end());
  if (!(cost > 0)) return INFINITY;
  const auto rows = double(lengths.rows);
  const double gain = std::max(*most, 0.0) + t * std::log(-2 / std::expm1(-0.2 * cost / t));
  const double spare =
      t * (30 + std::log(rows * rows * double(lengths.columns))) - 2 * std::min(*least, 0.0);
  return rows + (rows * gain + spare) / (0.8 * cost);
}

/// 0 if the pair is better aligned whole.
std::int64_t overlap_for(const Aligner& aligner, const PairLengths& lengths) {
  const Method& method = aligner.method();
  const Model& model = method.options.model;
  if (!method.scoring.table || model.mode != Mode::local || model.band || method.hits ||
      lengths.rows < 2 || lengths.columns < fewest_chunks * chunk_stride * lengths.rows)
    return 0;
  const bool is_bounded = method.scoring.temperature > 0 && method.span_cost > 0;
  if (aligner.decoder() == Decoder::accurate && !is_bounded) return 0;
  const double overlap = std::ceil(2 * reach_of(method.scoring, lengths));
  return overlap * chunk_stride * fewest_chunks <= double(lengths.columns) ? std::int64_t(overlap)
                                                                           : 0;
}

class Chunks {
 public:
  Chunks(const Aligner& aligner, const RecordPair& pair, std::int64_t overlap)
      : aligner_(aligner), pair_(pair) {
    const std::int64_t stride = chunk_stride * overlap;
    std::vector<io::Record> overlaps;
    for (std::int64_t first = 0; first + overlap < pair.target->length; first += stride) {
      chunks_.push_back({part(first, stride + overlap), first});
      if (first > 0) overlaps.push_back(part(first, overlap));
    }
    std::vector<RecordPair> parts;
    for (const Chunk& chunk : chunks_) parts.push_back({pair.query, &chunk.record});
    for (const io::Record& record : overlaps) parts.push_back({pair.query, &record});
    const std::vector<Aligned> scored = aligner.run_whole(parts, Detail::score);
    for (std::size_t nth = 0; nth < chunks_.size(); ++nth) chunks_[nth].score = scored[nth].score;
    std::stable_sort(chunks_.begin(), chunks_.end(),
                     [](const Chunk& a, const Chunk& b) { return a.score > b.score; });

    const double t = aligner.method().scoring.temperature;
    if (t == 0) return;
    const auto weight_of = [&](double score) {
      return std::exp((score - chunks_.front().score) / t);
    };
    // What lies within an overlap is in two chunks.
    double total = 0;
    for (std::size_t nth = 0; nth < scored.size(); ++nth)
      total += (nth < chunks_.size() ? 1 : -1) * weight_of(scored[nth].score);
    for (Chunk& chunk : chunks_) chunk.share = weight_of(chunk.score) / total;
  }

  /// Nothing if too many chunks could hold it.
  std::optional<StrandHit> find_path() {
    const bool is_done = aligner_.decoder() == Decoder::best ? find_best() : find_accurate();
    return is_done ? found_ : std::nullopt;
  }

 private:
  struct Chunk {
    io::Record record;
    std::int64_t first;
    double score = 0;
    double share = 1;
  };

  [[nodiscard]] io::Record part(std::int64_t first, std::int64_t length) const {
    io::Record record{pair_.target->name, pair_.target->letters.substr(first, length)};
    record.length = std::int64_t(record.letters.size());
    return record;
  }

  /// Visits the chunks from the heaviest while `could_hold` them. Returns false if that is over
  /// half.
  template <class CouldHold, class Visit>
  [[nodiscard]] bool each_candidate(CouldHold could_hold, Visit visit) const {
    for (std::size_t nth = 0; could_hold(chunks_[nth]); ++nth) {
      if (nth > 0 && could_hold(chunks_[chunks_.size() / 2])) return false;
      visit(chunks_[nth]);
    }
    return true;
  }

  [[nodiscard]] Aligned align(const Chunk& chunk, Detail detail, const Decoding& decoding) const {
    return aligner_.run_whole({{pair_.query, &chunk.record}}, detail, decoding).front();
  }

  /// No path scores more than its chunk does, but for rounding.
  bool find_best() {
    return each_candidate(
        [&](const Chunk& chunk) {
          return !found_ || chunk.score + 1e-4 + 3e-6 * std::abs(chunk.score) >= found_->score;
        },
        [&](const Chunk& chunk) { offer(chunk, {Decoder::best}, 1); });
  }

  /// No posterior is more than its chunk's share, and a path needs one that pays for its span.
  bool find_accurate() {
    double peak = 0;
    const auto find_peak = [&](const Chunk& chunk) {
      const auto posterior = align(chunk, Detail::posterior, {Decoder::accurate}).posterior;
      peak = std::max(peak, chunk.share * *std::max_element(posterior.begin(), posterior.end()));
    };
    if (!each_candidate([&](const Chunk& chunk) { return chunk.share > peak; }, find_peak))
      return false;
    const double cost = aligner_.method().span_cost * detail::span_factor(peak);
    const auto decode = [&](const Chunk& chunk) {
      offer(chunk, {Decoder::accurate, 0, 0, cost / chunk.share, false}, chunk.share);
    };
    return each_candidate([&](const Chunk& chunk) { return chunk.share > 2 * cost; }, decode) &&
           found_ && found_->score > 0;
  }

  /// Among equals the one that ends first wins, from the chunk that has the most of its rivals.
  void offer(const Chunk& chunk, const Decoding& decoding, double score_factor) {
    StrandHit hit = align(chunk, Detail::path, decoding).hits.front();
    hit.score *= score_factor;
    hit.confidence *= chunk.share;
    for (float& posterior : hit.match_posteriors) posterior = float(posterior * chunk.share);
    if (hit.steps > 0) {
      hit.column_begin += chunk.first;
      hit.column_end += chunk.first;
    }
    const auto rank = [](const Hit& of) {
      return std::tuple(-of.score, of.row_end, of.column_end, -of.confidence);
    };
    if (!found_ || rank(hit) < rank(*found_)) found_ = std::move(hit);
  }

  const Aligner& aligner_;
  const RecordPair& pair_;
  /// From the heaviest.
  std::vector<Chunk> chunks_;
  std::optional<StrandHit> found_;
};

}  // namespace

std::vector<Aligned> run_where_hits_are(const Aligner& aligner,
                                        const std::vector<RecordPair>& pairs, Detail detail) {
  if (detail == Detail::score || detail >= Detail::matches) return aligner.run_whole(pairs, detail);
  std::vector<std::optional<StrandHit>> paths(pairs.size());
  std::vector<RecordPair> whole;
  std::vector<RecordPair> chunked;
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    if (const std::int64_t overlap = overlap_for(aligner, pairs[nth].lengths());
        overlap > 0 && !pairs[nth].query->profile)
      paths[nth] = Chunks(aligner, pairs[nth], overlap).find_path();
    (paths[nth] ? chunked : whole).push_back(pairs[nth]);
  }
  auto of_whole = aligner.run_whole(whole, detail);
  auto of_chunked = detail == Detail::path ? std::vector<Aligned>(chunked.size())
                                           : aligner.run_whole(chunked, Detail::score);
  std::vector<Aligned> results;
  auto next_whole = of_whole.begin();
  auto next_chunked = of_chunked.begin();
  for (auto& path : paths) {
    results.push_back(std::move(path ? *next_chunked++ : *next_whole++));
    if (path) results.back().hits = {std::move(*path)};
  }
  return results;
}

}  // namespace softsw::align
