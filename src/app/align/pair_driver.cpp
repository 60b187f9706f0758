#include "app/align/pair_driver.hpp"

#include "app/align/report.hpp"
#include "app/call/session.hpp"
#include "app/io/match_file.hpp"
#include "app/io/npy_header.hpp"

#include <algorithm>
#include <utility>

namespace softsw::align {
namespace {

// What is read ahead, so that pairs of like sizes can be batched.
constexpr std::int64_t window_pairs = 4096;
constexpr std::int64_t window_bytes = 32 << 20;
// For each thread. A caller can stop only between windows.
constexpr double window_scored_cells = 4e9;
constexpr double window_aligned_cells = 2.5e8;
constexpr std::int64_t most_lanes = 16;

Detail detail_of(const AlignRequest& request) {
  if (request.posterior || !request.plots.empty()) return Detail::posterior;
  if (request.matches) return Detail::matches;
  return request.columns == HitColumns::score ? Detail::score : Detail::alignment;
}

Method method_of(const AlignRequest& request, const io::RecordSet& queries,
                 const io::RecordSet& targets) {
  Method method{queries.sequences && targets.sequences
                    ? choose_scoring(request.scoring, request.options.model.mode,
                                     *queries.sequences, *targets.sequences)
                    : choose_embedding_scoring(request.scoring, true),
                request.options,
                request.backend,
                request.decoder,
                request.span_cost,
                request.strand,
                request.hits};
  if (request.matches) method.least_probability = request.least_probability;
  return method;
}

std::vector<std::string> outputs_of(const AlignRequest& request) {
  std::vector<std::string> paths = request.plots;
  if (request.posterior) paths.push_back(*request.posterior);
  if (request.matches) paths.push_back(*request.matches);
  return io::not_standard_output(paths);
}

std::string path_of(const io::RecordSet& records) {
  return records.name() == io::InputFile::standard_input ? "-" : records.name();
}

}  // namespace

PairDriver::PairDriver(AlignRequest request, io::RecordSet queries, io::RecordSet targets)
    : request_(std::move(request)),
      queries_(std::move(queries)),
      targets_(std::move(targets)),
      detail_(detail_of(request_)),
      aligner_(method_of(request_, queries_, targets_), queries_.features()),
      files_(outputs_of(request_),
             {path_of(queries_), path_of(targets_), request_.scoring.matrix.value_or("")}),
      stream_(queries_, targets_, request_.is_paired),
      pairs_(PairStream::count(queries_, targets_, request_.is_paired)) {
  if (queries_.features() != targets_.features()) {
    refuse(queries_.name(), " has ", queries_.features(), " features, and ", targets_.name(),
           " has ", targets_.features());
  }
  aligner_.check(largest_pairs(), detail_);
  if (request_.posterior) begin_posteriors(*request_.posterior);
  if (request_.matches) files_.write(*request_.matches, io::match_header);
}

bool PairDriver::is_full(std::int64_t pairs, std::int64_t bytes, double cells_left) const {
  const bool has_no_room = bytes >= window_bytes || pairs >= window_pairs;
  if (detail_ != Detail::score || request_.is_paired || !aligner_.has_strips())
    return has_no_room || cells_left <= 0;
  // Strips are quickest with a grid: part of one query's targets, or whole queries that fill the
  // lanes.
  const std::int64_t targets = targets_.census().records;
  const bool ends_query = pairs > 0 && (done_ + pairs) % targets == 0;
  if (ends_query && done_ % targets != 0) return true;
  if (!ends_query && pairs > targets && bytes < 2 * window_bytes) return false;
  return has_no_room ||
         (cells_left <= 0 && pairs >= most_lanes * (targets < most_lanes ? targets : 1));
}

void PairDriver::run_some(const Deliver& deliver) {
  std::vector<std::pair<PairStream::Held, PairStream::Held>> held;
  std::vector<RecordPair> pairs;
  const int threads = jobs::backend_threads(request_.backend);
  double cells_left =
      threads * (detail_ == Detail::score ? window_scored_cells : window_aligned_cells);
  std::int64_t bytes = 0;
  while (!is_full(std::int64_t(pairs.size()), bytes, cells_left)) {
    const auto pair = stream_.next();
    if (!pair) break;
    const auto& [query, target] = held.emplace_back(*pair);
    if (pairs.empty() || pairs.back().query != query.get()) bytes += query->bytes();
    if (!stream_.keeps_targets()) bytes += target->bytes();
    pairs.push_back({query.get(), target.get()});
    cells_left -= double(query->length) * double(target->length);
    if (detail_ == Detail::posterior)
      bytes += query->length * target->length * std::int64_t{sizeof(float)};
    if (request_.matches)
      bytes += query->length * room_for_matches(request_.least_probability, target->length) * 8;
  }
  const auto results = aligner_.run(pairs, detail_);
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const RecordPair& pair = pairs[nth];
    if (request_.matches)
      io::write_matches<float>(files_, *request_.matches, results[nth].matches, done_);
    deliver(done_++, pair, results[nth]);
    if (results[nth].touches_band() && ++along_band_ == 1)
      first_along_band_ = pair.query->name + " against " + pair.target->name;
    if (request_.posterior)
      save_posterior(*request_.posterior, pair.lengths(), results[nth].posterior);
  }
}

std::vector<std::string> PairDriver::finish() {
  files_.commit();
  if (along_band_ == 0) return {};
  return {band_warning(along_band_ == 1 ? "the path of " + first_along_band_
                                        : joined("in ", along_band_, " pairs, from ",
                                                 first_along_band_, " on, a path"))};
}

LargestPairs PairDriver::largest_pairs() const {
  if (!request_.is_paired) return LargestPairs::of(queries_.census(), targets_.census());
  LargestPairs largest;
  PairStream stream(queries_, targets_, true);
  while (const auto pair = stream.next()) largest.add({pair->first->length, pair->second->length});
  return largest;
}

void PairDriver::begin_posteriors(const std::string& path) {
  const std::int64_t rows = queries_.census().longest();
  const std::int64_t columns = targets_.census().longest();
  io::OutputFiles::check_room(path,
                              double(pairs_) * double(rows) * double(columns) * sizeof(float));
  files_.write(path, io::npy_preamble(sizeof(float), {pairs_, rows, columns}));
}

void PairDriver::save_posterior(const std::string& path, const PairLengths& lengths,
                                const std::vector<float>& posterior) {
  std::vector<float> padded;
  for (std::int64_t row = 0; row < queries_.census().longest(); ++row) {
    padded.assign(targets_.census().longest(), 0);
    if (row < lengths.rows)
      std::copy_n(posterior.begin() + row * lengths.columns, lengths.columns, padded.begin());
    files_.write_values(path, padded);
  }
}

}  // namespace softsw::align
