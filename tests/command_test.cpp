#include "support/command.hpp"
#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/published.hpp"

namespace softsw::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Command : public CommandTest {
 protected:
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

  void SetUp() override {
    folder_.write("f.npy", npy("<f4", "(3, 4, 6)", bytes_of(floats_.values)));
    folder_.write("d.npy", npy("<f8", "(4, 6)", bytes_of(doubles_.values)));
    folder_.write("l.npy", npy("<i8", "(3, 2)", bytes_of(floats_.lengths)));
  }

  const io::HostBatch<float> floats_ = noise<float>({{4, 6}, {0, 2}, {3, 3}});
  const io::HostBatch<double> doubles_ = noise<double>({{4, 6}});
  const Scorer library_ = all_scorers().front();
};

TEST_F(Command, TakesTransitionsAndWritesTheirGradients) {
  jobs::Inputs<double> inputs{doubles_, jobs::GapArrays<double>::linear(-1)};
  inputs.transitions = {{detail::Transition::mi, noise_array<double>({1, 4, 1}, -2, 1)},
                        {detail::Transition::end, io::HostArray<double>::number(-0.5)}};
  folder_.write("mi.npy",
                npy("<f8", "(4, 1)", bytes_of(inputs.transitions[detail::Transition::mi].values)));
  const auto expected = library_.derivatives(inputs, {});
  const std::string line =
      "softsw matrix d.npy --gap -1 --transition mi=mi.npy --transition end=-0.5";
  EXPECT_TRUE(are_close(scores<double>(line + " --transition-gradient mi=g.npy"), expected.score,
                        1e-12, 0));
  EXPECT_TRUE(are_close(saved("g.npy", {4, 1}),
                        expected.d_transitions.at(detail::Transition::mi).values, 1e-6, 0));
  refuses(1, "end needs the mode local", line + " --mode global");
  refuses(1, "no derivatives unless", line + " --transition-gradient dd=g.npy");
  refuses(2, "one of mm", line + " --transition xy=1");
  refuses(2, "given twice", line + " --transition end=1");
  refuses(1, "broadcast", line + " --transition ii=l.npy");
}

TEST_F(Command, WritesTheLikelyMatches) {
  folder_.write("two.npy", npy("<f8", "(2, 1, 2)", bytes_of<double>({0, 0, -infinity, 0})));
  const std::string line = "softsw matrix two.npy --gap -inf --matches m.tsv";
  const std::string header = "pair\trow\tcolumn\tprobability\n";
  EXPECT_EQ(run(line + " >/dev/null; cat m.tsv").out,
            header + "0\t0\t0\t0.5\n0\t0\t1\t0.5\n1\t0\t1\t1\n");
  EXPECT_EQ(run(line + " --least-probability 0.6 >/dev/null; cat m.tsv").out,
            header + "1\t0\t1\t1\n");
  refuses(1, "over 0 and at most 1", line + " --least-probability 0");
}

TEST_F(Command, PrintsTheLibrarysScoresToTheLastBit) {
  EXPECT_EQ(scores<double>("softsw matrix d.npy"), library_(doubles_, 0, 1));
  EXPECT_EQ(scores<double>("softsw matrix d.npy --gap=-2"), library_(doubles_, -2, 1));
  EXPECT_EQ(scores<double>("softsw matrix d.npy --gap -inf"), library_(doubles_, -infinity, 1));
  EXPECT_EQ(scores<float>(
                "softsw matrix f.npy --lengths l.npy --gap -1 --temperature 0.6 --precision exact"),
            library_(floats_, -1, 0.6));
}

TEST_F(Command, TakesEveryScheduleAndBackEnd) {
  for (const Scorer& scorer : all_scorers()) {
    if (scorer.name.find("warps") != std::string::npos) continue;
    const std::string schedule = scorer.name.substr(scorer.backend.size() + 1);
    EXPECT_EQ(scores<double>("softsw matrix d.npy --backend " + scorer.backend + " --schedule " +
                             schedule),
              scorer(doubles_, 0, 1));
  }
}

TEST_F(Command, SaysWhichKernelsRanIfAsked) {
  const std::string line = "softsw reference --untimed --backend serial --temperature 0";
  const Outcome verbose = run(line + " --verbose");
  EXPECT_THAT(verbose.err, AllOf(HasSubstr("forward: warp max-plus if quicker, else simd max-plus"),
                                 HasSubstr("tiles in simd max-plus: ")));
  EXPECT_EQ(verbose.out, run(line).out);
  EXPECT_THAT(run(line).err, testing::Not(HasSubstr("tiles")));
}

TEST_F(Command, LetsFlagsOverrideAPresetInAnyOrder) {
  const jobs::Inputs<double> inputs{doubles_, jobs::GapArrays<double>::affine(-2, -1)};
  const Model model{Mode::local, Turns::one, TurnCost::extend, End::match, 0};
  EXPECT_EQ(scores<double>("softsw matrix d.npy --min-matches 0 --preset smurf-affine "
                           "--turn-cost extend --gap-open -2 --gap-extend -1"),
            library_.scores(inputs, model));
  EXPECT_EQ(
      scores<double>("softsw matrix d.npy --mode fit --turns none --gap-open -2 --gap-extend -1"),
      library_.scores(inputs, {Mode::fit, Turns::none}));
}

