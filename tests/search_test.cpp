#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/command.hpp"

#include <softsw/search.hpp>

#include <sys/syscall.h>
#include <unistd.h>

static std::function<void(int)> before_sync;

/// Takes the place of the C library's.
extern "C" int fsync(int fd) {
  if (before_sync) before_sync(fd);
  return int(syscall(SYS_fsync, fd));
}

namespace softsw::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Many are alike, so there are ties.
std::string random_records(const std::string& prefix, int count, int longest) {
  std::mt19937 engine(count);
  std::string text;
  for (int nth = 0; nth < count; ++nth) {
    text += ">" + prefix + std::to_string(nth) + "\n";
    for (auto left = engine() % longest; left > 0; --left) text += "WCHF"[engine() % 4];
    text += "\n";
  }
  return text;
}

class Searching : public CommandTest {
 protected:
  void SetUp() override {
    folder_.write("q.fa", ">first\nWCHFFHCWWC\n>empty\n>last\nFHC\n");
    folder_.write("t.fa", random_records("t", 200, 12));
  }

  std::string hits(const std::string& line) {
    const Outcome outcome = run(line + " --output hits.tsv");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(run("ls -A | grep -e checkpoint -e softsw").out, "");
    return folder_.read("hits.tsv");
  }

  /// Rounds of one size however many threads the back end has, of which a search counts 128.
  static double round_cells() { return 8e4 / std::min(jobs::backend_threads(""), 128); }

  [[nodiscard]] Search request() const {
    Search search{{folder_.path("q.fa")}, {folder_.path("t.fa")}, folder_.path("hits.tsv"), 5};
    search.round_cells = round_cells();
    search.rank = Rank::score;
    return search;
  }

  static Search stopping_after(int rounds, Search search) {
    search.should_stop = [rounds]() mutable { return --rounds == 0; };
    return search;
  }

  const std::string command_ = "'" SOFTSW_COMMAND "' search q.fa t.fa --rank score --top 5";
};

TEST_F(Searching, GivesTheBestRowsOfAlignWithTiesToTheEarlierTarget) {
  const std::string best =
      "softsw align q.fa t.fa > all; head -1 all; for query in first last; do "
      "grep ^$query all | LC_ALL=C sort -s -g -r -k3,3 | head -5; done";
  EXPECT_EQ(hits(command_), run(best).out);
  EXPECT_EQ(hits(command_ + " --score-only"), run("{ " + best + "; } | cut -f1-3").out);
  EXPECT_EQ(hits("gzip < t.fa | softsw search q.fa - --rank score --top 5"), run(best).out);
}

TEST_F(Searching, OffersAllAgainstAll) {
  folder_.write("all.fa", ">a\nWWWWCCCC\n>b\nPWWHWAACCCC\n");
  EXPECT_EQ(hits("softsw search all.fa all.fa --exclude-self --score-only --temperature 0 "
                 "--gap-open -11 --gap-extend -1"),
            "query\ttarget\tscore\na\tb\t55\nb\ta\t55\n");
  refuses(1, "must be the same", command_ + " --exclude-self --output o");
}

TEST_F(Searching, RanksPackedEmbeddingsAsTheLibraryScoresThem) {
  const auto batch = embedded<float>({{4, 6}, {4, 6}, {4, 6}}, 5, true);
  const auto& [three, one] = *batch.embeddings;
  folder_.write("three.npy", npy("<f4", "(12, 5)", bytes_of(three.values)));
  folder_.write("one.npy", npy("<f4", "(6, 5)", bytes_of(one.values)));
  folder_.write("l3.npy", npy("<i4", "(3,)", bytes_of<int>({4, 4, 4})));
  folder_.write("l1.npy", npy("<i4", "(1,)", bytes_of<int>({6})));
  folder_.write("names", "x one\r\n\r\n>y\nz");
  const std::string line =
      "'" SOFTSW_COMMAND
      "' search three.npy one.npy --query-lengths l3.npy --target-lengths l1.npy";
  const std::string alone = hits(line + " --query-names names --gap -1");
  auto columns = table("cat hits.tsv");
  EXPECT_THAT(columns["query"], testing::ElementsAre("x", "y", "z"));
  EXPECT_EQ(floats(columns["score"]),
            all_scorers().front().scores<float>({batch, jobs::GapArrays<float>::linear(-1)},
                                                preset("dedal")));
  if (SOFTSW_HAS_MPI) {
    EXPECT_EQ(hits(on_ranks(2) + line + " --query-names names --gap -1"), alone);
  }
  refuses(1, "no default gap scores", line + " --output o");
  refuses(1, "names: it has more names than the 1 records",
          line + " --target-names names --gap -1 --output o");
  folder_.write("l3.npy", npy("<i4", "(3,)", bytes_of<int>({4, 4, 3})));
  refuses(1, "l3.npy: its lengths add up to 11", line + " --gap -1 --output o");
}

