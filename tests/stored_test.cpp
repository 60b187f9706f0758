// Checkpoints in every format that has been written.

#include "app/call/session.hpp"
#include "support/command.hpp"

#include <softsw/search.hpp>

namespace softsw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Stored : public CommandTest {
 protected:
  void take(const std::string& name) {
    ASSERT_EQ(run("cp -r '" SOFTSW_SOURCE_DIR "'/tests/data/" + name + "/* .").status, 0);
  }

  /// These have a block of 1,024 queries finished, all but the first of them empty.
  void take_padded(const std::string& name) {
    take(name);
    run("{ head -2 q.fa; seq -f '>%g' 1023; tail -n +3 q.fa; } > padded; mv padded q.fa");
    finished_ = folder_.read("hits.tsv.checkpoint/softsw-rows");
  }

  std::string hits(const std::string& flags) {
    const Outcome outcome = run(line_ + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    said_ = outcome.err;
    return folder_.read("hits.tsv");
  }

  static std::string from_second(const std::string& rows) {
    return rows.substr(rows.find("\nsecond"));
  }

  const std::string line_ =
      "softsw search q.fa t.fa --output hits.tsv --backend " + jobs::backend_names().back();
  std::string finished_;
  std::string said_;
};

TEST_F(Stored, ASearchByScoreOfFormat1ResumesToTheSameBytes) {
  take("checkpoint-1");
  refuses(1, "--rank score", line_ + " --top 2");
  const std::string resumed = hits(" --top 2 --temperature 0 --rank score");
  EXPECT_THAT(said_, HasSubstr("resuming"));
  EXPECT_EQ(hits(" --top 2 --temperature 0"), resumed);
  EXPECT_THAT(resumed, HasSubstr("q2\t"));
}

TEST_F(Stored, OneWithEvaluesKeepsItsFinishedRowsAndStartsTheOthersAgain) {
  take_padded("checkpoint-1-evalues");
  const std::string resumed = hits(" --evalue 0.001");
  EXPECT_THAT(said_, HasSubstr("1024 finished queries are kept as they are, and the others start"));
  EXPECT_THAT(resumed, HasSubstr("evalue\n" + finished_ + "second\t"));
  EXPECT_EQ(from_second(resumed), from_second(hits(" --evalue 0.001")));
}

TEST_F(Stored, OneOfDnaGoesOnInItsColumnsThroughAnotherStop) {
  take_padded("checkpoint-1-dna");
  Search request{{folder_.path("q.fa")}, {folder_.path("t.fa")}, folder_.path("hits.tsv")};
  request.backend = jobs::backend_names().back();
  request.evalue = 0.001;
  request.should_stop = [] { return true; };
  ASSERT_FALSE(search(request).is_finished);
  EXPECT_THAT(hits(" --evalue 0.001"), HasSubstr("cigar\tbits\tevalue\n" + finished_));
  EXPECT_THAT(said_, HasSubstr("one strand"));
  EXPECT_THAT(table("cat hits.tsv")["target"], ElementsAre("t2", "t0", "t1", "t3"));
}

TEST_F(Stored, OneInBlastsColumnsWithTheScoreGoesOnInThose) {
  take_padded("checkpoint-1-blast");
  EXPECT_THAT(hits(" --top 1 --temperature 0"),
              HasSubstr("send\tscore\n" + finished_ +
                        "second\tt0\t100.000\t32\t0\t0\t1\t32\t5\t36\t205\n"));
  EXPECT_THAT(table("cat hits.tsv")["score"], ElementsAre("169", "205", "200", "176"));
}

TEST_F(Stored, OneOfFormat2GoesOnFromTheHitsThatItHolds) {
  take("checkpoint-2");
  EXPECT_THAT(hits(" --evalue 0.001"),
              HasSubstr("\nsecond\tt0\t43.7348213\t1\t32\t5\t36\t1\t0.963618338\t32M\t57.5\t"));
  EXPECT_THAT(said_, HasSubstr("resuming"));
  EXPECT_THAT(table("cat hits.tsv")["target"], ElementsAre("t2", "t0", "t1", "t3"));
}

}  // namespace
}  // namespace softsw::test