TEST_F(Command, WritesDerivativesAndTheirSlopesInTheShapesOfItsInputs) {
  const jobs::Inputs<float> inputs{
      floats_,
      {noise_array<float>({1, 1, 6}, -2, 1), io::HostArray<float>::number(-1)},
      1,
      {2, 1, -3}};
  const jobs::Direction<float> direction{noise_array<float>({1, 4, 6}, 0, 2),
                                         jobs::GapArrays<float>::affine(0, 2), 0.5};
  folder_.write("o.npy", npy("<f4", "(6,)", bytes_of(inputs.gap.open.values)));
  folder_.write("c.npy", npy("<f4", "(4, 6)", bytes_of(direction.scores.values)));
  folder_.write("w.npy", npy("<f4", "(3,)", bytes_of(inputs.weights)));
  auto columns = table(
      "softsw matrix f.npy --precision exact --lengths l.npy --mode global --gap-open o.npy "
      "--gap-extend -1 "
      "--weights w.npy --gradients --posterior p.npy --gap-open-gradient do.npy "
      "--gap-extend-gradient de.npy --cotangent c.npy --gap-extend-cotangent 2 "
      "--temperature-cotangent 0.5 --vjp r.npy --gap-open-vjp ro.npy");

  const auto first = library_.derivatives(inputs, {Mode::global});
  EXPECT_EQ(floats(columns["score"]), first.score);
  EXPECT_EQ(floats(columns["d_temperature"]), first.d_temperature.values);
  EXPECT_EQ(saved("p.npy", {3, 4, 6}), first.posterior.values);
  EXPECT_EQ(saved("do.npy", {6}), first.d_open.values);
  EXPECT_EQ(saved("de.npy", {}), first.d_extend.values);
  const auto each_pair = floats(columns["d_gap_extend"]);
  EXPECT_NEAR(each_pair[0] + each_pair[1] + each_pair[2], first.d_extend.values[0], 1e-5);
  const auto second = library_.derivatives(inputs, {Mode::global}, &direction);
  EXPECT_EQ(floats(columns["vjp_temperature"]), second.d_temperature.values);
  EXPECT_EQ(saved("r.npy", {3, 4, 6}), second.posterior.values);
  EXPECT_EQ(saved("ro.npy", {6}), second.d_open.values);
}

TEST_F(Command, Decodes) {
  folder_.write("s.npy", npy("<f4", "(3, 4)",
                             bytes_of<float>({-9, 4, -9, -9, -9, -9, -9, 5, -9, -9, -9, -9})));
  EXPECT_EQ(run("softsw matrix s.npy --gap -1 --temperature 0 --decode best").out,
            "pair\tscore\trow_begin\trow_end\tcolumn_begin\tcolumn_end\tpath_score\tcigar\n"
            "0\t8\t0\t2\t1\t4\t8\t1M1D1M\n");
  auto columns = table("softsw matrix f.npy --lengths l.npy --decode sample --samples 2 --seed 9");
  const auto samples = library_.decode<float>({floats_}, {}, {Decoder::sample, 9}, 2);
  EXPECT_THAT(columns["sample"], testing::ElementsAre("0", "1", "0", "1", "0", "1"));
  EXPECT_THAT(columns["cigar"], testing::ElementsAre(samples[0].cigar, samples[1].cigar, "*", "*",
                                                     samples[4].cigar, samples[5].cigar));
}

TEST_F(Command, LeavesItsFilesAsTheyWereWhenItRefuses) {
  folder_.write("p.npy", "precious");
  folder_.write("nan.npy", npy("<f4", "(1,)", bytes_of<float>({float(not_a_number)})));
  const std::string line = "softsw matrix d.npy --posterior p.npy ";
  refuses(1, "would do", line + "--memory-limit 1K");
  refuses(1, "/dev/full: cannot write it: No space", line + "--cotangent 1 --vjp /dev/full");
  refuses(1, "absent/r.npy: cannot write it", line + "--cotangent 1 --vjp absent/r.npy");
  refuses(1, "named twice", line + "--cotangent 1 --vjp ./p.npy");
  refuses(1, "named twice", line + "--gap-gradient d.npy");
  refuses(1, "l.npy: the gap score has the shape 1 x 3 x 2", line + "--gap l.npy");
  refuses(1, "nan.npy: the gap score at pair 0, row 0, column 0 is NaN", line + "--gap nan.npy");
  refuses(1, "nan.npy: the cotangent", line + "--cotangent nan.npy");
  refuses(1, "nan.npy: the weight of pair 0", line + "--weights nan.npy");
  EXPECT_EQ(folder_.read("p.npy"), "precious");
  EXPECT_EQ(run("ls -A | grep softsw").out, "");
}

