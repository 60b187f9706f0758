#include "app/search/driver.hpp"

#include "app/align/protein_table.hpp"
#include "app/align/report.hpp"
#include "app/call/session.hpp"
#include "app/io/output_files.hpp"
#include "app/search/checkpoint.hpp"
#include "app/search/resumption.hpp"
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
    for (const std::string& path : io::EmbeddedProteins::files_of(each.path)) paths.push_back(path);
  }
  return paths;
}

/// Empty for none.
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
class Driver final : public Rounds {
 public:
  Driver(Search request, const Ranks& ranks, Opened opened, std::string* table)
      : ranks_(ranks), table_(table) {
    ranks.together([&] {
      open_proteins(request, opened);
      request_ = settled(request, opened);
      own_.threads = jobs::backend_threads(request.backend);
    });
    std::string stored;
    ranks.on_first([&] {
      output_.emplace(std::vector{request.output}, input_paths(request));
      checkpoint_.emplace(checkpoint_path(request));
      stored = checkpoint_->load();
    });
    queries_.emplace(request_.queries, opened.queries, ranks, request.backend);
    if (ranks.any(opened.targets.proteins || !is_same(request.queries, request.targets))) {
      targets_.emplace(request_.targets, opened.targets, ranks, request.backend);
    } else {
      targets_.emplace(*queries_);
    }
    ranks.broadcast(stored, 0);
    start(stored);
    context_.emplace(Context{request_, ranks_, *targets_, *aligner_,
                             evalues_ ? &*evalues_ : nullptr,
                             std::min(ranks_.minimum(own_.threads), most_threads)});
    ranks_.together([&] {
      reader_.emplace(*queries_, false);
      for (std::int64_t query = 0; query < state_.queries_done; ++query)
        positions_done_ += reader_->next().length;
    });
  }

  std::optional<SearchSummary> run_next() override {
    const auto has_work = [&] { return state_.queries_done < queries_->census().records; };
    const bool stops = has_work() && !advance();
    if (!stops && has_work()) return {};
    if (!stops) ranks_.on_first([&] { write_output(); });
    return SearchSummary{!stops,
                         ranks_.from_all(state_.rows_done).front(),
                         seconds_since(start_),
                         ranks_.from_all(own_),
                         ranks_.any(touches_band_),
                         state_.cut_queries};
  }

  void save() override {
    if (scan_ && state_.scan == Scan::select) scan_->merge_hits();
    ranks_.on_first([&] { checkpoint_->save(state_); });
    last_save_ = Clock::now();
  }

 private:
  /// `stored` is the checkpoint's state, if it has one.
  void start(const std::string& stored) {
    std::optional<Resumption> resumption;
    const auto about_checkpoint = [&](const auto& work) {
      try {
        if (!stored.empty()) work();
      } catch (const Error& error) {
        refuse_checkpoint(checkpoint_path(request_), error.what());
      }
    };
    ranks_.together([&] {
      about_checkpoint([&] { resumption.emplace(parse_state(stored), request_); });
      aligner_ = aligner_for(request_, *queries_, *targets_,
                             resumption ? resumption->usual_strand() : Strand::both);
      if (resumption) request_.columns = resumption->columns();
      if (resumption && queries_->proteins() != nullptr) {
        if (const auto top = resumption->keep_self_hits(request_)) self_hits_.emplace(*top);
      }
      state_.identity = identity_of(request_, aligner_->method(), *queries_, *targets_);
    });
    check_ranks_agree();
    ranks_.together([&] {
      about_checkpoint([&] { state_ = resumption->state_for(state_.identity); });
      check_fits(state_);
      if (request_.evalue) {
        evalues_.emplace(
            *aligner_, LengthSets{queries_->census().lengths, targets_->census().lengths},
            *request_.evalue, request_.database_size.value_or(targets_->census().records));
      }
      std::vector<std::string> notes =
          resumption ? resumption->notes() : std::vector<std::string>();
      if (!aligner_->notes().empty())
        notes.emplace_back("the search goes on with one strand of each query, as it was begun");
      const align::Scoring& scoring = aligner_->method().scoring;
      if (request_.on_start)
        request_.on_start({scoring.flags, scoring.warnings, resumption.has_value(), notes});
    });
  }

  void check_ranks_agree() const {
    std::string first = to_text(state_);
    ranks_.broadcast(first, 0);
    // Ranks that cut their rounds differently would miss pairs.
    const std::vector<double> round_cells = ranks_.from_all(request_.round_cells);
    ranks_.together([&] {
      const std::string changed = round_cells[0] != request_.round_cells
                                      ? "rounds"
                                      : difference(state_.identity, parse_state(first).identity);
      if (!changed.empty()) refuse("it differs from rank 0 in its ", changed);
    });
  }

  void check_fits(const State& state) const {
    const std::int64_t targets = targets_->census().records;
    const auto is_beyond = [targets](const RankedPair& hit) { return hit.target >= targets; };
    if (state.block_queries > queries_->census().records - state.queries_done ||
        state.targets_done > targets ||
        (state.block_queries > 0 && state.scan != Scan::whole && !request_.top) ||
        std::any_of(state.hits.begin(), state.hits.end(), is_beyond)) {
      refuse("the checkpoint ", checkpoint_path(request_),
             " names records that the files do not have");
    }
  }

