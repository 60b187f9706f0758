#include "app/search/driver.hpp"

#include "app/align/report.hpp"
#include "app/call/session.hpp"
#include "app/io/output_files.hpp"
#include "app/search/checkpoint.hpp"
#include "app/search/setup.hpp"
#include "app/search/target_scan.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <chrono>
#include <sstream>
#include <tuple>
#include <utility>

namespace softsw {
namespace search_detail {
namespace {

// What a block of queries may hold.
constexpr std::int64_t most_queries = 1024;
constexpr std::int64_t most_hits = 1 << 18;
constexpr std::int64_t most_query_bytes = 64 << 20;
/// A GPU counts as this many.
constexpr int most_threads = 128;

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::vector<std::string> input_paths(const Search& request) {
  std::vector<std::string> paths{request.scoring.matrix.value_or("")};
  for (const Database& each : {request.queries, request.targets}) {
    paths.insert(paths.end(), {each.path, each.lengths.value_or(""), each.names.value_or("")});
  }
  return paths;
}

/// Empty for a temporary folder.
std::string checkpoint_path(const Search& request) {
  if (!request.checkpoint.empty() || io::OutputFiles::is_standard_output(request.output))
    return request.checkpoint;
  if (request.output.rfind("/dev/", 0) == 0 && request.output.rfind("/dev/shm/", 0) != 0) {
    refuse(request.output, " is not a file, so the checkpoint needs a place of its own");
  }
  return request.output + ".checkpoint";
}

bool is_same(const Database& a, const Database& b) {
  return std::tie(a.path, a.lengths, a.names) == std::tie(b.path, b.lengths, b.names);
}

/// Every rank takes the same steps with the same state, except that only rank 0 has the rows.
class Driver {
 public:
  Driver(const Search& request, const Ranks& ranks) : request_(request), ranks_(ranks) {
    ranks.together([&] {
      check_request(request);
      own_.threads = jobs::backend_threads(request.backend);
    });
    ranks.on_first([&] {
      output_.emplace(std::vector{request.output}, input_paths(request));
      checkpoint_.emplace(checkpoint_path(request));
    });
    queries_.emplace(request.queries, ranks);
    if (ranks.any(!is_same(request.queries, request.targets))) {
      targets_.emplace(request.targets, ranks);
    } else {
      targets_.emplace(*queries_);
    }
    ranks.together([&] { aligner_ = aligner_for(request, *queries_, *targets_); });
    ranks.together([&] {
      if (const auto most = evalue_of(request))
        evalues_.emplace(*aligner_, queries_->census(), targets_->census(), *most);
    });
    resume();
  }

  SearchSummary run() {
    const Context context{request_,
                          ranks_,
                          *targets_,
                          *aligner_,
                          evalues_ ? &*evalues_ : nullptr,
                          std::min(ranks_.minimum(own_.threads), most_threads)};
    std::optional<Collection::Reader> reader;
    ranks_.together([&] {
      reader.emplace(*queries_, false);
      for (std::int64_t query = 0; query < state_.queries_done; ++query)
        positions_done_ += reader->next().length;
    });
    bool goes_on = true;
    while (goes_on && state_.queries_done < queries_->census().records) {
      std::vector<io::Record> block;
      ranks_.together([&] { block = read_block(*reader); });
      goes_on = (state_.is_aligning || run_scan(context, block)) && run_scan(context, block);
    }
    if (goes_on) ranks_.on_first([&] { write_output(); });
    return {goes_on, state_.rows_done, seconds_since(start_), ranks_.from_all(own_),
            ranks_.any(touches_band_)};
  }

 private:
  void resume() {
    Identity identity;
    std::string text;
    bool is_stored = false;
    ranks_.together([&] {
      identity = identity_of(request_, aligner_->method().scoring, *queries_, *targets_);
      if (ranks_.rank() != 0) return;
      const auto stored = checkpoint_->load(identity);
      is_stored = stored.has_value();
      text = to_text(stored.value_or(State{identity}));
    });
    ranks_.broadcast(text, 0);
    is_stored = ranks_.any(is_stored);
    // Ranks that cut their rounds differently would miss pairs.
    const std::vector<double> round_cells = ranks_.from_all(request_.round_cells);
    ranks_.together([&] {
      state_ = parse_state(text);
      const std::string changed =
          round_cells[0] != request_.round_cells ? "rounds" : difference(identity, state_.identity);
      if (!changed.empty()) refuse("it differs from rank 0 in its ", changed);
      check_fits(state_);
    });
    ranks_.together([&] {
      const align::Scoring& scoring = aligner_->method().scoring;
      if (request_.on_start)
        request_.on_start({scoring.flags, scoring.warnings, is_stored, aligner_->notes()});
    });
  }

  void check_fits(const State& state) const {
    const std::int64_t targets = targets_->census().records;
    const auto is_beyond = [targets](const Hit& hit) { return hit.target >= targets; };
    if (state.block_queries > queries_->census().records - state.queries_done ||
        state.targets_done > targets ||
        std::any_of(state.hits.begin(), state.hits.end(), is_beyond)) {
      refuse("the checkpoint ", checkpoint_path(request_),
             " names records that the files do not have");
    }
  }

