#include "app/search/iterating.hpp"

#include "app/align/a3m.hpp"
#include "app/call/session.hpp"
#include "app/search/family.hpp"

#include <set>
#include <sstream>
#include <utility>

namespace softsw::search_detail {
namespace {

constexpr double member_evalue = 0.05;

Search for_members(Search request) {
  request.evalue = member_evalue;
  request.columns = HitColumns::alignment;
  request.top.reset();
  return request;
}

/// Takes one query's members, iteration by iteration.
class Gathering {
 public:
  void add(std::int64_t iteration, std::int64_t target, Member member) {
    if (iteration != iteration_) end_iteration();
    iteration_ = iteration;
    if (known_.insert(target).second) gained_in_ = iteration;
    present_.add(std::move(member));
  }

  /// The last iteration that gained a member, or -1; and the number and text of its members.
  std::string finish() {
    end_iteration();
    std::string text = joined(gained_in_, ' ', family_.members().size(), '\n');
    for (const auto& [row, certainties] : family_.members())
      text.append(row).append(" ").append(certainties).append("\n");
    return text;
  }

 private:
  void end_iteration() {
    if (gained_in_ == iteration_) family_ = std::move(present_);
    present_ = {};
  }

  std::set<std::int64_t> known_;
  std::int64_t iteration_ = -1;
  Family present_;
  std::int64_t gained_in_ = -1;
  Family family_;
};

/// What each query's Gathering finishes with.
std::string families_of(const std::vector<io::Record>& seeds, const State& state,
                        const Checkpoint& checkpoint) {
  std::string text;
  Gathering gathering;
  std::size_t query = 0;
  const auto go_to = [&](std::size_t next) {
    for (; query < next; ++query) text += std::exchange(gathering, {}).finish();
  };
  checkpoint.read_members(state, [&](std::int64_t key, std::int64_t target, std::string_view line) {
    if (key % most_iterations >= state.iterations_done) return;
    go_to(key / most_iterations);
    const auto length = std::size_t(seeds.at(query).length);
    gathering.add(key % most_iterations, target,
                  {std::string(line.substr(length)), std::string(line.substr(0, length))});
  });
  go_to(seeds.size());
  return text;
}

}  // namespace

Gatherer::Gatherer(const Context& of_search, const ChanceScores& chance, const LengthSets& lengths)
    : request(for_members(of_search.request)),
      aligner({of_search.aligner.method().scoring, of_search.aligner.method().options,
               request.backend, Decoder::accurate, recommended_span_cost}),
      evalues(aligner, chance, lengths, member_evalue,
              request.database_size.value_or(of_search.targets.census().records)),
      context{request, of_search.ranks, of_search.queries, of_search.targets,
              aligner, &evalues,        &evalues,          of_search.threads} {}

std::string member_line(const RankedPair& hit, std::int64_t iteration,
                        const align::RecordPair& pair, const align::Aligned& aligned) {
  const align::StrandHit& path = aligned.hits.front();
  const std::string row = align::a3m_row(pair, path);
  if (path.steps == 0 || row == pair.query->letters) return {};
  std::string certainties(pair.query->length, certainty_of(0));
  std::transform(path.match_posteriors.begin(), path.match_posteriors.end(),
                 certainties.begin() + path.row_begin, certainty_of);
  return found_line({hit.query * most_iterations + iteration, hit.target, hit.score},
                    certainties + row + '\n');
}

Grown grown(const std::vector<io::Record>& seeds, const State& state, const Checkpoint* checkpoint,
            const Context& context) {
  Grown all{{}, std::vector<bool>(seeds.size())};
  if (state.iterations_done == 0) return all;
  all.queries = seeds;
  std::string text;
  context.ranks.on_first([&] { text = families_of(seeds, state, *checkpoint); });
  context.ranks.broadcast(text, 0);
  context.ranks.together([&] {
    std::istringstream words(text);
    std::vector<std::vector<Member>> families(seeds.size());
    for (std::size_t query = 0; query < seeds.size(); ++query) {
      std::int64_t gained_in = 0;
      std::size_t count = 0;
      words >> gained_in >> count;
      all.rests[query] = gained_in + 1 < state.iterations_done;
      families[query].resize(count);
      for (auto& [row, certainties] : families[query]) words >> row >> certainties;
    }
    jobs::each_on_host(context.request.backend, seeds.size(), [&](std::size_t query) {
      if (!families[query].empty())
        all.queries[query].profile =
            std::make_shared<io::Profile>(profile_of_hits(seeds[query], families[query]));
    });
  });
  return all;
}

}  // namespace softsw::search_detail
