#include "app/align/background.hpp"
#include "app/align/balance.hpp"
#include "app/align/strands.hpp"
#include "app/call/session.hpp"
#include "app/search/bias.hpp"
#include "app/search/patterns.hpp"
#include "support/command.hpp"

#include <softsw/search.hpp>

#include <random>

namespace softsw::test {
namespace {

/// Makes sequences, most of them unrelated.
class Significance : public CommandTest {
 protected:
  /// With about the usual share of each amino acid.
  static constexpr std::string_view protein =
      "AAAACDDDEEEFFGGGGHIIIKKKLLLLLMNNPPPQQRRRSSSSTTTVVVWYY";

  std::string drawn(std::string_view from, std::size_t length) {
    std::string letters(length, ' ');
    for (char& letter : letters) letter = from[engine_() % from.size()];
    return letters;
  }

  std::string records(std::string_view from, int count, int shortest, int longest) {
    std::string text;
    for (int nth = 0; nth < count; ++nth) {
      text += ">r" + std::to_string(nth) + "\n" +
              drawn(from, shortest + engine_() % (longest - shortest + 1)) + "\n";
    }
    return text;
  }

  std::string mutated(std::string letters, std::string_view from, unsigned percent) {
    for (char& letter : letters) {
      if (engine_() % 100 < percent) letter = drawn(from, 1)[0];
    }
    return letters;
  }

  /// Short ones, since a start measures chance only up to the longest.
  void write_family(int targets) {
    const std::string query = drawn(protein, 19);
    folder_.write("q.fa", ">query\n" + query + "\n" + records(protein, 2, 5, 19));
    folder_.write("t.fa", records(protein, targets, 0, 19) + ">far\n" +
                              mutated(query, protein, 25) + "\n>same\n" + query + "\n");
  }

