#include "app/io/sequence_file.hpp"
#include "base/text.hpp"
#include "support/files.hpp"

#include <softsw/error.hpp>

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <random>

namespace softsw::test {
namespace {

using namespace std::string_literals;

class SequenceFiles : public testing::Test {
 protected:
  std::string gzipped(const std::string& text) {
    gzFile file = gzopen(folder_.path("packed").c_str(), "wb");
    gzwrite(file, text.data(), unsigned(text.size()));
    gzclose(file);
    return folder_.read("packed");
  }

  std::string packed_with(int filter, const std::string& text) {
    archive* writer = archive_write_new();
    archive_write_add_filter(writer, filter);
    archive_write_set_format_raw(writer);
    archive_write_open_filename(writer, folder_.path("packed").c_str());
    archive_entry* entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
    archive_write_free(writer);
    return folder_.read("packed");
  }

  /// Of the last file that was read.
  std::vector<std::string> warnings() {
    return io::SequenceFile::open(folder_.path("s.fa")).warnings;
  }

  static std::string in_utf16(const std::string& text, bool is_little_endian) {
    std::string wide;
    for (const char c : text)
      wide += is_little_endian ? std::string{c, '\0'} : std::string{'\0', c};
    return wide;
  }

  std::string records_of(const std::string& bytes) {
    folder_.write("s.fa", bytes);
    io::SequenceReader reader = io::SequenceFile::open(folder_.path("s.fa")).reader();
    std::string records;
    while (const auto record = reader.next()) records += record->name + "=" + record->letters + " ";
    return records;
  }

  void expect_refused(const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { records_of(bytes); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("s.fa: " + cause)));
  }

  TemporaryFolder folder_;
  const std::string clean_ = ">a\nMKVL\n>b\n>a\nWY\n";
};

TEST_F(SequenceFiles, GiveTheSameRecordsHoweverTheyWereSaved) {
  for (const std::string& bytes :
       {clean_, gzipped(clean_), gzipped(gzipped(clean_)),
        gzipped(">a\nMK") + gzipped("") + gzipped("VL\n>b\n>a\nWY") + "\0\0"s,
        "\xEF\xBB\xBF>a\r\nMKVL\r\n>b\r\n\xEF\xBB\xBF>a\r\nWY\r\n\x1a"s, ">a\rMKVL\r>b\r>a\rWY"s,
        "\xFF\xFE" + in_utf16(clean_, true), "\xFE\xFF" + in_utf16(clean_, false),
        "\n; note\n> a\tsome prot\xE9in\n\n  mk \nv\xC2\xA0l*\n\n>b \n*\n>a x\nW Y\n"s,
        "#4\t1\n>ss_conf\n9876\n>a\n--MkvL..\n>b\n----\n\0>a\nW-Y\n\0"s,
        "@a x\nMK\nVL\n+a\n@>\n+#\n@b\n\n+\n\n@a\nWY\n+\n;;"s}) {
    EXPECT_EQ(records_of(bytes), "a=MKVL b= a=WY ") << testing::PrintToString(bytes);
  }
}

TEST_F(SequenceFiles, KeepLinesAndCharactersWholeAcrossBlocks) {
  for (const std::size_t length : {32761, 32762, 65531, 65532, 65533}) {
    const std::string letters(length, 'K');
    const std::string text = ">a\r\n" + letters + "\r\n>b\r\nW:";
    for (const std::string& bytes : {text, gzipped(text), "\xFF\xFE" + in_utf16(text, true)})
      expect_refused(bytes, "line 4");
    EXPECT_EQ(
        records_of("\xFF\xFE" + in_utf16(">ab\n" + letters + "\n>", true) + "\x3D\xD8\x00\xDE"s),
        "ab=" + letters + " \xF0\x9F\x98\x80= ");
  }
}

TEST_F(SequenceFiles, AreUnpackedFromEveryFormatAndRefusedIfCutOrDamaged) {
  std::string letters;
  std::mt19937 engine(0);
  for (int nth = 0; nth < 200000; ++nth) letters += "ACDEFGHIKL"[engine() % 10];
  for (const int filter : {ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD}) {
    SCOPED_TRACE(filter);
    EXPECT_EQ(records_of(packed_with(filter, clean_)), "a=MKVL b= a=WY ");
    const std::string whole = packed_with(filter, ">a\n" + letters + "\n");
    EXPECT_TRUE(records_of(whole + packed_with(filter, ">b\nW")) == "a=" + letters + " b=W ");
    EXPECT_THROW(records_of(whole + ">b\nW"), Error);
    for (const std::size_t kept : {std::size_t{20}, whole.size() / 2, whole.size() - 1})
      EXPECT_THROW(records_of(whole.substr(0, kept)), Error) << kept;
    std::string altered = whole;
    altered[whole.size() / 2] ^= 4;
    EXPECT_THROW(records_of(altered), Error);
  }
}

TEST_F(SequenceFiles, LeaveOutPirsDescriptionsAndComments) {
  EXPECT_EQ(records_of("C; made by hand\n>P1;a\nSMALL PEPTIDE\nMK\nVL*\nC;Species: man\n"
                       ">F1;b\n\nWY*\n>P1;c\nstructureX:1abc:1:A\nW-Y*\n>DL;d\nLYSOZYME\nACGT*\n"),
            "P1;a=MKVL F1;b=WY P1;c=WY DL;d=ACGT ");
  EXPECT_EQ(records_of(">P1;a\nMK\nVL\n>P1;b\n>P1;c\nWY*\n"), "P1;a=MKVL P1;b= P1;c=WY ");
  EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr("P1;a is named as in PIR")));
}

