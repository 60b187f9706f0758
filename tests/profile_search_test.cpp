// Profiles as queries, and searches in iterations.

#include "app/call/session.hpp"
#include "app/search/family.hpp"
#include "app/search/hmmer_text.hpp"
#include "app/search/profile_math.hpp"
#include "app/search/profile_reader.hpp"
#include "app/search/profile_rows.hpp"
#include "support/command.hpp"

#include <softsw/search.hpp>

#include <numeric>
#include <random>

namespace softsw::test {
namespace {

using search_detail::ProfileReader;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<io::Record> profiles_in(const std::string& text) {
  ProfileReader reader(io::InputFile("file", text));
  std::vector<io::Record> all;
  while (auto record = reader.next()) all.push_back(std::move(*record));
  return all;
}

std::string as_hmmer(const std::string& text) {
  return search_detail::hmmer_text(profiles_in(text).at(0));
}

void expect_fault(const std::string& text, const std::string& cause) {
  EXPECT_THAT([&] { profiles_in(text); },
              testing::ThrowsMessage<Error>(HasSubstr("file: line " + cause)));
}

const std::string few_in_a3m = ">seed\nMKVLW\n>gapped\nM-VIW\n>longer\nLRppVLF\n>part\n--ILW\n";
const std::string few_in_stockholm =
    "# STOCKHOLM 1.0\n#=GF ID seed\nseed MK..\ngapped M-..\nlonger LRPP\npart ....\n\n"
    "seed VLW\ngapped VIW\n#=GR gapped SS HHH\nlonger VLF\npart ILW\n//\n";

TEST(ProfileRows, TheirLogarithmIsAsGoodAsAFloat) {
  for (int step = -5000; step <= 5000; ++step) {
    const float number = std::exp(float(step) / 500);
    const double exact = std::log(double(number));
    EXPECT_NEAR(search_detail::plain_log(number), exact, 2.4e-7 * std::abs(exact)) << number;
  }
}

TEST(ProfileFiles, OneAlignmentGivesOneProfileHoweverItIsWritten) {
  const std::string expected = as_hmmer(few_in_a3m);
  for (const std::string& text :
       {few_in_stockholm, "\xEF\xBB\xBF#5\r\n>ss_pred\r\nCCHHH\r\n" + few_in_a3m + '\0',
        std::string(">seed\nMK--\nVLW\n>gapped\nM---VIW\n>longer\nLRPPVLF\n>part\n----ILW\n"),
        std::string(">seed\nmk--vlw\n>gapped\nm---viw\n>longer\nlrppvlf\n>part\n----ilw\n"),
        std::string(">seed\nMK..VLW\n>gapped\nM-..VIW\n>longer\nLRppVLF\n>part\n--..ILW\n")})
    EXPECT_EQ(as_hmmer(text), expected) << text;
}

TEST(ProfileFiles, GapsAreCheaperWhereTheFamilyHasThem) {
  const auto positions = profiles_in(few_in_a3m)[0].profile->positions;
  EXPECT_GT(positions[0].steps[io::Profile::md], positions[2].steps[io::Profile::md] + 0.5);
  EXPECT_GT(positions[1].steps[io::Profile::mi], positions[2].steps[io::Profile::mi] + 0.5);
}

TEST(ProfileFiles, CopiesOfASequenceCountAsOne) {
  std::string copied = ">a\nMKVLWHHC\n";
  for (int nth = 0; nth < 3000; ++nth) copied += ">b\nPEDGNSTA\n";
  const auto once = profiles_in(">a\nMKVLWHHC\n>b\nPEDGNSTA\n")[0].profile->positions[3].scores;
  EXPECT_THAT(profiles_in(copied)[0].profile->positions[3].scores,
              testing::Pointwise(testing::FloatNear(1e-4F), once));
}

TEST(ProfileFiles, WhatIsSavedReadsBack) {
  const io::Record saved = profiles_in(few_in_a3m)[0];
  const auto read =
      profiles_in(as_hmmer(few_in_a3m) + "\n" + as_hmmer(few_in_a3m) + few_in_stockholm);
  ASSERT_EQ(read.size(), 3);
  EXPECT_EQ(read[1].name + read[1].letters, "seedMKVLW");
  for (int at = 0; at < 4; ++at) {
    const auto near = testing::FloatNear(2e-5F);
    EXPECT_THAT(read[1].profile->positions[at].scores,
                testing::Pointwise(near, saved.profile->positions[at].scores));
    EXPECT_THAT(read[1].profile->positions[at].steps,
                testing::Pointwise(near, saved.profile->positions[at].steps));
  }
}

TEST(ProfileFiles, AFaultHasItsLineAndItsCause) {
  const auto with = [](std::string text, const std::string& old, const std::string& other) {
    return text.replace(text.find(old), old.size(), other);
  };
  const std::string model = as_hmmer(few_in_a3m);
  expect_fault(with(model, "HMMER3/f", "HMMER2.0"),
               "1: a model must begin with HMMER3/: hmmconvert");
  expect_fault(with(model, "LENG  5", "LENG  100001"), "3: LENG is '100001'");
  expect_fault(with(model, "amino", "DNA"), "10: the model's ALPH is DNA");
  expect_fault(with(model, "LENG  5", "LENG  6"), "29: the model ends after 5 positions");
  expect_fault(with(model, "LENG  5", "LENG  4"), "26: the model goes on past its LENG");
  expect_fault(with(model, "      2 ", "      2 nan "), "17: 'nan' is neither");
  expect_fault(with(model, "      2 ", "      2 0 "),
               "17: the probabilities of values 1 to 20 sum to");
  expect_fault(with(model, "      2 ", "      3 "), "17: position 2 must come here");
  expect_fault(with(model, "//\n", ""), "28: the file ends inside a model");
  expect_fault(model + "junk\n", "30: after //");
  expect_fault(with(few_in_stockholm, "longer VLF", "longer VL"),
               "11: the alignment is ragged: longer has 6");
  expect_fault(with(few_in_stockholm, "VLF", "V7F"), "11: '7' is neither");
  expect_fault(with(few_in_stockholm, "//\n", ""), "12: the file ends inside an alignment");
  expect_fault(with(few_in_a3m, "M-VIW", "MVIW"), "4: the alignment is ragged: gapped has 4");
  expect_fault(">a\n" + std::string(100'001, 'W'), "2: the alignment has 100001 positions");
  expect_fault(">a\nACGTACGTACGTACGTAC\n>b\nACGTACGTACGTTCGTAC\n",
               "4: the alignment seems to be of DNA");
}

TEST(ProfileFiles, AnyDamageGivesAnErrorOrABalancedProfile) {
  std::mt19937 engine(1);
  const std::array texts{few_in_a3m, few_in_stockholm, as_hmmer(few_in_a3m)};
  constexpr std::string_view signs = "\n\n >#/*-.09eAWw\0\xff";
  int read = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string text = texts[trial % 3];
    for (auto edits = 1 + engine() % 3; edits > 0; --edits)
      text.replace(engine() % (text.size() + 1), engine() % 4, engine() % 3,
                   signs[engine() % signs.size()]);
    try {
      for (const io::Record& record : profiles_in(text)) {
        ASSERT_EQ(record.length, record.letters.size()) << text;
        ASSERT_EQ(record.length, record.profile->positions.size()) << text;
        for (const auto& position : record.profile->positions) {
          const auto shares = search_detail::shares_of(position);
          ASSERT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-4) << text;
        }
        ++read;
      }
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), HasSubstr("file: line "));
    }
  }
  EXPECT_GT(read, 100);
}

