#include <softsw/error.hpp>
#include <softsw/substitution.hpp>

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

double entry(const SubstitutionTable& table, char query, char target) {
  return table.score(table.code(query), table.code(target));
}

TEST(Substitution, HasNcbisTables) {
  std::vector<double> tryptophan;
  for (const std::string& name : SubstitutionTable::built_in_names()) {
    tryptophan.push_back(entry(SubstitutionTable::built_in(name), 'W', 'w'));
  }
  EXPECT_THAT(tryptophan, testing::ElementsAre(15, 15, 11, 11, 11, 13, 13, 17));
  const auto blosum = SubstitutionTable::built_in("BLOSUM62");
  EXPECT_EQ(blosum.alphabet(), Alphabet::protein);
  EXPECT_EQ(blosum.code('U'), blosum.code('X'));
  EXPECT_EQ(blosum.code('1'), -1);
}

TEST(Substitution, GivesAnAmbiguousLetterTheMeanOfItsMeanings) {
  const auto table = SubstitutionTable::match_mismatch(Alphabet::nucleotide, 2, -3);
  EXPECT_EQ(entry(table, 'u', 'T'), 2);
  EXPECT_EQ(entry(table, 'R', 'A'), -0.5);
  EXPECT_EQ(entry(table, 'R', 'Y'), -3);
  EXPECT_EQ(entry(table, 'X', 'N'), -1.75);
  std::vector<std::uint8_t> codes;
  table.encode("gat", codes);
  EXPECT_THROW(table.encode("GAE", codes), Error);
  EXPECT_THAT(codes, testing::ElementsAre(2, 0, 3));
}

TEST(Substitution, ReadsRowsInAnyOrderWithOrWithoutLabels) {
  for (const char* text :
       {",A,U\nA,1,-2\n,,\nU,3,-4.5\n", "from/to;A;U\nA;1;-2\nU;3;-4,5\n",
        "\"\",\"A\",\"U\"\n\"A\",1,-2\n\"U\",3,-4.5\n", "A, U\n1, -2\n3, -4.5\n",
        "# note\n a\tu\r\n\nU 3 -4.5\r\nA +1 -2 # end", "\uFEFFA U\n1 -2\n3 -4.5\n"}) {
    const auto table = SubstitutionTable::parse(text);
    EXPECT_EQ(table.alphabet(), Alphabet::nucleotide);
    EXPECT_THAT(table.scores(), testing::ElementsAre(1, -2, 3, -4.5));
    EXPECT_EQ(entry(table, 'T', 'A'), 3);
  }
}

TEST(Substitution, RefusesADamagedTableByItsLine) {
  for (const auto& [text, cause] :
       {std::pair("", "no table"), std::pair(">a\nACGT", "line 1: a table in NCBI's format"),
        std::pair("A A", "each once"),
        std::pair("A C\nA 1", "line 2: the row for A has 1 scores, not 2"),
        std::pair("A C\nA 1 2", "row for C is missing"),
        std::pair("A C\nA 1 2\nA 1 2", "line 3: the row for A is its second"),
        std::pair("A\nA 1,5", "'1,5' is not a score"), std::pair("A\nA nan", "not a score"),
        std::pair("A\n1\n2", "more rows")}) {
    EXPECT_THAT([given = text] { SubstitutionTable::parse(given); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace softsw::test
