#include "support/batches.hpp"
#include "support/command.hpp"

#include <softsw/substitution.hpp>

namespace softsw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Align : public CommandTest {
 protected:
  void SetUp() override {
    folder_.write("q.fa", ">q\nWWWWCCCC\n");
    folder_.write("t.fa", ">gapped\nPPWWWWAACCCCPP\n>empty\n>same\nWWWWCCCC\n");
    folder_.write("dna.fa", ">d\nACGTTGCAAGGCTTAACCGGATATCGCGATTAGC\n");
    folder_.write("rna.fa", ">r\nacguugcaaggcuuaaccggauaucgcgauuagc\n");
  }

  const std::string hard_ = " --gap-open -11 --gap-extend -1 --temperature 0";
};

TEST_F(Align, PrintsCoordinatesFromOneAndLeavesFreeEndGapsOut) {
  EXPECT_EQ(run("softsw align q.fa t.fa" + hard_).out,
            "query\ttarget\tscore\tquery_start\tquery_end\ttarget_start\ttarget_"
            "end\tidentity\tconfidence\tcigar\n"
            "q\tgapped\t68\t1\t8\t3\t12\t0.800000012\t1\t4M2D4M\n"
            "q\tempty\t-inf\t0\t0\t0\t0\t0\t0\t*\n"
            "q\tsame\t80\t1\t8\t1\t8\t1\t1\t8M\n");
  EXPECT_THAT(table("softsw align q.fa t.fa --mode global" + hard_)["cigar"],
              ElementsAre("2D4M2D4M2D", "8I", "8M"));
  auto fitted = table("softsw align q.fa t.fa --mode fit" + hard_);
  EXPECT_THAT(fitted["cigar"], ElementsAre("4M2D4M", "8I", "8M"));
  EXPECT_THAT(fitted["target_start"], ElementsAre("3", "0", "1"));
  EXPECT_THAT(table("softsw align t.fa q.fa --mode overlap" + hard_)["query_end"],
              ElementsAre("12", "0", "8"));
}

TEST_F(Align, GivesTheLibrarysScoresAndPosteriorsAndTheirMeanAsConfidence) {
  const auto blosum = SubstitutionTable::built_in("BLOSUM62");
  const std::array<std::string, 3> targets{"PPWWWWAACCCCPP", "", "WWWWCCCC"};
  const jobs::Inputs<float> inputs{make_batch<float>({{8, 14}, {8, 0}, {8, 8}},
                                                     [&](int pair, int i, int j) {
                                                       return blosum.score(
                                                           blosum.code("WWWWCCCC"[i]),
                                                           blosum.code(targets[pair][j]));
                                                     }),
                                   jobs::GapArrays<float>::affine(-13, -1.5), 2};
  auto expected = all_scorers().front().derivatives(inputs, preset("dedal")).posterior;
  double mean = 0;
  for (int i = 0; i < 8; ++i) mean += expected.at(0, i, i < 4 ? i + 2 : i + 4) / 8;
  for (const char* flags : {"", "--decode best", "--posterior p.npy"}) {
    auto columns = table(std::string("softsw align q.fa t.fa ") + flags);
    EXPECT_EQ(floats(columns["score"]), all_scorers().front().scores(inputs, preset("dedal")));
    EXPECT_EQ(columns["cigar"][0], "4M2D4M");
    EXPECT_NEAR(floats(columns["confidence"])[0], mean, 1e-6);
  }
  EXPECT_EQ(saved("p.npy", {3, 8, 14}), expected.values);
}

TEST_F(Align, TellsTheAlphabetAndPrintsFlagsThatDoTheSame) {
  const Outcome nucleotides = run("softsw align dna.fa rna.fa");
  EXPECT_THAT(nucleotides.err, HasSubstr("--alphabet nucleotide --match 2 --mismatch -3"));
  EXPECT_THAT(nucleotides.out, HasSubstr("\t1\t34\t1\t34\t1\t"));
  EXPECT_THAT(run("softsw align q.fa t.fa").err, HasSubstr("--alphabet protein --matrix BLOSUM62"));
  for (const std::string arguments : {"dna.fa rna.fa", "q.fa t.fa --matrix pam250"}) {
    const Outcome first = run("softsw align " + arguments);
    const std::string files = arguments.substr(0, arguments.rfind(".fa") + 3);
    EXPECT_EQ(
        run("softsw align " + files + first.err.substr(first.err.find("using") + 5) + ":").out,
        first.out);
  }
  folder_.write("peptide.fa", ">p\nGATTACA\n");
  EXPECT_THAT(run("softsw align peptide.fa q.fa").err, HasSubstr("protein"));
  folder_.write("protein.fa", ">p\nMKVLEEFPQ\n");
  refuses(1, "protein.fa seems to hold proteins, and dna.fa DNA", "softsw align dna.fa protein.fa");
  folder_.write("typo.fa", ">d\nACGTTGCAAGGCTTAACCGGATAT\nCGCGAETAGC\n");
  refuses(1, "typo.fa: line 3: E is not a letter of DNA", "softsw align dna.fa typo.fa");
}