/// Each position of the family prefers three letters of its own.
class ProfileSearch : public CommandTest {
 protected:
  static constexpr std::string_view usual = "AAAACDDDEEEFFGGGGHIIIKKKLLLLLMNNPPPQQRRRSSSSTTTVVVWYY";

  std::string stranger(std::size_t length) {
    std::string letters(length, ' ');
    for (char& letter : letters) letter = usual[engine_() % usual.size()];
    return letters;
  }

  /// `from` and `count` choose among the three.
  std::string member(int from = 0, int count = 3) {
    std::string letters;
    for (std::size_t at = 0; at < preferred_.size(); at += 3)
      letters += preferred_[at + from + engine_() % count];
    return letters;
  }

  template <class Draw>
  static std::string records(const std::string& name, int count, Draw draw) {
    std::string text;
    for (int nth = 0; nth < count; ++nth)
      text += ">" + name + std::to_string(nth) + "\n" + draw() + "\n";
    return text;
  }

  /// The far members have none of the letters that the query has.
  void write_chain(int strangers) {
    folder_.write("q.fa", ">q\n" + member(0, 1) + "\n>lone\n" + stranger(20) + "\n>empty\n");
    folder_.write("t.fa", records("near", 12, [&] { return member(); }) +
                              records("other", strangers, [&] { return stranger(30); }) +
                              records("far", 3, [&] { return "GG" + member(1, 2); }));
  }

  std::int64_t count(const std::string& name, const std::string& line) {
    const auto targets = table(line)["target"];
    return std::count_if(targets.begin(), targets.end(),
                         [&](const std::string& each) { return each.rfind(name, 0) == 0; });
  }