/// Lists that can be cut take two scans, and others one.
class Keeping : public Searching, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(, Keeping, testing::Values(2, 7));

TEST_P(Keeping, ResumesAfterEveryRoundOfEveryBlockToTheSameBytes) {
  folder_.write("q.fa", random_records("q", 1100, 5));
  folder_.write("t.fa", random_records("t", 7, 9));
  Search search_request = request();
  search_request.top = GetParam();
  ASSERT_TRUE(search(search_request).is_finished);
  const std::string expected = folder_.read("hits.tsv");
  folder_.write("hits.tsv", "precious");
  int runs = 1;
  double cells = 0;
  double all_cells = 0;
  search_request.on_progress = [&](const SearchProgress& progress) { all_cells = progress.cells; };
  for (SearchSummary summary; !(summary = search(stopping_after(1, search_request))).is_finished;
       ++runs) {
    ASSERT_EQ(folder_.read("hits.tsv"), "precious");
    cells += summary.ranks[0].cells;
  }
  EXPECT_GT(runs, GetParam() == 2 ? 8 : 6);
  EXPECT_EQ(cells, all_cells);
  EXPECT_EQ(folder_.read("hits.tsv"), expected);
}

TEST_F(Searching, RefusesACheckpointOfAnotherSearchAndKeepsIt) {
  ASSERT_FALSE(search(stopping_after(1, request())).is_finished);
  const std::string state = folder_.read("hits.tsv.checkpoint/softsw-state");
  const std::string rest = " --output hits.tsv";
  refuses(1, "other temperature (2; not 3)", command_ + " --temperature 3" + rest);
  refuses(1, "other substitution scores", command_ + " --matrix PAM30" + rest);
  refuses(1, "which --rank score resumes", "softsw search q.fa t.fa --top 5" + rest);
  refuses(1, "other model", command_ + " --mode global" + rest);
  refuses(1, "other top (5; not 6)", "softsw search q.fa t.fa --rank score --top 6" + rest);
  refuses(1, "other targets",
          "sed 2,3s/t1/u1/ t.fa | softsw search q.fa - --rank score --top 5" + rest);
  refuses(1, "another search is using it",
          "flock hits.tsv.checkpoint/softsw-rows " + command_ + rest);
  EXPECT_EQ(folder_.read("hits.tsv.checkpoint/softsw-state"), state);
  refuses(1, "it is damaged",
          "truncate -s -9 hits.tsv.checkpoint/softsw-state; " + command_ + rest);
  folder_.write("hits.tsv.checkpoint/softsw-state", "softsw-checkpoint 3\n");
  refuses(1, "later release", command_ + rest);
}

TEST_F(Searching, ResumesAfterAFullDisk) {
  const std::string line =
      "'" SOFTSW_COMMAND
      "' search q.fa t.fa --rank score --top 200 --checkpoint-every 0 --round-cells " +
      std::to_string(round_cells());
  const std::string expected = hits(line);
  const std::string output = " --checkpoint hits.tsv.checkpoint --output ";
  refuses(1, "softsw-found: cannot write it: File too large",
          "rm hits.tsv; (ulimit -f 8; " + line + output + "hits.tsv)");
  EXPECT_EQ(run("ls -A hits.tsv*").out,
            "softsw-found\nsoftsw-members\nsoftsw-profiles\nsoftsw-rows\nsoftsw-state\n");
  refuses(1, "/dev/full: cannot write it: No space", line + output + "/dev/full");
  EXPECT_THAT(folder_.read("err"), HasSubstr("resuming"));
  EXPECT_EQ(hits(line), expected);
}

TEST_F(Searching, WritesToStandardOutputAndLeavesNothingBehind) {
  const std::string expected = hits(command_);
  EXPECT_EQ(run("echo first > all; TMPDIR=. " + command_ + " --output - >> all; cat all").out,
            "first\n" + expected);
  run("TMPDIR=. " + command_ + " | true");
  EXPECT_EQ(run("ls -A | grep -e ^- -e softsw -e checkpoint").out, "");
}

