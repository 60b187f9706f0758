// Runs the softsw command through a shell, as a user does.

#include "support/batches.hpp"
#include "support/files.hpp"
#include "support/published.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

namespace softsw::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  /// In the shell line, `softsw` is the command under test.
  Outcome run(const std::string& line) {
    const std::string script = "softsw() { '" SOFTSW_COMMAND "' \"$@\"; }; cd '" + folder_.path() +
                               "' && { " + line + "; } >out 2>err";
    const int status = std::system(script.c_str());
    return {WEXITSTATUS(status), folder_.read("out"), folder_.read("err")};
  }

  template <class Real>
  std::vector<Real> scores(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream table(outcome.out);
    std::string cell;
    std::getline(table, cell);
    EXPECT_EQ(cell, "pair\tscore");
    std::vector<Real> values;
    while (std::getline(table, cell, '\t')) {
      EXPECT_EQ(cell, std::to_string(values.size()));
      std::getline(table, cell);
      values.push_back(Real(std::stod(cell)));
    }
    return values;
  }

  void refuses(int status, const std::string& cause, const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }

  void SetUp() override {
    folder_.write("f.npy", npy("<f4", "(3, 4, 6)", bytes_of(floats_.scores)));
    folder_.write("d.npy", npy("<f8", "(4, 6)", bytes_of(doubles_.scores)));
    folder_.write("l.npy", npy("<i8", "(3, 2)", bytes_of(floats_.lengths)));
  }

  TemporaryFolder folder_;
  const io::HostBatch<float> floats_ = noise<float>({{4, 6}, {0, 2}, {3, 3}});
  const io::HostBatch<double> doubles_ = noise<double>({{4, 6}});
  const Scorer library_ = all_scorers().front();
};

TEST_F(Command, PrintsTheLibrarysScoresToTheLastBit) {
  EXPECT_EQ(scores<double>("softsw matrix d.npy"), library_(doubles_, 0, 1));
  EXPECT_EQ(scores<double>("softsw matrix d.npy --gap=-2"), library_(doubles_, -2, 1));
  EXPECT_EQ(scores<double>("softsw matrix d.npy --gap -inf"), library_(doubles_, -infinity, 1));
  EXPECT_EQ(scores<float>("softsw matrix f.npy --lengths l.npy --gap -1 --temperature 0.6"),
            library_(floats_, -1, 0.6));
}

TEST_F(Command, TakesEveryScheduleAndBackEnd) {
  for (const Scorer& scorer : all_scorers()) {
    if (scorer.team_size > 0) continue;
    const std::string schedule = scorer.name.substr(scorer.backend.size() + 1);
    EXPECT_EQ(scores<double>("softsw matrix d.npy --backend " + scorer.backend + " --schedule " +
                             schedule),
              scorer(doubles_, 0, 1));
  }
}

TEST_F(Command, ReadsAPipe) {
  EXPECT_EQ(scores<double>("cat d.npy | softsw matrix /dev/stdin"), library_(doubles_, 0, 1));
  refuses(1, "cut short", "head -c 200 d.npy | softsw matrix /dev/stdin");
  folder_.write("huge.npy", npy("<f4", "(1000000, 1000000, 1000)", ""));
  refuses(1, "GB of memory", "cat huge.npy | softsw matrix /dev/stdin");
}

TEST_F(Command, ScoresTheReferenceWorkload) {
  EXPECT_TRUE(are_close(scores<float>("softsw reference"), published_batch, 2e-4, 0));
  EXPECT_THAT(folder_.read("err"), AllOf(HasSubstr("617450 cells"), HasSubstr("GCUPS")));
}

TEST_F(Command, ExplainsItself) {
  EXPECT_THAT(run("softsw --help").out, AllOf(HasSubstr("Examples"), HasSubstr("matrix")));
  EXPECT_THAT(run("softsw matrix --help").out, AllOf(HasSubstr("Examples"), HasSubstr("--gap")));
  EXPECT_THAT(run("softsw --version").out,
              AllOf(testing::ContainsRegex("Kokkos [0-9]"), HasSubstr(library_.backend)));
}

TEST_F(Command, RefusesMisuse) {
  refuses(2, "Usage", "softsw");
  refuses(2, "SCORES", "softsw matrix");
  refuses(2, "--schedule", "softsw matrix d.npy --schedule fastest");
  refuses(2, "--backend", "softsw matrix d.npy --backend abacus");
  refuses(2, "--gap", "softsw matrix d.npy --gap ''");
  refuses(2, "--gap", "softsw matrix d.npy --gap=-1,5");
}

TEST_F(Command, RefusesBadInputAndPrintsNoTable) {
  refuses(1, "absent.npy: cannot open it: No such file", "softsw matrix absent.npy");
  refuses(1, ".: cannot read it: Is a directory", "softsw matrix .");
  refuses(1, "f.npy: the score at pair 1, row 0, column 0 is NaN", "softsw matrix f.npy");
  refuses(1, "softsw: the temperature", "softsw matrix d.npy --temperature=-1");
  refuses(1, "softsw: the gap", "softsw matrix d.npy --gap nan");
  refuses(1, "d.npy: the score of pair 0 is out of range",
          "softsw matrix d.npy --temperature 1e-20");
}

TEST_F(Command, FailsWhenItsOutputCannotBeWritten) {
  refuses(1, "No space left", "softsw matrix d.npy >/dev/full");
}

}  // namespace
}  // namespace softsw::test