  std::mt19937 engine_{1};
  const std::string preferred_ = stranger(std::size_t{3} * 100);
  const std::string search_ = "'" SOFTSW_COMMAND "' search ";
  /// For what would take long on the interpreter.
  const std::string on_host_ = search_ + "--backend " + jobs::backend_names().back() + " ";
};

/// Each search begins with a second of calibration, and these make many.
using LargeProfiles = ProfileSearch;

TEST_F(LargeProfiles, IterationsFindWhatOneSearchCannotAndTheirProfileDoesToo) {
  write_chain(40);
  const std::string line = on_host_ + "q.fa t.fa --evalue 1e-6";
  EXPECT_EQ(count("far", line), 0);
  EXPECT_EQ(count("far", line + " --iterations 3 --save-profile p.hmm"), 3);
  EXPECT_EQ(count("other", line + " --iterations 3"), 0);
  EXPECT_EQ(count("far", "gzip < p.hmm | " + on_host_ + "- t.fa --evalue 1e-6"), 3);
  EXPECT_EQ(run("grep NAME p.hmm").out, "NAME  q\nNAME  lone\n");
  EXPECT_EQ(run(line + " --iterations 3 --top 4").out, run(line + " --iterations 3 | head -5").out);
  // A query that gains no member is searched as it is.
  EXPECT_EQ(run(on_host_ + "q.fa t.fa --iterations 3 | grep ^lone").out,
            run(on_host_ + "q.fa t.fa | grep ^lone").out);
}

TEST_F(ProfileSearch, GivesTheHostsHitsOnTheDefaultBackEnd) {
  folder_.write("a.a3m", few_in_a3m);
  folder_.write("t.fa", records("other", 9, [&] { return stranger(8); }) + ">hit\nGGMKPPVLWGG\n");
  auto found = table(search_ + "a.a3m t.fa --profile --evalue 0.5 --top 1");
  auto expected = table(on_host_ + "a.a3m t.fa --profile --evalue 0.5 --top 1");
  EXPECT_THAT(found["target"], ElementsAre("hit"));
  EXPECT_EQ(found["cigar"], expected["cigar"]);
  EXPECT_THAT(floats(found["score"]),
              testing::Pointwise(testing::FloatNear(1e-5F), floats(expected["score"])));
}

TEST_F(LargeProfiles, PaysForAGapAsHmmerNamesIt) {
  const std::string left = "WCHWMFWYC";
  const std::string right = "HWCYWMCFW";
  folder_.write("plain.a3m", ">q\n" + left + right + "\n");
  folder_.write(
      "t.fa", ">longer\n" + left + "PPP" + right + "\n>shorter\n" + left + right.substr(2) + "\n");
  auto found = table(on_host_ + "plain.a3m t.fa --profile --decode best");
  EXPECT_THAT(found["cigar"], ElementsAre("9M3D9M", "9M2I7M"));
  // Swapping one position's insertion and deletion shows only where a path has them.
  const io::Record plain = profiles_in(folder_.read("plain.a3m"))[0];
  auto changed = *plain.profile;
  auto& steps = changed.positions[8].steps;
  steps[io::Profile::mi] =
      std::log(std::exp(steps[io::Profile::mi]) + std::exp(steps[io::Profile::md]));
  steps[io::Profile::md] = -INFINITY;
  folder_.write(
      "p.hmm",
      search_detail::hmmer_text(
          {"q", plain.letters, {}, plain.length, 0, std::make_shared<io::Profile>(changed)}));
  auto again = table(on_host_ + "p.hmm t.fa --decode best");
  EXPECT_EQ(again["cigar"].at(0), "9M3D9M");
  EXPECT_NE(again["cigar"].at(1), "9M2I7M");
  EXPECT_GT(floats(again["score"])[0], floats(found["score"])[0] + 0.3);
}

TEST_F(ProfileSearch, AMemberCanNeitherConfirmItselfNorBringInItsFamily) {
  const io::Record query{"q", stranger(150), {}, 150};
  const std::string false_member = stranger(150);
  std::string relative = false_member;
  for (std::size_t at = 0; at < relative.size(); at += 5) relative[at] = 'A';
  const auto score_of = [](const io::Profile& profile, const std::string& row) {
    double sum = -profile.own_gain(row);
    for (std::size_t at = 0; at < row.size(); ++at)
      sum += profile.positions[at].scores[io::Profile::code(row[at])];
    return sum;
  };
  const auto alone = search_detail::profile_of_hits(query, {});
  const auto misled = search_detail::profile_of_hits(query, {{false_member}});
  for (const std::string& row : {false_member, relative}) {
    EXPECT_GT(misled.own_gain(row), 50);
    EXPECT_NEAR(score_of(misled, row), score_of(alone, row), 1e-3);
  }
  EXPECT_EQ(misled.own_gain(stranger(150)), 0);
  // A letter counts as much as its match is sure.
  const auto doubted = search_detail::profile_of_hits(
      query, {{false_member, std::string(150, search_detail::certainty_of(0))}});
  EXPECT_NEAR(doubted.information, alone.information, 1e-6);
}