TEST_F(Command, TakesEmbeddingsAndWritesTheirGradients) {
  const auto batch = embedded<float>({{4, 6}, {0, 2}, {3, 3}}, 5, true);
  const auto& [queries, targets] = *batch.embeddings;
  folder_.write("a.npy", npy("<f4", "(3, 4, 5)", bytes_of(queries.values)));
  folder_.write("b.npy", npy("<f4", "(6, 5)", bytes_of(targets.values)));
  auto columns = table(
      "softsw embeddings a.npy b.npy --precision exact --lengths l.npy --gap -1 --posterior p.npy "
      "--query-gradient "
      "da.npy --target-gradient db.npy --cotangent 1 --query-vjp ra.npy --target-vjp rb.npy");

  const jobs::Inputs<float> inputs{batch, jobs::GapArrays<float>::linear(-1)};
  const auto first = library_.derivatives(inputs, {});
  EXPECT_EQ(floats(columns["score"]), first.score);
  EXPECT_EQ(saved("p.npy", {3, 4, 6}), first.posterior.values);
  EXPECT_EQ(saved("da.npy", {3, 4, 5}), first.d_queries.values);
  EXPECT_EQ(saved("db.npy", {6, 5}), first.d_targets.values);
  const jobs::Direction<float> direction{io::HostArray<float>::number(1)};
  const auto second = library_.derivatives(inputs, {}, &direction);
  EXPECT_EQ(saved("ra.npy", {3, 4, 5}), second.d_queries.values);
  EXPECT_EQ(saved("rb.npy", {6, 5}), second.d_targets.values);

  refuses(1, "a.npy: the embedding at pair 1, row 0", "softsw embeddings a.npy b.npy");
  refuses(1, "a.npy and d.npy: the queries have 5 features", "softsw embeddings a.npy d.npy");
  refuses(2, "--cotangent", "softsw embeddings a.npy b.npy --query-vjp r.npy");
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

TEST_F(Command, IsFastForMatricesAndExactForSequencesUnlessTold) {
  folder_.write("s.fa", ">s\nMKWCHFDEYRMKWCHFDEYR\n");
  folder_.write("w.npy", npy("<f4", "(1, 70, 140)", bytes_of(noise<float>({{70, 140}}).values)));
  const auto is_fast = [&](const std::string& line) {
    return run("softsw " + line + " --verbose").err.find("fast float") != std::string::npos;
  };
  EXPECT_TRUE(is_fast("matrix w.npy"));
  EXPECT_FALSE(is_fast("matrix w.npy --precision exact"));
  EXPECT_FALSE(is_fast("align s.fa s.fa --score-only"));
  EXPECT_TRUE(is_fast("align s.fa s.fa --score-only --precision fast"));
}

TEST_F(Command, PrintsTheScoreBesideAVjpInBothPrecisions) {
  const std::string line =
      "softsw matrix f.npy --lengths l.npy --cotangent 1 --gap -1 --vjp v.npy | cut -f 1,2";
  EXPECT_TRUE(are_close(
      scores<float>(line),
      scores<float>("softsw matrix f.npy --lengths l.npy --gap -1 --precision exact"), 1e-4, 3e-6));
}

TEST_F(Command, NeedsNoGpuForAHostBackEnd) {
  // With NVIDIA's runtime in place of the interpreter.
  const std::string line =
      "LD_PRELOAD= CUDA_VISIBLE_DEVICES= "
      "softsw ";
  const Scorer host{"", jobs::backend_names().back()};
  EXPECT_EQ(scores<double>(line + "matrix d.npy --backend " + host.backend), host(doubles_, 0, 1));
  EXPECT_EQ(
      run(line + "matrix d.npy --decode accurate --gradients --backend " + host.backend).status, 0);
  folder_.write("s.fa", ">s\nMKWCHFDEYRMKWCHFDEYR\n");
  for (const char* job : {"align", "align --hits 2", "search", "search --hits 2 --rank score"}) {
    const Outcome outcome = run(line + job + " s.fa s.fa --backend " +
                                jobs::host_backend_for(jobs::backend_names().front()));
    EXPECT_EQ(outcome.status, 0) << job << outcome.err;
  }
  if (SOFTSW_HAS_CUDA) refuses(1, "no usable GPU", line + "matrix d.npy");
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
  refuses(2, "--gap-extend", "softsw matrix d.npy --gap-open -3");
  refuses(2, "excludes", "softsw matrix d.npy --gap -1 --gap-open -3 --gap-extend -1");
  refuses(2, "--gap-open", "softsw matrix d.npy --gap-open-gradient g.npy");
  refuses(2, "--cotangent", "softsw matrix d.npy --vjp r.npy");
  refuses(2, "--decode sample", "softsw matrix d.npy --samples 3");
  refuses(2, "smurf", "softsw matrix d.npy --preset blast");
  refuses(2, "--memory-limit", "softsw matrix d.npy --memory-limit -4M");
  refuses(1, "end in a match", "softsw matrix d.npy --min-matches 2");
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
