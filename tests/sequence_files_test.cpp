#include "io/plain_text.hpp"
#include "io/sequence_file.hpp"
#include "support/files.hpp"

#include <softsw/error.hpp>

#include <gmock/gmock.h>
#include <zlib.h>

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

  static std::string in_utf16(const std::string& text, bool is_little_endian) {
    std::string wide;
    for (const char c : text)
      wide += is_little_endian ? std::string{c, '\0'} : std::string{'\0', c};
    return wide;
  }

  std::string records_of(const std::string& bytes) {
    folder_.write("s.fa", bytes);
    io::SequenceReader reader(io::SequenceFile::open(folder_.path("s.fa")).file);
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
       {clean_, gzipped(clean_),
        gzipped(">a\nMK") + gzipped("") + gzipped("VL\n>b\n>a\nWY") + "\0\0"s,
        "\xEF\xBB\xBF>a\r\nMKVL\r\n>b\r\n\xEF\xBB\xBF>a\r\nWY\r\n\x1a"s, ">a\rMKVL\r>b\r>a\rWY"s,
        "\xFF\xFE" + in_utf16(clean_, true), "\xFE\xFF" + in_utf16(clean_, false),
        in_utf16(clean_, true),
        "\n; note\n> a\tsome prot\xE9in\n\n  mk \nv\xC2\xA0l*\n\n>b \n*\n>a x\nW Y\n"s,
        "#4\t1\n>ss_conf\n9876\n>a\n--MkvL..\n>b\n----\n\0>a\nW-Y\n\0"s,
        "@a x\nMK\nVL\n+a\n@>\n+#\n@b\n\n+\n\n@a\nWY\n+\n;;"s}) {
    EXPECT_EQ(records_of(bytes), "a=MKVL b= a=WY ") << testing::PrintToString(bytes);
  }
}

TEST_F(SequenceFiles, KeepLinesAndCharactersWholeAcrossBlocks) {
  for (const std::size_t length : {32761, 32762, 65531, 65532, 65533}) {
    const std::string letters(length, 'K');
    const std::string text = ">a\r\n" + letters + "\r\n>b\r\nW1";
    for (const std::string& bytes : {text, gzipped(text), in_utf16(text, true)})
      expect_refused(bytes, "line 4");
    EXPECT_EQ(records_of(in_utf16(">ab\n" + letters + "\n>", true) + "\x3D\xD8\x00\xDE"s),
              "ab=" + letters + " \xF0\x9F\x98\x80= ");
  }
}

TEST_F(SequenceFiles, NameARecordThatHasNoName) {
  EXPECT_EQ(records_of(">a\n>\nM*K"), "a= unnamed_2=M*K ");
}

TEST_F(SequenceFiles, AreRefusedWithTheLineAndTheCause) {
  const std::string packed = gzipped(clean_);
  expect_refused("", "it holds no sequences");
  expect_refused(">a\nMKV\nMK7L\n", "line 3: the digit 7 at character 3");
  expect_refused(">a\nMK?L\n", "line 2: '?' at character 3");
  expect_refused(">a\nMK\0L\n"s, "line 2: the byte 0");
  expect_refused(">a\nMKV>b\nWY\n", "line 2: a header begins at character 4");
  expect_refused("MKVL\n", "line 1: a record must begin with '>'");
  expect_refused("HEADER    OXYGEN TRANSPORT\nATOM      1  N", "line 1: this is a PDB structure");
  expect_refused("# STOCKHOLM 1.0\na MKVL\n//\n", "line 1: this is a Stockholm alignment");
  expect_refused("BZh91AY&SY", "line 1: it is packed with bzip2");
  expect_refused("@a\nACGT\n+\nII", "line 4: the file ends inside a FASTQ record");
  expect_refused("@a\nACGT\n+\nIIIII\n", "line 4: a FASTQ record must have as many qualities");
  expect_refused(packed.substr(0, packed.size() - 3), "line 6: the gzip data is cut short");
  expect_refused(packed + "trailing", "line 6: the gzip data is damaged");
  expect_refused("\xFF\xFE>\0a"s, "line 1: its UTF-16 text is cut short");
}

TEST(PlainText, KeepsLettersOfAnyScriptAndNothingThatSteersATerminal) {
  EXPECT_EQ(io::plain_text("sp|P1|\xCE\xB2"), "sp|P1|\xCE\xB2");
  EXPECT_EQ(io::plain_text("prot\xE9in"), "prot\xC3\xA9in");
  EXPECT_EQ(io::plain_text("\x1b[2J\xC2\x9B\x7F\xE2\x80\xA8"), "?[2J???");
  EXPECT_EQ(io::plain_text("\xED\xA0\x80"), "\xC3\xAD\xC2\xA0?");
}

}  // namespace
}  // namespace softsw::test