  const std::string search_ = "'" SOFTSW_COMMAND "' search q.fa t.fa ";
  /// For what would take long on the interpreter.
  const std::string on_host_ = search_ + "--backend " + jobs::backend_names().back() + " ";
  std::mt19937 engine_{1};
};

TEST_F(Significance, BalancesAnyTableSoThatAnAlignmentsMeanWeightNeitherGrowsNorFalls) {
  folder_.write("p.fa", records(protein, 1, 30, 30));
  folder_.write("d.fa", records("ACGT", 1, 30, 30));
  ScoringChoices own;
  own.matrix = "PAM250";
  own.gap_open = -15;
  own.gap_extend = -2;
  for (const auto& [name, choices] : {std::pair("p.fa", ScoringChoices()), std::pair("p.fa", own),
                                      std::pair("d.fa", ScoringChoices())}) {
    const auto file = io::SequenceFile::open(folder_.path(name));
    const auto scoring = align::choose_balanced_scoring(choices, preset("dedal"), file, file);
    const double gaps = std::exp(scoring.gap_open) / (1 - std::exp(*scoring.gap_extend));
    const double match = align::Background(*scoring.table).mean_weight(*scoring.table);
    EXPECT_NEAR(match * (1 + gaps) * (1 + gaps), 1, 1e-6) << name;
  }
}

TEST_F(Significance, ChanceHitsNumberAboutE) {
  for (const std::string_view letters : {protein, std::string_view("ACGT")}) {
    folder_.write("q.fa", records(letters, 300, 20, 39));
    folder_.write("t.fa", records(letters, 100, 20, 39));
    const auto evalues = floats(table(on_host_ + "--evalue 1 --score-only")["evalue"]);
    const auto rare = std::count_if(evalues.begin(), evalues.end(), [](float e) { return e < .1; });
    EXPECT_THAT(evalues.size(), testing::AllOf(testing::Gt(150), testing::Lt(450))) << letters;
    EXPECT_THAT(rare, testing::AllOf(testing::Ge(15), testing::Le(45))) << letters;
  }
}

TEST_F(Significance, RanksByEvalueAndKeepsOnlyThoseUpToE) {
  write_family(40);
  auto all = table(search_ + "--evalue 20 --top 3");
  ASSERT_GE(all["target"].size(), 3U);
  EXPECT_EQ(all["target"][0] + all["target"][1], "samefar");
  const auto evalues = floats(all["evalue"]);
  EXPECT_TRUE(evalues[0] < evalues[1] && evalues[1] < 1e-3 && evalues[2] > 1e-3);
  // As in BLAST, E = records x n x m / 2^bits.
  EXPECT_NEAR(std::log2(42 * 19 * 19 / evalues[0]), floats(all["bits"])[0], 0.1);
  EXPECT_THAT(table(search_ + "--evalue 1e-3")["target"], testing::ElementsAre("same", "far"));

  Search request{{folder_.path("q.fa")}, {folder_.path("t.fa")}, folder_.path("own.tsv"), 3};
  request.evalue = 20;
  search(request);
  EXPECT_EQ(table("cat own.tsv"), all);
}

TEST_F(Significance, WithNoFlagEveryHitOnEitherStrandGoesToStandardOutput) {
  const std::string gene = drawn("ACGT", 38);
  std::string targets;
  for (int nth = 0; nth < 12; ++nth)
    targets += joined(">t", nth, '\n',
                      nth < 11 ? gene : align::reverse_complement({"", gene}).letters, '\n');
  folder_.write("q.fa", ">q\n" + gene);
  folder_.write("t.fa", targets);
  auto all = table(search_);
  ASSERT_EQ(all["evalue"].size(), 12U);
  EXPECT_EQ(std::count(all["strand"].begin(), all["strand"].end(), "-"), 1);
  for (const char* flags : {"", "--top 12", "--top 11 --quiet"})
    EXPECT_THAT(run(search_ + flags).err, testing::Not(testing::HasSubstr("--top"))) << flags;
  for (const char* flags : {"--top 11", "--rank score"})
    EXPECT_THAT(run(search_ + flags).err, testing::HasSubstr("A greater --top")) << flags;
  for (const char* flags : {"--rank score", "--match 1", "--mode local", "--preset dedal"})
    EXPECT_EQ(table(search_ + flags).count("evalue"), 0U) << flags;
  for (const char* flags : {"--alphabet dna", "--match 1 --rank evalue"})
    EXPECT_EQ(table(search_ + flags).count("evalue"), 1U) << flags;
  refuses(1, "--rank score has no E-values", search_ + "--rank score --evalue 1");
}

TEST_F(Significance, AShardHasTheEvaluesOfItsDatabase) {
  write_family(38);
  const auto whole = table(search_ + "--evalue 1e-3");
  run("tail -4 t.fa > shard; mv shard t.fa");
  EXPECT_EQ(table(search_ + "--evalue 1e-3 --database-size 40"), whole);
  refuses(1, "alone has 2 records", search_ + "--database-size 1");
}

TEST_F(Significance, AStretchRichInTwoLettersDoesNotOutrankARelative) {
  const std::string domain = drawn(protein, 30);
  folder_.write("q.fa", ">q\n" + domain + drawn("QQQQPPPPA", 49) + "\n");
  folder_.write("t.fa", ">rich\n" + drawn("QQQQPPPPS", 79) + "\n>relative\n" +
                            mutated(domain, protein, 40) + "\n");
  EXPECT_EQ(table(search_ + "--score-only --rank score")["target"].at(0), "rich");
  EXPECT_THAT(table(search_ + "--score-only --evalue 1e-3")["target"],
              testing::ElementsAre("relative"));
}

TEST_F(Significance, BiasedStretchesGiveNoMoreHitsThanEPromises) {
  const std::string hydrophobic = std::string(protein) + "LLLLLLLLLIIIIIIVVVVVVFFFFFAAAAAA" +
                                  "LLLLLLLLLIIIIIIVVVVVVFFFFFAAAAAA";
  const std::string of_cysteines = std::string(protein) + std::string(18, 'C');
  for (const auto& [usual, rich] : {std::pair<std::string, std::string>("ACGT", "AAAAAATTTTTTCG"),
                                    {std::string(protein), hydrophobic},
                                    {std::string(protein), of_cysteines}}) {
    for (const char* name : {"q.fa", "t.fa"}) {
      std::string text;
      for (int nth = 0; nth < 20; ++nth)
        text += joined(">r", nth, '\n', drawn(usual, 10), drawn(rich, 59), drawn(usual, 10), '\n');
      folder_.write(name, text);
    }
    // E promises 2. With their bias, nearly all 400 pairs would be hits.
    EXPECT_LE(table(on_host_ + "--evalue 0.1 --score-only")["evalue"].size(), 6U) << rich;
  }
}

TEST_F(Significance, ACollagenFindsItselfWholeAndNoOther) {
  const auto collagen = [&] {
    std::string letters;
    while (letters.size() < 150) letters += "G" + drawn("PPAE", 1) + drawn("PPKR", 1);
    return letters;
  };
  const std::string own = collagen();
  folder_.write("q.fa", ">q\n" + own);
  folder_.write("t.fa", ">other\n" + collagen() + "\n>itself\n" + own);
  auto found = table(on_host_ + "--evalue 1e-3");
  ASSERT_THAT(found["target"], testing::ElementsAre("itself"));
  EXPECT_GE(std::stoi(found["cigar"][0]), 143);
}

TEST_F(Significance, ABiasDependsOnlyOnTheLettersNearIt) {
  const search_detail::BiasModel model(
      SubstitutionTable::match_mismatch(Alphabet::nucleotide, 1.2, -1.8));
  const std::string letters = drawn("ACGT", 600) + drawn("AAAAAAAAAC", 60) + drawn("ACGT", 600);
  const auto bias_in = [&](const std::string& record) {
    return model.of(record, 400, 400, search_detail::Side::target);
  };
  const search_detail::Bias bias = bias_in(letters);
  EXPECT_NEAR(bias.against(0)[100], 0, 1e-6);
  // Nine in ten letters match an A: ln((0.9 e^1.2 + 0.1 e^-1.8) / 0.954).
  EXPECT_NEAR(bias.against(0)[230], 1.15, 0.2);
  std::string chromosome = letters;
  chromosome.resize(50'000'000, 'A');
  EXPECT_EQ(bias_in(chromosome).gains, bias.gains);
}

TEST_F(Significance, TheTailIsHeavierForAQueryWithThePatternOfRealProteins) {
  const std::string hemoglobin =
      run("softsw fasta '" SOFTSW_SOURCE_DIR "'/docs/data/hemoglobin.fa | tail -1").out;
  const auto slope_of = [](const std::string& letters) {
    return search_detail::tail_slope({"", letters, {}, std::int64_t(letters.size())});
  };
  EXPECT_LT(slope_of(hemoglobin), 0.93);
  EXPECT_GT(slope_of(drawn(protein, 20000)), 0.97);
  for (const char* plain : {"", "W", "XXXXXXXXXXXXXXXX"}) EXPECT_EQ(slope_of(plain), 0.985);
}

TEST_F(Significance, APathEndsWhereAnExactBlockEnds) {
  std::string queries;
  std::string targets;
  for (int nth = 0; nth < 9; ++nth) {
    const std::string block = drawn(protein, 60);
    queries += joined(">r", nth, '\n', drawn(protein, 40), block, drawn(protein, 40), '\n');
    targets += joined(">r", nth, '\n', drawn(protein, 40), block, drawn(protein, 40), '\n');
  }
  folder_.write("q.fa", queries);
  folder_.write("t.fa", targets);
  auto found = table(on_host_ + "--evalue 1e-10");
  ASSERT_EQ(found["cigar"].size(), 9U);
  EXPECT_THAT(floats(found["query_start"]), testing::Each(testing::FloatNear(41, 3)));
  EXPECT_THAT(floats(found["query_end"]), testing::Each(testing::FloatNear(100, 3)));
}

TEST_F(Significance, EachHitOfAPairHasItsOwnEvalue) {
  const std::string query = drawn("ACGT", 60);
  folder_.write("q.fa", ">q\n" + query);
  folder_.write("t.fa", joined(">t\n", query.substr(40), "NNNN", query, "NNNN",
                               align::reverse_complement({"", query.substr(0, 35)}).letters));
  auto found = table(search_ + "--hits 5 --evalue 1e-3");
  EXPECT_THAT(found["cigar"], testing::ElementsAre("60M", "35M", "20M"));
  EXPECT_THAT(found["strand"], testing::ElementsAre("+", "-", "+"));
  // A letter of DNA is worth a little under two bits.
  EXPECT_THAT(floats(found["bits"]),
              testing::Pointwise(testing::FloatNear(5), {111.0F, 65.0F, 38.0F}));
  EXPECT_THAT(table(search_ + "--hits 5 --evalue 1e-12")["cigar"],
              testing::ElementsAre("60M", "35M"));
}

TEST_F(Significance, ARepeatHidesNoWeakerHitElsewhereInALongRecord) {
  std::string repeat;
  while (repeat.size() < 80) repeat += "CA";
  const std::string gene = drawn("ACGT", 40);
  folder_.write("q.fa", ">q\n" + gene + "NNNN" + repeat);
  // The gene lies across the end of the second block.
  folder_.write("t.fa", joined(">t\n", drawn("ACGT", 100), repeat, drawn("ACGT", 4410), gene,
                               "NNNN", drawn("ACGT", 900)));
  for (const char* flags : {"", "--hits 3", "--top 1 --format tsv"}) {
    auto found = table(on_host_ + "--evalue 1e-6 " + flags);
    EXPECT_THAT(floats(found["query_end"]), testing::ElementsAre(testing::FloatNear(40, 2)))
        << flags;
    EXPECT_THAT(found["target_start"], testing::ElementsAre("4591")) << flags;
    EXPECT_EQ(table(on_host_ + "--evalue 1e-6 --score-only")["evalue"], found["evalue"]) << flags;
  }
}

using LargeHits = Significance;

TEST_F(LargeHits, AreFollowedThroughManyBlocksAndBeyondAMatrix) {
  const std::string genome = drawn("ACGT", 12000);
  folder_.write(
      "q.fa", ">blocks\n" + genome.substr(1000, 3000) + "\n>beyond\n" + genome.substr(2000, 9000));
  folder_.write("t.fa", ">t\n" + genome);
  auto found = table(on_host_ + "--evalue 1e-6 --strand forward");
  EXPECT_THAT(found["cigar"], testing::ElementsAre("3000M", "9000M"));
  // A match is 1.82 bits. Random letters have a little bias too, and both lose that share.
  const std::vector<float> bits = floats(found["bits"]);
  EXPECT_NEAR(bits.at(0), 5460, 150);
  EXPECT_NEAR(bits.at(1), 3 * bits.at(0), 150);
  EXPECT_EQ(table(on_host_ + "--evalue 1e-6 --strand forward --score-only")["bits"], found["bits"]);
}

TEST_F(Significance, Blast6HasTwelveColumnsAndNoHeader) {
  folder_.write("q.fa", ">q\nMKWCHFDEYRNPLG\n");
  folder_.write("t.fa", ">t\nAAMKWCHYDEYRNPLG\n");
  EXPECT_THAT(run(search_ + "--format blast6").out,
              testing::MatchesRegex("q\tt\t92.857\t14\t1\t0\t1\t14\t3\t16\t[0-9.]+e-[0-9]+\t"
                                    "[0-9.]+\n"));
}

TEST_F(Significance, RefusesWhatCannotBeBalanced) {
  write_family(1);
  refuses(1, "--mode must be local", search_ + "--evalue 1 --mode global");
  refuses(1, "T cannot be 0", search_ + "--evalue 1 --temperature 0");
  refuses(1, "gaps are too cheap", search_ + "--evalue 1 --gap -1");
  refuses(1, "some match scores over 0", search_ + "--evalue 1 --match 1 --mismatch 1");
}

TEST_F(Significance, GivesTheSameBytesAfterAResumeAndOnAnyRanks) {
  write_family(60);
  const std::string line = search_ + "--evalue 5";
  const std::string expected = run(line).out;
  ASSERT_THAT(expected, testing::HasSubstr("query\tsame"));
  Search request{{folder_.path("q.fa")}, {folder_.path("t.fa")}, folder_.path("own.tsv")};
  request.evalue = 5;
  request.round_cells = 5e3 / std::min(jobs::backend_threads(""), 128);
  request.should_stop = [] { return true; };
  ASSERT_FALSE(search(request).is_finished);
  const std::string resuming = " --checkpoint own.tsv.checkpoint";
  refuses(1, "other E-value (5; not 6)", search_ + "--evalue 6" + resuming);
  EXPECT_EQ(run(line + resuming).out, expected);
  if (SOFTSW_HAS_MPI) {
    EXPECT_EQ(run(on_ranks(3) + line + " --round-cells 999").out, expected);
  }
}

#if SOFTSW_HAS_MPI

TEST_F(Significance, RanksThatShareTheParsingReadAFileAsOneRankDoes) {
  folder_.write("q.fa", records(protein, 2, 10, 20));
  const std::string plain = records(protein, 9, 0, 20);
  const std::string line = search_ + "--rank score --top 99 --score-only --quiet";
  for (const std::string& middle :
       {joined(">wrapped\r\nwc hf\r\n\r\nFC*\r\n"), joined(">odd\nWC1HF\n>\nWW\n"),
        joined(">long\n", drawn(protein, 900), "\n"),
        joined(">stop\nWC.HF\n>absent\nSequence unavailable\n"), joined(">broken\nWC/HF\n")}) {
    folder_.write("t.fa", joined(plain, middle, plain));
    const Outcome alone = run(line);
    const Outcome together = run(on_ranks(3) + line);
    EXPECT_EQ(together.out, alone.out) << middle;
    EXPECT_THAT(together.err, testing::HasSubstr(alone.err));
    EXPECT_EQ(alone.out.empty(), middle.find('/') != std::string::npos);
  }
}

#endif

TEST_F(Significance, PairsThatShareASequenceScoreWithTheBitsOfTiles) {
  const std::string twin = ">twin\n" + drawn(protein, 300) + "\n";
  folder_.write("few.fa", records(protein, 2, 1, 90) + twin);
  folder_.write("many.fa", records(protein, 30, 0, 150) + records(protein, 8, 250, 300) + twin);
  for (const char* files : {"few.fa many.fa", "many.fa few.fa"}) {
    for (const char* model : {"", "--gap -5", "--preset smurf --temperature 1.5"}) {
      const std::string line =
          joined("softsw align --score-only --backend serial ", files, " ", model);
      const auto in_lanes = table(line);
      EXPECT_EQ(in_lanes.at("score").size(), 117U);
      EXPECT_EQ(in_lanes, table(line + " --schedule tiled")) << line;
    }
  }
}

TEST_F(Significance, FastaPrintsAFileAsItIsRead) {
  EXPECT_EQ(run(R"(printf '@a b\r\nacgt\r\n+\r\n!!!!\r\n' | gzip | softsw fasta -)").out,
            ">a\nACGT\n");
}

}  // namespace
}  // namespace softsw::test