TEST_F(SequenceFiles, TakeTitlesBareLettersAndQuestionMarks) {
  for (const std::string title : {"Exported on 3 May: all\n\n", "Proteins\n", "! note\n"})
    EXPECT_EQ(records_of(title + clean_), "a=MKVL b= a=WY ") << title;
  EXPECT_EQ(records_of("mkv\nL?W*\n"), "unnamed_1=MKVLXW ");
  EXPECT_EQ(records_of("  1 acgtacgtac gt\n 13 aa\n"), "unnamed_1=ACGTACGTACGTAA ");
  const std::string lost(30, 'K');
  EXPECT_EQ(records_of(lost + "\n>b\nW"), "unnamed_1=" + lost + " b=W ");
}

TEST_F(SequenceFiles, WarnOnceOfStrayCharactersAndReadADotOutsideAnAlignmentAsAStop) {
  using testing::ElementsAre;
  using testing::EndsWith;
  EXPECT_EQ(records_of(">a\nMKVL\n>odd\nMK7L\n>b\nW_Y1\n"), "a=MKVL odd=MKL b=WY ");
  EXPECT_THAT(warnings(),
              ElementsAre(EndsWith("line 4: record odd has '7' at character 3, which is "
                                   "no letter and is left out, like 2 more in the file")));
  EXPECT_EQ(records_of(">a\nMK\n!VL\n"), "a=MKVL ");
  for (const auto& [text, records] : {std::pair(">a\nMK.VL\n", "a=MK*VL "),
                                      {">b\nWY.\n>a\nMK.VL\n", "b=WY a=MK*VL "},
                                      {">a\nMK.VL\n>b\nMKWVL\n", "a=MK*VL b=MKWVL "},
                                      {">a\nACGTACGT.ACGT\n", "a=ACGTACGTNACGT "}}) {
    EXPECT_EQ(records_of(text), records);
    EXPECT_THAT(warnings(), ElementsAre(testing::HasSubstr("record a has a '.'"))) << text;
  }
  for (const char* text : {">a\nMK.VL\n>b\nMKWV-\n", ">a\nMK.VL\n>b\nMKwwV-\n", ">a\nMKVL.\n",
                           ">a\nMK..VL\n>b\nMKWWVL\n", ">a\n-MK.VL\n"}) {
    EXPECT_THAT(records_of(text), testing::StartsWith("a=MKVL "));
    EXPECT_THAT(warnings(), ElementsAre()) << text;
  }
}

TEST_F(SequenceFiles, WarnOfMissingLettersAndOfANameThatComesTwice) {
  const auto warns = [&](const char* cause) {
    EXPECT_THAT(warnings(), testing::ElementsAre(testing::HasSubstr(cause)));
  };
  EXPECT_EQ(records_of(">lost\nSequence unavailable\n>b\nACGT\n"), "lost= b=ACGT ");
  warns("record lost says 'Sequence unavailable'");
  records_of(">a\tMKVL\n>b\tWY\n");
  warns("all its records are empty");
  records_of(">twin one\nMK\n>b\nW\n>twin two\nVL\n");
  warns("the name twin comes more than once");
}