TEST_F(ProfileSearch, WritesA3mForEachQueryAndStrand) {
  folder_.write("q.fa", ">q\nMCEHWDRFYC\n>lone\nPP\n");
  folder_.write("t.fa", ">longer\nGMCEHWppDRFYCG\n>part\nEHWDRFY\n");
  EXPECT_EQ(run(on_host_ + "q.fa t.fa --format a3m --evalue 0.01 | sed 's/evalue=.*//'").out,
            ">q\nMCEHWDRFYC\n>longer 2-13 \nMCEHWppDRFYC\n>part 1-7 \n--EHWDRFY-\n>lone\nPP\n");
  folder_.write("q.fa", ">q\nTTACGGTCATCGAACCTGGATCCGTA\n");
  folder_.write("t.fa", ">t\nTACGGATCCAGGTAATCGATGACCGT\n");
  EXPECT_EQ(run(on_host_ + "q.fa t.fa --format a3m --rank score --decode best | tail -1").out,
            "--ACGGTCATCGAttACCTGGATCCGTA\n");
}

TEST_F(LargeProfiles, HasTheSameBytesOnAnyRanksAndAfterAnyStop) {
  write_chain(30);
  Search request{{folder_.path("q.fa")}, {folder_.path("t.fa")}, folder_.path("hits")};
  request.backend = jobs::backend_names().back();
  request.iterations = 3;
  request.evalue = 1;
  request.save_profile = folder_.path("p.hmm");
  const auto written = [&] { return folder_.read("hits") + folder_.read("p.hmm"); };
  ASSERT_TRUE(search(request).is_finished);
  const std::string whole = written();
  if (SOFTSW_HAS_MPI) {
    const std::string flags =
        "q.fa t.fa --iterations 3 --evalue 1 --output hits --save-profile p.hmm --round-cells 3e4";
    EXPECT_EQ(run("rm hits p.hmm; " + on_ranks(3) + on_host_ + flags).status, 0);
    EXPECT_EQ(written(), whole);
  }
  run("rm hits p.hmm");
  request.round_cells = 2.5e5;
  request.should_stop = [] { return true; };
  int stops = 0;
  while (!search(request).is_finished) ++stops;
  EXPECT_GE(stops, 4);
  EXPECT_EQ(written(), whole);
}

TEST_F(ProfileSearch, RefusesWhatAProfileCannotTake) {
  write_chain(1);
  folder_.write("a.sto", few_in_stockholm);
  folder_.write("dna.fa", ">d\nACGTTGCAAGGCTTAACCGGATATCGCGATTAGC\n");
  refuses(1, "not for DNA", on_host_ + "dna.fa dna.fa --iterations 2");
  refuses(1, "DNA or RNA", on_host_ + "a.sto dna.fa");
  refuses(1, "no scoring flag", on_host_ + "a.sto t.fa --gap -3");
  refuses(1, "no --rank score", on_host_ + "q.fa t.fa --iterations 2 --rank score");
  refuses(1, "from 1 to 100", on_host_ + "q.fa t.fa --iterations 0");
  refuses(1, "q.fa: line 4: the alignment is ragged", on_host_ + "q.fa t.fa --profile");
  refuses(1, "a Stockholm alignment", on_host_ + "a.sto a.sto");
  refuses(1, "named twice", on_host_ + "a.sto t.fa --save-profile a.sto");
}

TEST_F(LargeProfiles, HaveTheChanceHitsThatTheirEValuesPromise) {
  std::string library;
  for (int nth = 0; nth < 60; ++nth) {
    const std::string preferred = stranger(std::size_t{3} * (20 + 2 * nth));
    library += "# STOCKHOLM 1.0\n";
    for (int row = 0; row <= nth; ++row) {
      library += "r" + std::to_string(row) + " ";
      for (std::size_t at = 0; at < preferred.size(); at += 3)
        library += preferred[at + engine_() % 3];
      library += "\n";
    }
    library += "//\n";
  }
  folder_.write("all.sto", library);
  folder_.write("t.fa", records("other", 600, [&] { return stranger(30 + engine_() % 200); }));
  EXPECT_THAT(count("other", on_host_ + "all.sto t.fa --evalue 2 --score-only"),
              testing::AllOf(testing::Gt(60), testing::Lt(240)));
}

}  // namespace
}  // namespace softsw::test