TEST_F(Align, PutsAQueryWholeOnOneOfItsManyCopies) {
  std::mt19937 engine(0);
  for (const std::string alphabet : {"ACDEFGHIKLMNPQRSTVWY", "ACGT"}) {
    const auto letters = [&](std::size_t count) {
      std::string drawn;
      while (drawn.size() < count) drawn += alphabet[engine() % alphabet.size()];
      return drawn;
    };
    const std::string unit = letters(40);
    std::string diverged = unit;
    for (const int place : {11, 20, 27}) diverged[place] = unit[place] == 'A' ? 'C' : 'A';
    std::array<std::string, 3> targets;
    for (int copy = 0; copy < 12; ++copy) {
      targets[0] += unit;
      targets[1] += letters(10 + engine() % 30) + unit;
      targets[2] += diverged + letters(engine() % 5);
    }
    folder_.write("unit.fa", ">unit\n" + unit);
    folder_.write("copies.fa", ">a\n" + targets[0] + "\n>b\n" + targets[1] + "\n>c\n" + targets[2]);
    for (const std::string line : {"align", "align --mode fit", "search --rank score"}) {
      auto columns = table("softsw " + line + " unit.fa copies.fa");
      EXPECT_THAT(columns["cigar"], ElementsAre("40M", "40M", "40M")) << line;
      EXPECT_THAT(floats(columns["confidence"]), testing::Each(testing::FloatNear(1 / 12.0, 0.01)));
    }
  }
}

TEST_F(Align, CountsNoUnknownLetterAsIdentical) {
  folder_.write("n.fa", ">n\nACGTNRACGU\n");
  folder_.write("x.fa", ">x\nWWNWXB?WWW\n");
  EXPECT_THAT(floats(table("softsw align n.fa n.fa --mode global")["identity"]), ElementsAre(0.8F));
  EXPECT_THAT(floats(table("softsw align x.fa x.fa --mode global")["identity"]), ElementsAre(0.7F));
  EXPECT_THAT(run("softsw align n.fa n.fa --mode global --format text").out,
              HasSubstr("||||  ||||"));
}

TEST_F(Align, QuotesANameThatHasAQuote) {
  folder_.write("odd.fa", ">\"open\nWC\n>5\"end\nWC\n");
  EXPECT_THAT(table("softsw align q.fa odd.fa")["target"],
              ElementsAre(R"("""open")", R"("5""end")"));
}

TEST_F(Align, KeepsANameFromBeingACommentOrAFormula) {
  folder_.write("odd.fa", ">#1\nWWCC\n>=A1\nWWCC\n>'=A1\nWWCC\n>a=b\nWWCC\n");
  EXPECT_THAT(table("softsw align q.fa odd.fa")["target"],
              ElementsAre("'#1", "'=A1", "''=A1", "a=b"));
  for (const char* job : {"align --format paf", "search --format blast6"})
    EXPECT_EQ(run(joined("softsw ", job, " odd.fa q.fa | cut -f1")).out, "'#1\n'=A1\n''=A1\na=b\n");
}

TEST_F(Align, MarksOnlyEachQuerysBestLineOfPafAsPrimary) {
  const auto types = [&](const std::string& job) {
    return run("cat q.fa q.fa | softsw " + job + " - t.fa --format paf | cut -f6,14 | xargs").out;
  };
  EXPECT_EQ(types("align"), "gapped tp:A:S same tp:A:P gapped tp:A:S same tp:A:P\n");
  EXPECT_EQ(types("search"), "same tp:A:P gapped tp:A:S same tp:A:P gapped tp:A:S\n");
}

