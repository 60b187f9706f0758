// The command in a world that fails it.

#include "support/command.hpp"

namespace softsw::test {
namespace {

class Hardship : public CommandTest {
 protected:
  void SetUp() override {
    std::string many;
    for (int nth = 0; nth < 5000; ++nth) many += ">a-name-that-takes-room-in-the-table\nWWC\n";
    folder_.write("many.fa", many);
    folder_.write("one.fa", ">q\nWC\n");
    folder_.write("p.npy", "precious");
  }

  void TearDown() override {
    EXPECT_EQ(folder_.read("p.npy"), "precious");
    EXPECT_EQ(run("ls -A | grep softsw").out, "");
  }

  const std::string line_ = "'" SOFTSW_COMMAND "' align one.fa many.fa --posterior p.npy";
};

TEST_F(Hardship, AClosedPipeEndsItQuietly) {
  const Outcome outcome = run(line_ + " | head -1");
  EXPECT_THAT(outcome.out, testing::StartsWith("query\t"));
  EXPECT_THAT(outcome.err, testing::MatchesRegex("softsw: using[^\n]*\n"));
}

TEST_F(Hardship, AFullDiskIsNamed) {
  refuses(1, "p.npy: cannot write it: File too large", "(ulimit -f 20; " + line_ + " >/dev/null)");
}

TEST_F(Hardship, AnOutputThatCannotBeWrittenIsRefusedAtOnce) {
  refuses(1, "absent/p.png: cannot write it",
          "softsw align one.fa one.fa --posterior absent/p.png");
  refuses(1, "absent/h.tsv: cannot write it", "softsw search one.fa one.fa --output absent/h.tsv");
  refuses(1, "Is a directory", "softsw search one.fa one.fa --output .");
}

TEST_F(Hardship, CtrlCEndsItAndLeavesNoPartOfAFile) {
  // Its table is too long for the pipe, so it is still running. A shell's jobs ignore SIGINT.
  const Outcome outcome = run("mkfifo table; env --default-signal=INT " + line_ +
                              " >table & exec 3<table; read -r header <&3; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
}

TEST_F(Hardship, NamesStayPlainText) {
  folder_.write("odd.fa", ">\x1b]0;title\x07=x\xFF\nWWC\n");
  EXPECT_THAT(table("softsw align one.fa odd.fa")["target"],
              testing::ElementsAre("?]0;title?=x\xC3\xBF"));
  folder_.write("odd", "A\nA \x1b[2J");
  refuses(1, "'?[2J' is not a score", "softsw align one.fa one.fa --matrix odd");
}

}  // namespace
}  // namespace softsw::test