TEST(NameSample, StaysSmallAndFindsAFileThatComesTwice) {
  io::NameSample sample;
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_EQ(sample.repeated(), std::nullopt);
    std::mt19937_64 engine(0);
    for (int nth = 0; nth < 400'000; ++nth) sample.add(engine());
    EXPECT_LT(sample.hashes.size(), 320'000U);
  }
  EXPECT_NE(sample.repeated(), std::nullopt);
}

TEST_F(SequenceFiles, InBgzfAreRefusedIfCutBetweenBlocks) {
  const auto block = [&](const std::string& text) {
    const std::string rest = gzipped(text).substr(10);
    return "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"s + char(17 + rest.size()) + '\0' + rest;
  };
  const std::string blocks = block(">a\nMK") + block("VL\n");
  EXPECT_EQ(records_of(blocks + block("")), "a=MKVL ");
  expect_refused(blocks, "the BGZF data is cut short");
}

TEST_F(SequenceFiles, NameARecordThatHasNoName) {
  EXPECT_EQ(records_of(">a\n>\nM*K"), "a= unnamed_2=M*K ");
}

TEST_F(SequenceFiles, AreRefusedWithTheLineAndTheCause) {
  const std::string packed = gzipped(clean_);
  expect_refused("", "it holds no sequences");
  expect_refused(">a\nMKV\nMK:L\n", "line 3: ':' at character 3 is a chain break");
  expect_refused(">a\nMK/L\n", "line 2: '/' at character 3 is a chain break");
  expect_refused(">a\n30 31 40\n", "it has more digits and signs than letters");
  expect_refused(">a\nMK\n@b\nAC\n+\nII\n", "line 3: a header begins");
  expect_refused("a\tMKVL\nb\tWY\n", "line 2: a record must begin with '>'");
  expect_refused("x>a\n" + std::string(30, 'K') + "\n>b\nW\n", "line 3: a record must begin");
  expect_refused("a MKVL\n", "line 1: a record must begin with '>'");
  expect_refused(">a\nMK\0L\n"s, "line 2: the byte 0");
  expect_refused(">a\nMKV>b\nWY\n", "line 2: a header begins at character 4");
  expect_refused("name,sequence\n", "line 1: a record must begin with '>'");
  expect_refused("HEADER    OXYGEN TRANSPORT\nATOM      1  N", "line 1: this is a PDB structure");
  expect_refused("# STOCKHOLM 1.0\na MKVL\n//\n", "line 1: this is a Stockholm alignment");
  expect_refused("MUSCLE (3.8) multiple sequence alignment\n\na MKVL\n",
                 "line 1: this is a Clustal");
  expect_refused(" 2 4\na         MKVL\nb         MKVI\n", "line 3: this is a PHYLIP alignment");
  expect_refused("#NEXUS\nbegin data;\n", "line 1: this is a Nexus alignment");
  expect_refused("PileUp\n\n MSF: 4 Type: P Check: 1 ..\n", "line 3: this is an MSF alignment");
  expect_refused("!!AA_MULTIPLE_ALIGNMENT 1.0\n", "line 1: this is an MSF alignment");
  for (const bool is_little_endian : {true, false})
    expect_refused(in_utf16(clean_, is_little_endian), "line 2: the byte 0");
  expect_refused("@a\nACGT\n+\nII", "line 4: the file ends inside a FASTQ record");
  expect_refused("@a\nACGT\n+\nIIIII\n", "line 4: a FASTQ record must have as many qualities");
  expect_refused(packed.substr(0, packed.size() - 3), "the gzip data is cut short");
  std::string altered = packed;
  altered[packed.size() - 6] ^= 1;
  expect_refused(altered, "the gzip data is damaged");
  altered = gzipped(">a\nM:K\n" + std::string(1 << 17, 'W'));
  altered[altered.size() - 6] ^= 1;
  expect_refused(altered, "the gzip data is damaged");
  expect_refused(packed + "trailing", "the gzip data is damaged");
  expect_refused("\xFF\xFE>\0a"s, "line 1: its UTF-16 text is cut short");
}

TEST(PlainText, KeepsLettersOfAnyScriptAndNothingThatSteersATerminal) {
  EXPECT_EQ(detail::plain_text("sp|P1|\xCE\xB2"), "sp|P1|\xCE\xB2");
  EXPECT_EQ(detail::plain_text("prot\xE9in"), "prot\xC3\xA9in");
  EXPECT_EQ(detail::plain_text("\x1b[2J\xC2\x9B\x7F\xE2\x80\xA8"), "?[2J???");
  EXPECT_EQ(detail::plain_text("\xED\xA0\x80"), "\xC3\xAD\xC2\xA0?");
}

}  // namespace
}  // namespace softsw::test
