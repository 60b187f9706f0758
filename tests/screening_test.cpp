// A search that screens its pairs, against one that gives each to the tiles.

#include "app/call/screen.hpp"
#include "app/call/session.hpp"
#include "support/command.hpp"
#include "tool_events.hpp"

#include <softsw/search.hpp>

#include <random>

namespace softsw::test {
namespace {

class Screened : public CommandTest {
 protected:
  /// One in eight is a relative of the first, and many others come close by chance.
  std::string family(std::string_view letters, int count, int longest) {
    const auto letter = [&] { return letters[engine_() % letters.size()]; };
    std::string first(longest, ' ');
    std::generate(first.begin(), first.end(), letter);
    std::string text;
    for (int nth = 0; nth < count; ++nth) {
      std::string own = first.substr(nth == 0 ? 0 : engine_() % (longest + 1));
      for (char& each : own) each = nth % 8 == 0 && engine_() % 4 > 0 ? each : letter();
      text += ">r" + std::to_string(nth) + "\n" + own + "\n";
    }
    return text;
  }

  void expect_the_same(const std::string& arguments) {
    SCOPED_TRACE(arguments);
    const std::string line =
        "'" SOFTSW_COMMAND "' search " + arguments + " --score-only --verbose ";
    const Outcome tiled = run(line + "--schedule tiled --backend " + jobs::backend_names().back());
    ASSERT_GT(std::count(tiled.out.begin(), tiled.out.end(), '\n'), 6) << tiled.err;
    EXPECT_THAT(tiled.err, testing::Not(testing::HasSubstr("strip fast")));
    const Outcome screened = run(line);
    EXPECT_THAT(screened.err, testing::HasSubstr("tiles in strip fast float"));
    EXPECT_EQ(screened.out, tiled.out);
    const std::string small =
        "--round-cells " + std::to_string(1e5 / std::min(jobs::backend_threads(""), 128));
    EXPECT_EQ(run((SOFTSW_HAS_MPI ? on_ranks(2) : "") + line + small).out, tiled.out);
  }

  std::mt19937 engine_{1};
};

TEST_F(Screened, FindsTheSameProteinsToTheLastBit) {
  folder_.write("t.fa", family("ACDEFGHIKLMNPQRSTVWYX*", 80, 19));
  ASSERT_EQ(run("head -40 t.fa > q.fa").status, 0);
  expect_the_same("q.fa t.fa");
  expect_the_same("t.fa t.fa --rank score --top 3 --exclude-self");
  expect_the_same("q.fa t.fa --top 2 --gap -4 --end any --temperature 5");
}

TEST_F(Screened, FindsTheSameStrandsAndKeepsPairsThatOverflow) {
  folder_.write("t.fa", family("ACGT", 64, 19));
  ASSERT_EQ(run("head -20 t.fa > q.fa").status, 0);
  expect_the_same("q.fa t.fa --evalue 3");
  expect_the_same(
      "q.fa t.fa --top 4 --match 6 --mismatch -3 --gap-open -9 --gap-extend -1 --temperature 1");
  expect_the_same("q.fa t.fa --top 4 --rank score --strand reverse");
}

TEST_F(Screened, TakesTheSameLaunchesForAnyLengthsAndReturnsOnlyCandidates) {
  const auto launches_for = [](int step) {
    jobs::CodedSequences side;
    for (int nth = 0; nth < 16; ++nth)
      side.offsets.push_back(side.offsets.back() + 40 - nth * step);
    side.codes.resize(side.offsets.back());
    const auto screen = jobs::Screen::make({}, {1, {-3}, -4, -1, 1, preset("dedal")}, side);
    jobs::Screen::Block block{0, 16, side, std::vector<float>(32, 30)};
    block.floors[2] = block.floors[16 + 5] = 0;
    const auto events = profiling::count_events([&] { screen->push(block); });
    const auto found = screen->pop();
    EXPECT_EQ(found.size(), 1);
    EXPECT_EQ(std::pair(found.at(0).query, found.at(0).target), std::pair(2, 5));
    return events.launches;
  };
  launches_for(0);  // Kokkos prepares itself at a first launch.
  EXPECT_EQ(launches_for(0), launches_for(1));
}

TEST_F(Screened, ReadsAFileInPartsAsItReadsItWhole) {
  std::string text;
  for (int nth = 0; nth < 9000; ++nth)
    text += ">r" + std::to_string(nth) + " a b\n" + std::string(30 + nth % 50, "ACDG"[nth % 4]) +
            "\nKK\n";
  folder_.write("t.fa",
                text + ">odd\nAAAAAAAAAAAAAAAAAAAAAWCH\nWWCHWWCHAAAAAAAAAAAAAAAO\nwc1h\n>r7\n");
  folder_.write("q.fa", ">q\nWCHWWCH\n");
  const std::string flags =
      " --rank score --quiet --backend " + jobs::host_backend_for(jobs::backend_names().front());
  const Outcome whole =
      run("(mkdir a; gzip < t.fa > a/t.fa; cd a; softsw search ../q.fa t.fa" + flags + ")");
  EXPECT_THAT(whole.err,
              testing::AllOf(testing::HasSubstr("line 27004"), testing::HasSubstr("name r7")));
  const Outcome parts = run("OMP_NUM_THREADS=2 softsw search q.fa t.fa" + flags);
  refuses(1, "line 27003: O is not a letter of DNA",
          "softsw search q.fa t.fa --alphabet dna" + flags);
  EXPECT_EQ(std::pair(parts.out, parts.err), std::pair(whole.out, whole.err));
}

TEST_F(Screened, AlignFillsTheLanesWithProbesAgainstOneLongTargetAndWithReadsAgainstOneLongQuery) {
  folder_.write("short.fa", family("ACGT", 1, 20) + family("AC", 1, 20));
  folder_.write("long.fa", family("ACGT", 1, 9000));
  ASSERT_EQ(run("cat short.fa short.fa > 4; cat 4 4 > 8; cat 8 8 > 16").status, 0);
  for (const std::string sides : {"8 long.fa --strand both", "long.fa 16"}) {
    const std::string line = "softsw align " + sides + " --score-only ";
    const Outcome outcome = run(line + "--verbose");
    EXPECT_THAT(outcome.err, testing::HasSubstr("tiles in strip block float: 16\n"));
    EXPECT_EQ(outcome.out,
              run(line + "--schedule tiled --backend " + jobs::backend_names().back()).out);
  }
}

}  // namespace
}  // namespace softsw::test
