#include "app/search/screening.hpp"

#include "app/align/strands.hpp"
#include "app/call/session.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace softsw::search_detail {
namespace {

constexpr std::int64_t most_block_pairs = 1 << 21;
/// The host scores a candidate again if it has no more.
constexpr double most_host_cells = 1 << 24;
/// In nats. The two precisions differ by under 1e-4, even where a float drifts.
constexpr double ample_error = 0.05;

int strands_of(const align::Method& method) { return method.strand == Strand::both ? 2 : 1; }

/// A record has only these letters. In their order, a code needs no look-up.
constexpr std::string_view coded_letters = detail::protein_letters;

void encode(std::string_view letters, std::uint8_t* codes) {
  static_assert(coded_letters.substr(25) == "Z*");
  std::transform(letters.begin(), letters.end(), codes,
                 [](char letter) { return std::min<std::uint8_t>(letter - 'A', 26); });
}

jobs::Screen::Scoring screen_scoring(const align::Method& method) {
  const align::Scoring& scoring = method.scoring;
  std::vector<float> table;
  for (const char query : coded_letters) {
    for (const char target : coded_letters) {
      const int row = scoring.table->code(query);
      const int column = scoring.table->code(target);
      table.push_back(row < 0 || column < 0 ? NAN : float(scoring.table->score(row, column)));
    }
  }
  return {int(coded_letters.size()), table,
          scoring.gap_open,          scoring.gap_extend,
          scoring.temperature,       method.options.model};
}

/// A query's strands lie side by side.
jobs::CodedSequences coded_queries(const std::vector<Screening::Query>& queries,
                                   const align::Method& method) {
  jobs::CodedSequences coded;
  const auto add = [&](const io::Record& record) {
    coded.codes.resize(coded.codes.size() + record.length);
    encode(record.letters, coded.codes.data() + coded.offsets.back());
    coded.offsets.push_back(std::int64_t(coded.codes.size()));
  };
  const Strand strand = method.strand.value_or(Strand::forward);
  for (const Screening::Query& query : queries) {
    if (strand != Strand::reverse) add(*query.record);
    if (strand != Strand::forward) add(align::reverse_complement(*query.record));
  }
  return coded;
}

align::Method on_host(align::Method method) {
  method.backend = jobs::host_backend_for(method.backend);
  return method;
}

align::Method in_fast_precision(align::Method method) {
  method.options.precision = Precision::fast;
  return method;
}

}  // namespace

bool Screening::serves(const Context& context) {
  const auto records = double(context.targets.census().records);
  const Search& request = context.request;
  const double hits =
      request.evalue ? *request.evalue * records / double(request.database_size.value_or(records))
                     : double(request.top.value_or(records));
  return context.aligner.has_strips() && 4 * hits < records;
}

Screening::Screening(const Context& context, std::vector<Query> queries, const Ranking& ranking)
    : context_(context),
      queries_(std::move(queries)),
      ranking_(ranking),
      strands_(strands_of(context.aligner.method())),
      on_host_(on_host(context.aligner.method())),
      fast_(in_fast_precision(context.aligner.method())),
      screen_(jobs::Screen::make(context.aligner.method().backend,
                                 screen_scoring(on_host_.method()),
                                 coded_queries(queries_, on_host_.method()))),
      best_(queries_.size()) {}

int Screening::add(std::int64_t first, std::int64_t end,
                   const std::vector<const Target*>& targets) {
  const std::size_t before = blocks_.size();
  const std::int64_t most = most_block_pairs / ((end - first) * strands_) + 1;
  for (auto next = targets.begin(); next != targets.end();
       next += std::int64_t(blocks_.back().targets.size()))
    blocks_.push_back({first, end, {next, next + std::min(most, targets.end() - next)}});
  push_waiting();
  return int(blocks_.size() - before);
}