TEST_F(Align, ScoresAFitThatEndsInAnInsertionAsItsReverse) {
  folder_.write("a.fa", ">a\nACGATCAGCATGTTTTTT\n>b\nTTTTTTGTACGACTAGCA\n");
  folder_.write("b.fa", ">a\nCCCCACGATCAGCATGCCCCCCCC\n>b\nCCCCCCCCGTACGACTAGCACCCC\n");
  EXPECT_THAT(table("softsw align a.fa b.fa --paired --mode fit --temperature 0")["score"],
              ElementsAre("10", "10"));
}

TEST_F(Align, WarnsOfPeptidesThatCouldBeDnaAndOfAnAlignmentAsQueries) {
  folder_.write("cdr.fa", ">a\nCASSGTGGNTGAY\n");
  EXPECT_THAT(run("softsw align cdr.fa cdr.fa").err, HasSubstr("cdr.fa could hold peptides"));
  folder_.write("rows.fa", ">a\nWW-CL\n>b\nWWFCL\n");
  EXPECT_THAT(run("softsw align rows.fa q.fa").err, HasSubstr("rows.fa is an alignment"));
  for (const char* files : {"cdr.fa dna.fa", "cdr.fa cdr.fa --alphabet dna", "q.fa rows.fa"})
    EXPECT_THAT(run(joined("softsw align ", files)).err, testing::Not(HasSubstr("warning")));
}

TEST_F(Align, ScalesItsDefaultsToTheTable) {
  folder_.write(
      "table", "A C G T\nA 20 -30 -30 -30\nC -30 20 -30 -30\nG -30 -30 20 -30\nT -30 -30 -30 20\n");
  EXPECT_THAT(run("softsw align dna.fa rna.fa --matrix table").err,
              HasSubstr("--gap-open -90 --gap-extend -10 --temperature 15"));
  refuses(1, "q.fa: line 2: W is not in the table", "softsw align q.fa q.fa --matrix table");
  refuses(1, "q.fa: line 1: a table", "softsw align q.fa q.fa --matrix q.fa");
  refuses(1, "There are: BLOSUM45", "softsw align q.fa q.fa --matrix BLOSUM63");
}

TEST_F(Align, WarnsOfBlastsSigns) {
  EXPECT_THAT(run("softsw align q.fa t.fa --gap-open 11").err, HasSubstr("sign convention"));
  EXPECT_THAT(run("softsw align q.fa t.fa --gap-open -11").err, testing::Not(HasSubstr("warning")));
}

TEST_F(Align, KeepsTheOrderOverManyWindowsFromPipesAndPaired) {
  // More than it keeps in memory, and more than a window.
  constexpr int count = 4200;
  std::string many;
  std::vector<std::string> names;
  std::vector<float> scores;
  for (int nth = 0; nth < count; ++nth) {
    names.push_back(std::string(200, 'x') + std::to_string(nth));
    scores.push_back(float(11 * (1 + nth % 3)));
    many += ">" + names.back() + "\n" + std::string(1 + nth % 3, 'W') + "\n";
  }
  folder_.write("many.fa", many);
  const std::string flags = " --score-only --matrix BLOSUM62" + hard_;
  auto paired = table("gzip < many.fa | softsw align - many.fa --paired" + flags);
  EXPECT_EQ(paired["query"], names);
  EXPECT_EQ(floats(paired["score"]), scores);
  const auto twice = table("cat q.fa q.fa | softsw align /dev/stdin many.fa" + flags)["target"];
  ASSERT_EQ(twice.size(), 2 * count);
  EXPECT_EQ(std::vector(twice.begin() + count, twice.end()), names);
  refuses(1, "q.fa has 1 and t.fa has 3", "softsw align q.fa t.fa --paired");
}

TEST_F(Align, PrintsWhatTheManualShows) {
  const std::string data = " '" SOFTSW_SOURCE_DIR "'/docs/data/";
  const std::string text =
      run("softsw align" + data + "hemoglobin.fa" + data + "myoglobin.fa --format text").out;
  ASSERT_THAT(text, HasSubstr("\nconfidence "));
  EXPECT_THAT(run("cat '" SOFTSW_SOURCE_DIR "/docs/sequences.md'").out,
              HasSubstr(text.substr(0, text.find("\n\nquery       61"))));
}