  std::vector<io::Record> read_block(Collection::Reader& reader) {
    const bool is_new = state_.block_queries == 0;
    const bool may_cut = request_.top && *request_.top < targets_->census().records;
    if (is_new) state_.scan = may_cut ? Scan::select : Scan::whole;
    const std::int64_t hits_each = may_cut ? *request_.top : 1;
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
  bool advance() {
    if (block_.empty()) ranks_.together([&] { block_ = read_block(*reader_); });
    if (!scan_) ranks_.together([&] { scan_.emplace(*context_, block_, state_); });
    scan_->look_ahead();
    if (!cells_before_) cells_before_ = cells_done(*scan_);
    bool stops = false;
    run_round(*scan_);
    ranks_.together([&] {
      report(*scan_);
      stops = request_.should_stop && request_.should_stop();
    });
    stops = ranks_.any(stops);
    const bool saves = stops || ranks_.any(seconds_since(last_save_) >= request_.checkpoint_every);
    touches_band_ |= scan_->touches_band();
    if (scan_->is_done()) {
      if (state_.scan == Scan::select) scan_->merge_hits();
      scan_.reset();
      ranks_.together([&] { end_scan(); });
    }
    if (saves || block_.empty()) save();
    return !stops;
  }

  void run_round(TargetScan& scan) {
    Effort effort;
    ranks_.together([&] {
      const auto start = Clock::now();
      effort = scan.run_round(speeds_);
      effort.seconds = seconds_since(start);
    });
    own_.cells += effort.cells;
    if (state_.scan != Scan::select) {
      ranks_.collect(scan.take_found(),
                     [&](const std::string& lines) { checkpoint_->add_found(state_, lines); });
    }
    update_speeds(speeds_, ranks_.from_all(effort));
  }

  void end_scan() {
    if (state_.scan == Scan::select) {
      state_.cut_queries += cut_to(*request_.top, state_.hits);
      state_.targets_done = 0;
      state_.scan = Scan::align;
      return;
    }
    if (ranks_.rank() == 0) checkpoint_->finish_block(state_, request_.columns);
    state_.queries_done += state_.block_queries;
    state_.forget_block();
    block_.clear();
    positions_done_ += block_positions_;
  }

  [[nodiscard]] double cells_done(const TargetScan& scan) const {
    const auto all = double(targets_->census().positions);
    return double(positions_done_) * all +
           double(block_positions_) *
               (state_.scan == Scan::align ? all : double(scan.positions_done()));
  }

  void report(const TargetScan& scan) const {
    if (!request_.on_progress) return;
    const double done = cells_done(scan);
    request_.on_progress(
        {done, double(queries_->census().positions) * double(targets_->census().positions),
         done - *cells_before_, seconds_since(start_), state_.scan == Scan::align});
  }

  void write_output() {
    std::ostringstream header;
    align::print_header(header, request_.columns, aligner_->method());
    write(header.str());
    checkpoint_->read_rows(state_, [&](std::string_view part) { write(part); });
    output_->commit();
    checkpoint_->forget();
  }

  void write(std::string_view part) {
    std::string lettered;
    if (queries_->proteins() != nullptr) {
      for (const char each : part) {
        if (each != '\n') {
          line_ += each;
        } else if (const std::string line = std::exchange(line_, {});
                   !self_hits_ || self_hits_->keeps(line)) {
          lettered +=
              align::with_letters(line, *queries_->proteins(), *targets_->proteins()) + each;
        }
      }
      part = lettered;
    }
    table_ != nullptr ? void(table_->append(part)) : output_->write(request_.output, part);
  }

  Search request_;
  const Ranks& ranks_;
  std::string* table_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_save_ = start_;
  // On rank 0 alone.
  std::optional<io::OutputFiles> output_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<SelfHitFilter> self_hits_;
  /// The start of a row that the last part of the output cut in two.
  std::string line_;

  std::optional<Collection> queries_;
  std::optional<Collection> targets_;
  std::optional<align::Aligner> aligner_;
  std::optional<Evalues> evalues_;
  State state_;
  std::optional<Context> context_;
  std::optional<Collection::Reader> reader_;
  /// The queries under way. It is empty between blocks.
  std::vector<io::Record> block_;
  std::optional<TargetScan> scan_;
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

std::unique_ptr<Rounds> begin(const Search& request, const Ranks& ranks, Opened opened,
                              std::string* table) {
  return std::make_unique<Driver>(request, ranks, std::move(opened), table);
}

SearchSummary run(const Search& request, const Ranks& ranks) {
  for (const auto rounds = begin(request, ranks);;) {
    if (const auto summary = rounds->run_next()) return *summary;
  }
}

}  // namespace search_detail

SearchSummary search(const Search& request) {
  return search_detail::run(request, search_detail::Ranks());
}

}  // namespace softsw