TEST_F(Searching, GoesOnPastAStrayDigitWithOneWarning) {
  folder_.write("t.fa", ">odd\nWCH0FF\n>other\nFH1C\n");
  const Outcome outcome = run(command_ + " --output - --quiet");
  EXPECT_THAT(outcome.out, HasSubstr("first\todd\t"));
  EXPECT_THAT(outcome.err,
              testing::MatchesRegex("softsw: warning: t.fa: line 2: record odd[^\n]*\n"));
}

TEST_F(Searching, TakesItsThreadsFromTheFlagOrTheJob) {
  const auto names = jobs::backend_names();
  if (std::count(names.begin(), names.end(), "openmp") == 0) GTEST_SKIP() << "it has no OpenMP";
  const std::string line = command_ + " --backend openmp --output o";
  EXPECT_THAT(run("OMP_NUM_THREADS=1 " + line + " --threads 3").err, HasSubstr("on 3 threads"));
  EXPECT_THAT(run("unset KOKKOS_NUM_THREADS OMP_NUM_THREADS; SLURM_CPUS_PER_TASK=1 " + line).err,
              HasSubstr("on 1 thread\n"));
}

TEST_F(Searching, SyncsTheOutputsFolderBeforeItRemovesTheCheckpoint) {
  bool was_safe = false;
  before_sync = [&](int descriptor) {
    namespace fs = std::filesystem;
    was_safe |= fs::equivalent("/proc/self/fd/" + std::to_string(descriptor), folder_.path()) &&
                fs::exists(folder_.path("hits.tsv")) &&
                fs::exists(folder_.path("hits.tsv.checkpoint/softsw-state"));
  };
  search(request());
  before_sync = {};
  EXPECT_TRUE(was_safe);
}

TEST_F(Searching, SumsUpUnlessItIsQuiet) {
  EXPECT_THAT(run(command_ + " --output o").err,
              testing::AllOf(HasSubstr("10 hits"), HasSubstr("GCUPS"), HasSubstr("rank 0: 100%")));
  EXPECT_EQ(run(command_ + " --output o --quiet --progress-every 0").err, "");
  refuses(1, "named twice", command_ + " --output t.fa");
}

TEST_F(Searching, WithoutMpiRunsAloneAndRefusesToRunAsCopies) {
  const std::string line = "'" SOFTSW_COMMAND_WITHOUT_MPI "' search q.fa t.fa --rank score --top 5";
  EXPECT_EQ(hits("SLURM_NTASKS=4 " + line), hits(command_));
  refuses(1, "started as 4 copies", "SLURM_STEP_NUM_TASKS=4 " + line + " --output o");
  refuses(1, "has no MPI", "OMPI_COMM_WORLD_SIZE=2 " + line + " --output o");
}

class Killing : public Searching {
 protected:
  /// The job reports each round into a pipe. It has too many to finish before that is read.
  Outcome kill(const std::string& launcher, const std::string& signal, const std::string& victim) {
    folder_.write(
        "rank",
        "echo $$ > pid$OMPI_COMM_WORLD_RANK; exec " + command_ +
            " --output hits.tsv --round-cells 1 --checkpoint-every 0 --progress-every 0 2>log");
    return run("rm hits.tsv; mkfifo log; " + launcher +
               "sh rank & job=$!; exec 3<log; "
               "for line in 1 2 3 4 5 6; do read -r text <&3; done; kill -" +
               signal + " $(cat pid" + victim +
               "); "
               "cat <&3; wait $job; status=$?; test -e hits.tsv && echo finished; exit $status");
  }

  void SetUp() override {
    Searching::SetUp();
    folder_.write("t.fa", random_records("t", 4000, 6));
    expected_ = hits(command_);
  }

  void expect_resumes(const std::string& launcher) {
    EXPECT_THAT(run(launcher + command_ + " --output hits.tsv").err, HasSubstr("resuming"));
    EXPECT_EQ(folder_.read("hits.tsv"), expected_);
  }

  std::string expected_;
};

TEST_F(Killing, WithSigtermSavesAndSaysSo) {
  const Outcome outcome = kill("", "TERM", "");
  EXPECT_EQ(outcome.status, 143);
  EXPECT_THAT(outcome.out, testing::EndsWith("The same command resumes it\n"));
  expect_resumes("");
}