TEST_F(Align, DrawsAPictureForEachPair) {
  if (!has_plots) GTEST_SKIP() << "this build has no Cairo";
  folder_.write("odd.fa", ">\xFF\x1b" + std::string(500, 'n') + "\nWWWWCCCC\n");
  ASSERT_EQ(run("softsw align odd.fa t.fa --plot p.png").status, 0);
  for (const char* name : {"p-1.png", "p-2.png", "p-3.png"})
    EXPECT_EQ(folder_.read(name).substr(0, 4), "\x89PNG");
  EXPECT_NE(folder_.read("p-1.png"), folder_.read("p-3.png"));
  EXPECT_THAT(run("softsw align q.fa q.fa --plot p.svg; cat p.svg").out, HasSubstr("<svg"));
  EXPECT_THAT(run("softsw align q.fa q.fa --plot p.PDF; cat p.PDF").out, HasSubstr("%PDF"));
  refuses(1, "must end in .png, .svg or .pdf", "softsw align q.fa q.fa --plot p.jpg");
}

TEST_F(Align, ListsTheLikelyCellsOfItsPosteriorsOnEitherStrand) {
  folder_.write("reads.fa", ">forward\nGCAAGGCTTAACC\n>reverse\nGCTAATCGCGATAT\n");
  auto listed = table(
      "softsw align reads.fa dna.fa --strand both --posterior p.npy --matches m.tsv >/dev/null; "
      "cat m.tsv");
  const std::vector<float> dense = saved("p.npy", {2, 14, 34});
  std::vector<int> cells;
  for (std::size_t nth = 0; nth < listed["pair"].size(); ++nth) {
    cells.push_back((std::stoi(listed["pair"][nth]) * 14 + std::stoi(listed["row"][nth])) * 34 +
                    std::stoi(listed["column"][nth]));
    EXPECT_NEAR(std::stof(listed["probability"][nth]), dense[cells.back()], 1e-6);
  }
  EXPECT_TRUE(std::is_sorted(cells.begin(), cells.end()));
  EXPECT_EQ(cells.size(),
            std::count_if(dense.begin(), dense.end(), [](float p) { return p >= 0.01; }));
  EXPECT_GE(cells.size(), 27);
}

using LargeAlign = CommandTest;

TEST_F(LargeAlign, DecodesAccuratelyWithNoDensePosterior) {
  std::mt19937 engine(1);
  std::string letters(12000, ' ');
  for (char& letter : letters) letter = "ACDEFGHIKLMNPQRSTVY"[engine() % 19];
  folder_.write("a.fa", ">a\n" + letters);
  folder_.write("b.fa", ">b\n" + letters.replace(4998, 4, "WPPPCW"));
  folder_.write("c.fa", ">c\n" + letters.erase(4999, 3));
  // The dense posterior alone would take 1.15 GB.
  auto found = table(memory_cap + "softsw align b.fa c.fa --mode global --matches m.tsv");
  EXPECT_THAT(found["cigar"], ElementsAre("4999M3I7000M"));
  EXPECT_GT(std::stof(found["confidence"].at(0)), 0.99);
  EXPECT_NEAR(std::stoi(run("wc -l < m.tsv").out), 12000, 200);
}

TEST_F(Align, RefusesWhatIsTooLargeAtOnce) {
  folder_.write("long.fa", ">long\n" + std::string(3'200'000, 'W'));
  refuses(1, "limit of 10^13 cells", "softsw align long.fa long.fa");
  folder_.write("long.fa", ">long\n" + std::string(3'000'000, 'W'));
  refuses(1, "--score-only", "softsw align long.fa long.fa --posterior p.npy");
  refuses(1, "would do", "softsw align q.fa t.fa --memory-limit 1K");
  folder_.write("two.fa", ">a\n" + std::string(9000, 'W') + "\n>b\n" + std::string(4000, 'W'));
  refuses(1, "would do. --decode best needs less", "softsw align two.fa two.fa --memory-limit 4M");
  refuses(1, "aligning 9000 x 9000", "softsw align two.fa two.fa --paired --memory-limit 4M");
  refuses(1, "would do. --score-only",
          "softsw align two.fa two.fa --memory-limit 4M --decode best");
  refuses(1, "needs a file", "softsw align q.fa t.fa --posterior -");
  refuses(1, "named twice", "softsw align q.fa t.fa --posterior t.fa");
  refuses(1, "No space left", "softsw align q.fa t.fa >/dev/full");
}

}  // namespace
}  // namespace softsw::test
