#include "app/search/driver.hpp"

#include "app/align/lookups.hpp"
#include "app/align/protein_table.hpp"
#include "app/align/report.hpp"
#include "app/call/session.hpp"
#include "app/io/output_files.hpp"
#include "app/search/checkpoint.hpp"
#include "app/search/embedding_evalues.hpp"
#include "app/search/family.hpp"
#include "app/search/hmmer_text.hpp"
#include "app/search/iterating.hpp"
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
/// Each profile is a call of its own, which needs many targets in a round.
constexpr std::int64_t most_profiles = 64;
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

std::vector<std::string> output_paths(const Search& request) {
  if (!request.save_profile) return {request.output};
  return {request.output, io::not_standard_output({*request.save_profile}).front()};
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
      output_.emplace(output_paths(request), input_paths(request));
      checkpoint_.emplace(checkpoint_path(request));
      stored = checkpoint_->load();
    });
    queries_.emplace(
        request_.queries, opened.queries, ranks, request.backend,
        request.is_profile ? Collection::Profiles::always : Collection::Profiles::by_format);
    if (ranks.any(opened.targets.proteins || queries_->has_profiles() ||
                  !is_same(request.queries, request.targets))) {
      targets_.emplace(request_.targets, opened.targets, ranks, request.backend);
    } else {
      targets_.emplace(*queries_);
    }
    ranks.broadcast(stored, 0);
    start(stored);
    context_.emplace(Context{request_, ranks_, *queries_, *targets_, *aligner_, judge(),
                             evalues_ ? &*evalues_ : nullptr,
                             std::min(ranks_.minimum(own_.threads), most_threads)});
    ranks_.together([&] {
      if (request_.iterations > 1) gatherer_.emplace(*context_, *chance_, lengths());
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
                         hits(),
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
      const std::int64_t records = request_.database_size.value_or(targets_->census().records);
      if (request_.evalue && targets_->proteins() != nullptr) {
        of_embeddings_.emplace(*aligner_, *targets_->proteins(), *request_.evalue, records);
      } else if (request_.evalue) {
        chance_.emplace(aligner_->method(), lengths());
        evalues_.emplace(*aligner_, *chance_, lengths(), *request_.evalue, records);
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

  [[nodiscard]] const Judge* judge() const {
    if (of_embeddings_) return &*of_embeddings_;
    return evalues_ ? &*evalues_ : nullptr;
  }

  [[nodiscard]] LengthSets lengths() const {
    return {queries_->census().lengths, targets_->census().lengths,
            uses_profiles(request_, *queries_)};
  }

  /// Collective. A3M has two lines for each hit, and for each query.
  [[nodiscard]] std::int64_t hits() const {
    const std::int64_t rows = ranks_.from_all(state_.rows_done).front();
    return request_.columns == HitColumns::a3m ? rows / 2 - state_.queries_done : rows;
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
        (state.block_queries > 0 && state.scan < Scan::whole && !request_.top) ||
        state.iterations_done + (state.block_queries > 0 && state.scan == Scan::gather ? 1 : 0) >=
            request_.iterations ||
        std::any_of(state.hits.begin(), state.hits.end(), is_beyond)) {
      refuse("the checkpoint ", checkpoint_path(request_),
             " names records that the files do not have");
    }
  }

  [[nodiscard]] bool may_cut() const {
    return request_.top && *request_.top < targets_->census().records;
  }
  [[nodiscard]] Scan scan_for_rows() const { return may_cut() ? Scan::select : Scan::whole; }

  std::vector<io::Record> read_block(Collection::Reader& reader) {
    const bool is_new = state_.block_queries == 0;
    if (is_new) state_.scan = request_.iterations > 1 ? Scan::gather : scan_for_rows();
    const std::int64_t hits_each = may_cut() ? *request_.top : 1;
    const std::int64_t most = uses_profiles(request_, *queries_) ? most_profiles : most_queries;
    const std::int64_t count =
        is_new ? std::min(std::clamp<std::int64_t>(most_hits / hits_each, 1, most),
                          queries_->census().records - state_.queries_done)
               : state_.block_queries;
    std::vector<io::Record> block;
    block_positions_ = 0;
    for (std::int64_t bytes = 0;
         std::int64_t(block.size()) < count && !(is_new && bytes > most_query_bytes);) {
      reader.load(block.emplace_back(reader.next()));
      if (const auto* codebooks = targets_->codebooks())
        block.back().lookups = align::lookups_of(block.back(), *codebooks);
      bytes += block.back().bytes();
      block_positions_ += block.back().length;
    }
    state_.block_queries = std::int64_t(block.size());
    return block;
  }

  /// Returns false if the search is to stop.
  bool advance() {
    if (block_.empty()) ranks_.together([&] { block_ = read_block(*reader_); });
    if (!scan_) begin_scan();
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

  std::vector<io::Record>& present_queries() {
    return grown_.queries.empty() ? block_ : grown_.queries;
  }

  void begin_scan() {
    grown_ = grown(block_, state_, checkpoint_ ? &*checkpoint_ : nullptr, *context_);
    auto& rests = grown_.rests;
    if (state_.scan == Scan::gather && std::find(rests.begin(), rests.end(), false) == rests.end())
      state_.scan = scan_for_rows();
    const bool gathers = state_.scan == Scan::gather;
    if (!gathers) rests.assign(rests.size(), false);
    ranks_.together([&] {
      scan_.emplace(gathers ? gatherer_->context : *context_, present_queries(), rests, state_);
    });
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
      ranks_.collect(scan.take_found(), [&](const std::string& lines) {
        state_.scan == Scan::gather ? checkpoint_->add_members(state_, lines)
                                    : checkpoint_->add_found(state_, lines);
      });
    }
    update_speeds(speeds_, ranks_.from_all(effort));
  }

  void end_scan() {
    if (state_.scan == Scan::gather) {
      state_.targets_done = 0;
      if (++state_.iterations_done + 1 == request_.iterations) state_.scan = scan_for_rows();
      return;
    }
    if (state_.scan == Scan::select) {
      state_.cut_queries += cut_to(*request_.top, state_.hits);
      state_.targets_done = 0;
      state_.scan = Scan::align;
      return;
    }
    if (ranks_.rank() == 0) finish_block();
    state_.queries_done += state_.block_queries;
    state_.forget_block();
    block_.clear();
    positions_done_ += block_positions_;
  }

  void finish_block() {
    for (std::int64_t nth = 0; nth < state_.block_queries; ++nth) {
      io::Record& query = present_queries()[nth];
      if (queries_->proteins() != nullptr) query = queries_->proteins()->lettered(query);
      if (request_.columns == HitColumns::a3m)
        checkpoint_->add_found(state_, found_line({nth, 0, HUGE_VAL}, joined('>', query.name, '\n',
                                                                             query.letters, '\n')));
      if (!request_.save_profile || query.length == 0) continue;
      if (!query.profile) query.profile = std::make_shared<io::Profile>(profile_of_hits(query, {}));
      checkpoint_->add_profiles(state_, hmmer_text(query));
    }
    checkpoint_->finish_block(state_, request_.columns);
  }

  /// As if every query had all its iterations.
  [[nodiscard]] double cells_done(const TargetScan& scan) const {
    const auto all = double(targets_->census().positions);
    const std::int64_t scans =
        state_.scan == Scan::gather ? state_.iterations_done : request_.iterations - 1;
    return double(positions_done_ * request_.iterations + block_positions_ * scans) * all +
           double(block_positions_) *
               (state_.scan == Scan::align ? all : double(scan.positions_done()));
  }

  void report(const TargetScan& scan) const {
    if (!request_.on_progress) return;
    const double done = cells_done(scan);
    request_.on_progress({done,
                          double(queries_->census().positions * request_.iterations) *
                              double(targets_->census().positions),
                          done - *cells_before_, seconds_since(start_),
                          state_.scan == Scan::align});
  }

  void write_output() {
    std::ostringstream header;
    align::print_header(header, request_.columns, aligner_->method());
    write(header.str());
    checkpoint_->read_rows(state_, [&](std::string_view part) { write(part); });
    checkpoint_->read_profiles(
        state_, [&](std::string_view part) { output_->write(*request_.save_profile, part); });
    output_->commit();
    checkpoint_->forget();
  }

  void write(std::string_view part) {
    std::string lettered;
    if (queries_->proteins() != nullptr && request_.columns < HitColumns::paf) {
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
  std::optional<ChanceScores> chance_;
  std::optional<Evalues> evalues_;
  std::optional<EmbeddingEvalues> of_embeddings_;
  State state_;
  std::optional<Context> context_;
  std::optional<Gatherer> gatherer_;
  std::optional<Collection::Reader> reader_;
  /// The queries under way. It is empty between blocks.
  std::vector<io::Record> block_;
  Grown grown_;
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