void Screening::push_waiting() {
  const Evalues* evalues = context_.evalues;
  const auto lowered = [this](double floor) {
    return float(std::max<double>(floor - margin(floor), std::numeric_limits<float>::lowest()));
  };
  for (; under_way_ < std::min<std::size_t>(blocks_.size(), screen_->depth()); ++under_way_) {
    const Block& own = blocks_[under_way_];
    jobs::Screen::Block block{own.first * strands_, (own.end - own.first) * strands_};
    for (std::int64_t query = own.first; query < own.end; ++query) {
      const double floor = evalues != nullptr ? evalues->query_floor(queries_[query].record->length)
                                              : least_kept(query);
      block.floors.insert(block.floors.end(), strands_, lowered(floor));
    }
    auto& offsets = block.targets.offsets;
    for (const Target* target : own.targets)
      offsets.push_back(offsets.back() + target->record.length);
    block.targets.codes.resize(offsets.back());
    block.floors.resize(block.queries + own.targets.size());
    constexpr std::size_t at_once = 256;
    jobs::each_on_host(
        on_host_.method().backend, (own.targets.size() - 1) / at_once + 1, [&](std::size_t part) {
          for (auto nth = part * at_once; nth < std::min(own.targets.size(), (part + 1) * at_once);
               ++nth) {
            const io::Record& record = own.targets[nth]->record;
            encode(record.letters, block.targets.codes.data() + offsets[nth]);
            if (evalues != nullptr)
              block.floors[block.queries + nth] = float(evalues->target_floor(record.length));
          }
        });
    screen_->push(std::move(block));
  }
}

double Screening::margin(double score) const {
  return ample_error * on_host_.method().scoring.temperature + 1e-6 * std::abs(score);
}

double Screening::least_kept(std::int64_t query) const {
  const double known = ranking_.floor(queries_[query].number);
  return std::int64_t(best_[query].size()) < ranking_.top() ? known
                                                            : std::max(known, best_[query].top());
}

void Screening::note_score(std::int64_t query, double least) {
  if (least <= least_kept(query)) return;
  best_[query].push(least);
  if (std::int64_t(best_[query].size()) > ranking_.top()) best_[query].pop();
}

std::vector<Screening::Pair> Screening::take() {
  const std::vector<jobs::Screen::Candidate> candidates = screen_->pop();
  const Block block = std::move(blocks_.front());
  blocks_.pop_front();
  --under_way_;
  push_waiting();

  // Each with the most that it could score on its better strand.
  std::vector<std::pair<Pair, double>> found;
  for (const auto [row, column, score] : candidates) {
    const Pair pair{block.first + row / strands_, block.targets[column]};
    if (queries_[pair.first].self == pair.second->number) continue;
    if (found.empty() || found.back().first != pair) {
      found.emplace_back(pair, -HUGE_VAL);
      if (context_.evalues == nullptr && !std::isnan(score))
        note_score(pair.first, score - margin(score));
    }
    found.back().second =
        std::max(found.back().second, std::isnan(score) ? HUGE_VAL : score + margin(score));
  }
  std::vector<Pair> pairs;
  for (const auto& [pair, most] : found) {
    const align::RecordPair records{queries_[pair.first].record, &pair.second->record};
    if (context_.evalues != nullptr ? context_.evalues->could_be_wanted(most, records)
                                    : most >= least_kept(pair.first))
      pairs.push_back(pair);
  }
  return pairs;
}

std::vector<const Target*> Screening::passed(const io::Record& profile,
                                             std::vector<const Target*> targets) const {
  std::vector<align::RecordPair> pairs;
  pairs.reserve(targets.size());
  for (const Target* target : targets) pairs.push_back({&profile, &target->record});
  const std::vector<align::Aligned> scored = fast_.run_whole(pairs, align::Detail::score);
  std::size_t kept = 0;
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const double score = scored[nth].score;
    if (score > -HUGE_VAL && context_.evalues->could_be_wanted(score + margin(score), pairs[nth]))
      targets[kept++] = targets[nth];
  }
  targets.resize(kept);
  return targets;
}

std::vector<align::Aligned> Screening::rescore(const std::vector<align::RecordPair>& pairs) const {
  std::vector<align::Aligned> results(pairs.size());
  for (const bool are_small : {true, false}) {
    std::vector<std::size_t> numbers;
    std::vector<align::RecordPair> own;
    for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
      const auto [rows, columns] = pairs[nth].lengths();
      if ((double(rows) * double(columns) <= most_host_cells) != are_small) continue;
      numbers.push_back(nth);
      own.push_back(pairs[nth]);
    }
    const auto scored = (are_small ? on_host_ : context_.aligner).run(own, align::Detail::score);
    for (std::size_t nth = 0; nth < own.size(); ++nth) results[numbers[nth]] = scored[nth];
  }
  return results;
}

}  // namespace softsw::search_detail
