// The parts of a search that need no files.

#include "app/search/ranking.hpp"
#include "app/io/sorted_lines.hpp"
#include "app/search/checkpoint.hpp"
#include "app/search/progress.hpp"
#include "app/search/round.hpp"
#include "app/search/state.hpp"

#include <gmock/gmock.h>

#include <random>

namespace softsw::test {
namespace {

using search_detail::Item;
using search_detail::parse_state;
using search_detail::RankedPair;
using search_detail::Ranking;
using search_detail::Round;
using search_detail::Slots;
using search_detail::State;

TEST(Ranking, KeepsTheBestInAnyOrderWithTiesToTheEarlierTarget) {
  std::vector<RankedPair> all;
  for (int target = 0; target < 3000; ++target) {
    all.push_back({0, target, double(target % 1000)});
    all.push_back({1, target, target == 7 ? -5 : -std::numeric_limits<double>::infinity()});
  }
  for (const unsigned seed : {1, 2, 3}) {
    std::shuffle(all.begin(), all.end(), std::mt19937(seed));
    Ranking ranking(2, 4, all);
    std::vector<std::int64_t> targets;
    for (const RankedPair& hit : ranking.hits()) targets.push_back(hit.target);
    EXPECT_THAT(targets, testing::ElementsAre(999, 1999, 2999, 998, 7));
  }
}

TEST(FoundLines, SortIntoTheOrderOfTheOutputInAnyRoom) {
  std::vector<RankedPair> hits(3000);
  for (int nth = 0; nth < int(hits.size()); ++nth)
    hits[nth] = {nth % 17, nth, (nth % 7 - 3) * 0.4 * (nth % 2 - 0.5)};
  const auto row_of = [](const RankedPair& hit) { return std::to_string(hit.target) + '\n'; };
  std::string lines;
  for (const RankedPair& hit : hits) lines += search_detail::found_line(hit, row_of(hit));
  const auto file = io::ScratchFile::unnamed();
  file.write(0, lines);
  std::string expected;
  Ranking ranking(17, 3000, hits);
  for (const RankedPair& hit : ranking.hits()) expected += row_of(hit);
  // In memory, merged once, and merged twice.
  for (const std::int64_t room : {1 << 20, 20000, 300}) {
    std::string sorted;
    io::each_sorted_line(
        file, std::int64_t(lines.size()), {},
        [&](const std::string& line) { sorted += line.substr(40); }, room);
    EXPECT_TRUE(sorted == expected) << room;
  }
}

TEST(Round, GivesEachPairToOneRankAndBalancesATargetAHundredTimesLonger) {
  for (const std::vector<std::int64_t>& queries :
       {std::vector<std::int64_t>{300}, {300, 20, 900}}) {
    constexpr int ranks = 3;
    const Slots slots(queries);
    Round round(slots, ranks, 1e5);
    std::vector<std::int64_t> targets;
    while (!round.is_full()) {
      round.add(targets.emplace_back(targets.empty() ? 30000 : 300), 0,
                std::int64_t(queries.size()));
    }
    std::vector<int> visits(targets.size() * queries.size());
    std::vector<double> cells(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      for (const Item& item : round.items_of(rank, {1, 1, 1})) {
        for (std::int64_t slot = item.first; slot < item.end; ++slot) {
          ++visits[item.target * queries.size() + slot];
          cells[rank] += double(queries[slot] * targets[item.target]);
        }
      }
    }
    EXPECT_THAT(visits, testing::Each(1));
    EXPECT_LT(*std::max_element(cells.begin(), cells.end()),
              1.1 * *std::min_element(cells.begin(), cells.end()));
  }
}

TEST(Round, GivesARankThatHasBeenSlowLess) {
  std::vector<double> speeds{1, 1};
  search_detail::update_speeds(speeds, {{0, 9, 0.001}, {0, 9, 0.003}});
  EXPECT_THAT(speeds, testing::ElementsAre(1, 1));
  search_detail::update_speeds(speeds, {{0, 9, 1}, {0, 9, 3}});
  EXPECT_THAT(speeds, testing::ElementsAre(1.25, 0.75));
  const Slots slots({100});
  Round round(slots, 2, 1e9);
  for (int target = 0; target < 80; ++target) round.add(100, 0, 1);
  EXPECT_NEAR(round.items_of(1, speeds).size(), 30, 1);
}

TEST(SearchState, SurvivesAsTextAndNoticesAnyChangedByte) {
  const State state{
      {{"gap scores", "-1 and 2"}}, 3, 4, {5, 6}, 1, 2, search_detail::Scan::align, 9, {7, 8},
      {{1, 8, 0.1F}, {1, 2, -3}}};
  const std::string text = to_text(state);
  const State read = parse_state(text);
  EXPECT_EQ(to_text(read), text);
  EXPECT_EQ(read.hits[0].score, 0.1F);
  for (std::size_t place = 0; place < text.size(); ++place) {
    std::string changed = text;
    changed[place] ^= 1;
    EXPECT_THROW(parse_state(changed), Error) << place;
    EXPECT_THROW(parse_state(text.substr(0, place)), Error) << place;
  }
}

TEST(Progress, IsABarOnATerminalAndALineNowAndThenInALog) {
  const auto shown = [](bool is_terminal) {
    std::ostringstream out;
    search_detail::ProgressDisplay display(out, is_terminal, 30);
    for (const double seconds : {20, 40, 50}) display.show({5e10, 2e11, 4e10, seconds});
    return out.str();
  };
  EXPECT_EQ(shown(false), "softsw: 25.0% scored, 1.00 GCUPS, 0:02:30 left\n");
  EXPECT_THAT(
      shown(true),
      testing::StartsWith("\r[######..................] 25.0% scored, 2.00 GCUPS, 0:01:15 left"));
}

}  // namespace
}  // namespace softsw::test
