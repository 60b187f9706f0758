// What users of DNA and of repeats ask of the command: strands, bands, hits and PAF.

#include "app/align/strands.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/command.hpp"

namespace softsw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string random_letters(int length, unsigned seed, std::string_view letters = "ACGT") {
  std::mt19937 engine(seed);
  std::string text;
  while (length-- > 0) text += letters[engine() % letters.size()];
  return text;
}

std::string other_strand(const std::string& letters) {
  return align::reverse_complement({"", letters}).letters;
}

class Reads : public CommandTest {
 protected:
  void SetUp() override {
    folder_.write("genome.fa", ">genome\n" + genome_);
    const std::string read = "NNNNN" + genome_.substr(100, 40) + genome_.substr(143, 30);
    folder_.write("reads.fa", ">plus\n" + read + "\n>minus\n" + other_strand(read));
  }

  const std::string genome_ = random_letters(300, 1);
};

TEST(Complement, CoversAmbiguityCodesAndKeepsRna) {
  EXPECT_EQ(other_strand("ACGTRYSWKMBDHVNX"), "XNBDHVKMWSRYACGT");
  EXPECT_EQ(other_strand("AACGU"), "ACGUU");
}

TEST_F(Reads, OnEitherStrandHavePositionsAsGivenAndACigarAlongTheTarget) {
  auto both = table("softsw align reads.fa genome.fa --strand both --decode best");
  EXPECT_THAT(both["strand"], ElementsAre("+", "-"));
  EXPECT_THAT(both["query_start"], ElementsAre("6", "1"));
  EXPECT_THAT(both["query_end"], ElementsAre("75", "70"));
  EXPECT_THAT(both["target_start"], ElementsAre("101", "101"));
  for (const char* column : {"score", "cigar", "identity", "confidence"})
    EXPECT_EQ(both[column][0], both[column][1]) << column;
  EXPECT_EQ(table("softsw align reads.fa genome.fa --strand reverse")["score"][1],
            both["score"][1]);
  EXPECT_EQ(table("softsw align reads.fa genome.fa --strand both --score-only")["strand"],
            both["strand"]);
  EXPECT_THAT(run("softsw align reads.fa genome.fa --strand both --decode best --format text").out,
              testing::ContainsRegex("strand -.*\n\nquery +70 " + genome_.substr(100, 20)));

  run("softsw align reads.fa genome.fa --strand both --posterior p.npy");
  const auto posterior = saved("p.npy", {2, 75, 300});
  EXPECT_GT(posterior[15 * 300 + 110], 0.99);
  EXPECT_EQ(posterior[(75 + 74 - 15) * 300 + 110], posterior[15 * 300 + 110]);
}

TEST_F(Reads, AreToldOnceOfTheOtherStrandAndProteinsRefuseIt) {
  EXPECT_EQ(run("softsw align reads.fa genome.fa 2>&1 | grep -c 'only one strand'").out, "1\n");
  EXPECT_THAT(run("softsw align reads.fa genome.fa --strand forward").err,
              Not(HasSubstr("only one")));
  folder_.write("p.fa", ">p\nWWLLEEKK\n");
  EXPECT_THAT(run("softsw align p.fa p.fa").err, Not(HasSubstr("strand")));
  refuses(1, "proteins have no strands", "softsw align p.fa p.fa --strand both");
}

TEST_F(Reads, ComeAsPafWhichLeavesOutAPairWithNoMatch) {
  const std::string line = " reads.fa genome.fa --strand both --temperature 0 --format paf";
  run("printf '\\n>empty\\n' >> reads.fa");
  const std::string cigar = table("softsw align reads.fa genome.fa --temperature 0")["cigar"][0];
  const std::string rest =
      "\tgenome\t300\t100\t173\t70\t73\t255\tNM:i:3\ttp:A:P\tsc:f:129\tcf:f:1\tcg:Z:" + cigar +
      "\n";
  const std::string expected = "plus\t75\t5\t75\t+" + rest + "minus\t75\t0\t70\t-" + rest;
  EXPECT_EQ(run("softsw align" + line).out, expected);
  EXPECT_EQ(run("softsw search --output -" + line).out, expected);
}

TEST_F(Reads, GetAWarningIfTheirPathRunsAlongTheBand) {
  folder_.write("moved.fa",
                ">moved\n" + genome_.substr(0, 100) + genome_.substr(110) + "ACGTACGTAC");
  const std::string line = " moved.fa genome.fa --mode global --band ";
  EXPECT_THAT(run("softsw align" + line + "10").err,
              HasSubstr("moved against genome runs along the edge of the band"));
  EXPECT_THAT(run("softsw search --output -" + line + "10").err, HasSubstr("edge of the band"));
  EXPECT_THAT(run("softsw align" + line + "20").err,
              testing::AllOf(HasSubstr("--band 20"), Not(HasSubstr("edge"))));
  refuses(2, "--band must be a whole number from 0, not '-1'", "softsw align" + line + "-1");
}