TEST_F(Killing, WithSigkillLeavesNoOutput) {
  const Outcome outcome = kill("", "KILL", "");
  EXPECT_EQ(outcome.status, 137);
  EXPECT_THAT(outcome.out, Not(HasSubstr("finished")));
  expect_resumes(SOFTSW_HAS_MPI ? on_ranks(2) : "");
}

#if SOFTSW_HAS_MPI

TEST_F(Killing, OneRankWithSigtermStopsThemAll) {
  EXPECT_THAT(kill(on_ranks(2), "TERM", "1").out,
              testing::EndsWith("The same command resumes it\n"));
  expect_resumes(on_ranks(3));
}

TEST_F(Killing, OneRankWithSigkillEndsTheJob) {
  const Outcome outcome = kill(on_ranks(2), "KILL", "1");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.out, Not(HasSubstr("finished")));
  expect_resumes("");
}

TEST_F(Searching, GivesTheSameBytesOnAnyRanksAndThreads) {
  const std::string expected = hits("OMP_NUM_THREADS=1 " + command_);
  EXPECT_EQ(hits("OMP_NUM_THREADS=3 " + command_ + " --round-cells 999"), expected);
  EXPECT_EQ(hits("OMP_NUM_THREADS=2 " + on_ranks(2) + command_ +
                 " --round-cells 999 --checkpoint-every 0"),
            expected);
  EXPECT_EQ(hits(on_ranks(3) + command_), expected);
}

TEST_F(Searching, SharesCellsEvenlyBesideATargetAHundredTimesLonger) {
  std::string targets = ">long\n" + std::string(10000, 'W') + "\n";
  for (int nth = 0; nth < 150; ++nth)
    targets += ">short" + std::to_string(nth) + "\n" + std::string(100, 'W') + "\n";
  folder_.write("t.fa", targets);
  folder_.write("q.fa", ">q\nWCHFFHCWWC\n");
  const std::string summary = run(on_ranks(2) + command_ + " --score-only --output o").err;
  EXPECT_NEAR(std::stod(summary.substr(summary.find("rank 1: ") + 8)), 50, 4);
}

TEST_F(Searching, EndsWithOneMessageWhenOneRankFails) {
  const auto messages = [&](const std::string& script) {
    folder_.write("rank", script);
    EXPECT_NE(run(on_ranks(2) + "sh rank 2>log").status, 0);
    return run("grep -e '^softsw:' -e '^--top' log | grep -v using").out;
  };
  const std::string start =
      "exec '" SOFTSW_COMMAND "' search q.fa t$OMPI_COMM_WORLD_RANK.fa --rank score --output o";
  folder_.write("t0.fa", ">a\nWW\n>b\nWC\n");
  EXPECT_EQ(messages(start), "softsw: rank 1: t1.fa: cannot open it: No such file or directory\n");
  folder_.write("t1.fa", ">a\nWW\n");
  EXPECT_THAT(
      messages(start),
      testing::MatchesRegex("softsw: rank 1: it differs from rank 0 in its targets[^\n]*\n"));
  EXPECT_THAT(messages(start + " --top 0"), testing::MatchesRegex("--top[^\n]*\n"));
  // Only one pair is beyond the range, so only one rank fails in mid-round.
  folder_.write("t.fa", ">a\nAA\n>b\nAC\n>c\nWCHFFHCWWC\n>d\nA\n");
  EXPECT_THAT(messages("exec " + command_ + " --temperature 5e-13 --output o"),
              testing::MatchesRegex("[^\n]*first against c is out of range[^\n]*\n"));
}

TEST_F(Searching, RunsFromCppOnACommunicatorOfTheCallers) {
  // The example leaves rank 0 out.
  const Outcome outcome = run(on_ranks(3) + "'" SOFTSW_SEARCH_EXAMPLE "' q.fa t.fa own.tsv");
  EXPECT_THAT(outcome.out, HasSubstr(" hits from 2 ranks\n")) << outcome.err;
  EXPECT_THAT(folder_.read("own.tsv"), HasSubstr("\nfirst\t"));
  EXPECT_EQ(folder_.read("own.tsv"), hits("softsw search q.fa t.fa --top 5"));
}

#endif

}  // namespace
}  // namespace softsw::test