  std::vector<io::Record> read_block(Collection::Reader& reader) {
    const std::int64_t hits_each = std::min(request_.top, targets_->census().records);
    const bool is_new = state_.block_queries == 0;
    const std::int64_t count =
        is_new ? std::min(std::clamp<std::int64_t>(most_hits / hits_each, 1, most_queries),
                          queries_->census().records - state_.queries_done)
               : state_.block_queries;
    std::vector<io::Record> block;
    block_positions_ = 0;
    for (std::int64_t bytes = 0;
         std::int64_t(block.size()) < count && !(is_new && bytes > most_query_bytes);) {
      reader.load(block.emplace_back(reader.next()));
      bytes += block.back().bytes();
      block_positions_ += block.back().length;
    }
    state_.block_queries = std::int64_t(block.size());
    return block;
  }

  /// Returns false if the search is to stop.
  bool run_scan(const Context& context, const std::vector<io::Record>& block) {
    std::optional<TargetScan> scan;
    ranks_.together([&] { scan.emplace(context, block, state_); });
    for (bool is_done = false; !is_done;) {
      scan->look_ahead();
      if (!cells_before_) cells_before_ = cells_done(*scan);
      bool stops = false;
      run_round(*scan);
      ranks_.together([&] {
        report(*scan);
        stops = request_.should_stop && request_.should_stop();
      });
      is_done = scan->is_done();
      stops = ranks_.any(stops);
      const bool saves =
          stops || ranks_.any(seconds_since(last_save_) >= request_.checkpoint_every);
      if (is_done || saves) scan->merge();
      if (is_done && state_.is_aligning) count_rows();
      if (is_done) ranks_.together([&] { end_scan(); });
      touches_band_ |= scan->touches_band();
      if (saves || (is_done && !state_.is_aligning)) save();
      if (stops) return false;
    }
    return true;
  }

  void run_round(TargetScan& scan) {
    Effort effort;
    ranks_.together([&] {
      const auto start = Clock::now();
      effort = scan.run_round(speeds_);
      effort.seconds = seconds_since(start);
    });
    own_.cells += effort.cells;
    update_speeds(speeds_, ranks_.from_all(effort));
  }

  void count_rows() {
    // Each rank's summary has the count.
    std::int64_t rows = 0;
    for (const std::string& text : state_.rows)
      rows += text.empty() ? 0 : 1 + std::count(text.begin(), text.end(), row_separator);
    state_.rows_done += ranks_.from_all(rows).front();
  }

  void end_scan() {
    state_.targets_done = 0;
    state_.rows.resize(state_.hits.size());
    state_.is_aligning = !state_.is_aligning;
    if (state_.is_aligning) return;
    if (ranks_.rank() == 0) checkpoint_->append_rows(state_);
    state_.queries_done += std::exchange(state_.block_queries, 0);
    state_.hits.clear();
    state_.rows.clear();
    positions_done_ += block_positions_;
  }

  void save() {
    ranks_.on_first([&] { checkpoint_->save(state_); });
    last_save_ = Clock::now();
  }

  [[nodiscard]] double cells_done(const TargetScan& scan) const {
    const auto all = double(targets_->census().positions);
    return double(positions_done_) * all +
           double(block_positions_) * (state_.is_aligning ? all : double(scan.positions_done()));
  }

  void report(const TargetScan& scan) const {
    if (!request_.on_progress) return;
    const double done = cells_done(scan);
    request_.on_progress(
        {done, double(queries_->census().positions) * double(targets_->census().positions),
         done - *cells_before_, seconds_since(start_), state_.is_aligning});
  }

  void write_output() {
    std::ostringstream header;
    align::print_header(header, request_.columns, aligner_->method());
    output_->write(request_.output, header.str());
    checkpoint_->read_rows(state_,
                           [&](std::string_view part) { output_->write(request_.output, part); });
    output_->commit();
    checkpoint_->forget();
  }

  const Search& request_;
  const Ranks& ranks_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_save_ = start_;
  // On rank 0 alone.
  std::optional<io::OutputFiles> output_;
  std::optional<Checkpoint> checkpoint_;

  std::optional<Collection> queries_;
  std::optional<Collection> targets_;
  std::optional<align::Aligner> aligner_;
  std::optional<Evalues> evalues_;
  State state_;
  RankSummary own_;
  bool touches_band_ = false;
  std::vector<double> speeds_ = std::vector<double>(ranks_.size(), 1);
  /// Of the queries in finished blocks, and in the present one.
  std::int64_t positions_done_ = 0;
  std::int64_t block_positions_ = 0;
  /// That earlier runs had done.
  std::optional<double> cells_before_;
};

}  // namespace

SearchSummary run(const Search& request, const Ranks& ranks) {
  return Driver(request, ranks).run();
}

}  // namespace search_detail

SearchSummary search(const Search& request) {
  return search_detail::run(request, search_detail::Ranks());
}

}  // namespace softsw