TEST_F(Reads, MayHangOverAtTheEndsThatAreFree) {
  folder_.write("over.fa", ">over\n" + genome_.substr(260) + random_letters(30, 2));
  const std::string line = "softsw align over.fa genome.fa --free-ends ";
  auto columns = table(line + "target-start,query-end --mode global");
  EXPECT_THAT(columns["cigar"], ElementsAre("40M"));
  EXPECT_THAT(columns["target_start"], ElementsAre("261"));
  EXPECT_EQ(run(line + "target-end,target-start --mode global").out,
            run("softsw align over.fa genome.fa --mode fit").out);
  refuses(1, "free ends need the mode global", line + "query-end");
  refuses(2, "--free-ends must be one of", line + "query --mode global");
}

class Repeats : public CommandTest {
 protected:
  void SetUp() override {
    const std::string unit = random_letters(60, 3);
    folder_.write("unit.fa", ">unit\n" + unit);
    folder_.write("copies.fa", ">none\n" + random_letters(200, 4) + "\n>three\n" +
                                   unit.substr(0, 50) + "NNNN" + other_strand(unit) + "NN" +
                                   unit.substr(20));
  }

  const std::string flags_ = " unit.fa copies.fa --hits 9 --strand both";
};

TEST_F(Repeats, AreEachAHitOnEitherStrandBestFirst) {
  auto columns = table("softsw align" + flags_);
  EXPECT_THAT(columns["hit"], ElementsAre("1", "1", "2", "3"));
  EXPECT_THAT(columns["hit_score"], ElementsAre(testing::_, "120", "100", "80"));
  EXPECT_THAT(columns["strand"], ElementsAre(testing::_, "-", "+", "+"));
  EXPECT_THAT(columns["target_start"], ElementsAre(testing::_, "55", "1", "117"));
  EXPECT_GT(floats(columns["confidence"])[3], 0.9);
  EXPECT_THAT(run("softsw align --format text" + flags_).out,
              HasSubstr("hit 3: score 80, strand +"));
  refuses(1, "cannot go with --decode accurate", "softsw align --decode accurate" + flags_);
  if (!has_plots) return;
  EXPECT_EQ(run("softsw align --plot all.png" + flags_ +
                " && softsw align unit.fa copies.fa --hits 1 --strand both --plot one.png")
                .status,
            0);
  EXPECT_EQ(folder_.read("all-1.png"), folder_.read("one-1.png"));
  EXPECT_NE(folder_.read("all-2.png"), folder_.read("one-2.png"));
}

TEST_F(Repeats, GoThroughASearchAndItsCheckpoint) {
  const std::string expected =
      run("softsw align" + flags_ + " > all; head -1 all; grep three all; grep none all").out;
  if (SOFTSW_HAS_MPI) {
    EXPECT_EQ(run(on_ranks(2) + "'" SOFTSW_COMMAND "' search --rank score" + flags_).out, expected);
  }
  Search search{{folder_.path("unit.fa")}, {folder_.path("copies.fa")}, folder_.path("hits.tsv")};
  search.rank = Rank::score;
  search.hits = 9;
  search.round_cells = 1;
  search.should_stop = [] { return true; };
  ASSERT_FALSE(softsw::search(search).is_finished);
  const auto expect_refused = [](const Search& other, const char* cause) {
    EXPECT_THAT([&] { softsw::search(other); }, testing::ThrowsMessage<Error>(HasSubstr(cause)));
  };
  Search other = search;
  other.strand = Strand::forward;
  expect_refused(other, "other strand (both; not forward)");
  (other = search).hits = 2;
  expect_refused(other, "other hits of a pair (9; not 2)");
  (other = search).options.model.band = 7;
  expect_refused(other, "band 7");

  // It stops after each round, and so also with rows in its state.
  ASSERT_FALSE(softsw::search(search).is_finished);
  search.should_stop = {};
  EXPECT_EQ(softsw::search(search).hits, 4);
  EXPECT_EQ(folder_.read("hits.tsv"), expected);
}

TEST(LongTargets, GiveThePathAndTheConfidenceOfTheWholePair) {
  const align::Scoring scoring{SubstitutionTable::match_mismatch(Alphabet::nucleotide, 2, -3), -9,
                               -4, 1.5};
  const io::Record query{"q", random_letters(16, 5), {}, 16};
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    io::Record target{"t", random_letters(30000, 10 + seed), {}, 30000};
    std::mt19937 engine(seed);
    // No copy, or a few that differ. Over the seeds, some cross the ends of chunks.
    for (unsigned copy = 0; copy < seed % 4; ++copy)
      target.letters.replace(engine() % 29000, 16,
                             std::string(copy, 'N') + query.letters.substr(copy));
    const align::Aligner aligner({scoring,
                                  {preset("dedal")},
                                  jobs::backend_names().back(),
                                  seed % 3 == 0 ? Decoder::best : Decoder::accurate,
                                  0.1});
    const align::Aligned whole =
        aligner.run_whole({{&query, &target}}, align::Detail::alignment).front();
    const align::Aligned found = aligner.run({{&query, &target}}, align::Detail::alignment).front();
    EXPECT_EQ(found.score, whole.score);
    EXPECT_EQ(texts_of({found.hits[0]}), texts_of({whole.hits[0]}));
    EXPECT_TRUE(are_close(found.hits[0].match_posteriors, whole.hits[0].match_posteriors, 1e-6, 0));
  }
}

}  // namespace
}  // namespace softsw::test
