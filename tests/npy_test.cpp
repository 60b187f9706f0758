#include "app/io/batch_files.hpp"
#include "support/batches.hpp"
#include "support/files.hpp"

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string six_floats = bytes_of<float>({1, 2, 3, 4, 5, 6});
const std::string two_by_three = npy("<f4", "(2, 3)", six_floats);

class Npy : public testing::Test {
 protected:
  io::AnyBatch read(const std::string& scores, const std::string& lengths = "") {
    folder_.write("scores.npy", scores);
    folder_.write("lengths.npy", lengths);
    return io::read_batch(
        folder_.path("scores.npy"),
        lengths.empty() ? std::nullopt : std::optional(folder_.path("lengths.npy")));
  }

  std::vector<float> floats(const std::string& scores) {
    return std::get<io::HostBatch<float>>(read(scores)).values;
  }

  template <class T>
  std::vector<float> pair_of(const std::string& descr, T first, T second) {
    return floats(npy(descr, "(1, 2)", bytes_of<T>({first, second})));
  }

  void refuses(const std::string& cause, const std::string& scores,
               const std::string& lengths = "") {
    const char* blamed = lengths.empty() ? "scores.npy: " : "lengths.npy: ";
    EXPECT_THAT([&] { read(scores, lengths); },
                testing::ThrowsMessage<Error>(AllOf(HasSubstr(blamed), HasSubstr(cause))));
  }

  TemporaryFolder folder_;
};

TEST_F(Npy, ReadsEveryRealType) {
  EXPECT_THAT(pair_of<std::uint8_t>("|b1", 0, 1), ElementsAre(0, 1));
  EXPECT_THAT(pair_of<std::int8_t>("|i1", -128, 127), ElementsAre(-128, 127));
  EXPECT_THAT(pair_of<std::uint8_t>("|u1", 0, 255), ElementsAre(0, 255));
  EXPECT_THAT(pair_of<std::int16_t>("<i2", -300, 2), ElementsAre(-300, 2));
  EXPECT_THAT(pair_of<std::uint16_t>("<u2", 65535, 2), ElementsAre(65535, 2));
  EXPECT_THAT(pair_of<std::int32_t>("<i4", -70000, 2), ElementsAre(-70000, 2));
  EXPECT_THAT(pair_of<std::uint32_t>("<u4", 1U << 31, 2), ElementsAre(0x1p31F, 2));
  EXPECT_THAT(pair_of<std::int64_t>("<i8", -(1LL << 40), 2), ElementsAre(-0x1p40F, 2));
  EXPECT_THAT(pair_of<std::uint64_t>("<u8", 1ULL << 63, 2), ElementsAre(0x1p63F, 2));
  EXPECT_THAT(pair_of<long double>("<f16", -1.5, 2), ElementsAre(-1.5, 2));
}

TEST_F(Npy, ReadsHalves) {
  EXPECT_THAT(pair_of<std::uint16_t>("<f2", 0xBE00, 0x7BFF), ElementsAre(-1.5, 65504));
  EXPECT_THAT(pair_of<std::uint16_t>("<f2", 0x0001, 0xFC00), ElementsAre(0x1p-24F, -infinity));
  refuses("NaN", npy("<f2", "(1, 1)", bytes_of<std::uint16_t>({0x7E00})));
}

TEST_F(Npy, KeepsDoubles) {
  const auto batch = read(npy("<f8", "(1, 1, 1)", bytes_of<double>({0.1})));
  EXPECT_THAT(std::get<io::HostBatch<double>>(batch).values, ElementsAre(0.1));
}

TEST_F(Npy, ReadsBigEndian) {
  EXPECT_THAT(pair_of<std::uint32_t>(">f4", 0x0000803F, 0x000000C0), ElementsAre(1, -2));
}

TEST_F(Npy, ReordersFortranOrder) {
  const auto data = bytes_of<float>({0, 100, 10, 110, 1, 101, 11, 111, 2, 102, 12, 112});
  EXPECT_THAT(
      floats(npy_with_header("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2, 3)}", data)),
      ElementsAre(0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112));
}

TEST_F(Npy, ReadsEveryVersionAndSpellingOfTheHeader) {
  for (const char* header : {"{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }",
                             R"({"shape":(2,3,),"fortran_order":False,"descr":"f4"})"}) {
    for (const char version : {1, 2, 3}) {
      EXPECT_THAT(floats(npy_with_header(header, six_floats, version)),
                  ElementsAre(1, 2, 3, 4, 5, 6));
    }
  }
}

TEST_F(Npy, ReadsLengthsOfAnyTypeAndLetsPaddingBeNan) {
  const auto scores = npy("<f4", "(1, 2)", bytes_of<float>({1, float(not_a_number)}));
  for (const auto& lengths : {npy("<i4", "(1, 2)", bytes_of<int>({1, 1})),
                              npy("<f8", "(2,)", bytes_of<double>({1, 1}))}) {
    EXPECT_EQ(std::get<io::HostBatch<float>>(read(scores, lengths)).cells(), 1);
  }
  refuses("pair 0, row 0, column 1 is NaN", scores);
  refuses("+inf", npy("<f8", "(1, 1)", bytes_of<double>({infinity})));
}

TEST_F(Npy, RefusesAFileCutAtAnyByte) {
  for (std::size_t size = 6; size < two_by_three.size(); ++size) {
    refuses("cut short", two_by_three.substr(0, size));
  }
}

TEST_F(Npy, ReadsOrRefusesAHeaderDamagedAtAnyByte) {
  for (std::size_t at = 0; at < two_by_three.size() - six_floats.size(); ++at) {
    for (const char damage : {'\0', '\'', '(', '-', '9', '\xff'}) {
      std::string file = two_by_three;
      file[at] = damage;
      try {
        EXPECT_THAT(floats(file), ElementsAre(1, 2, 3, 4, 5, 6)) << "byte " << at;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("scores.npy: "));
      }
    }
  }
}

TEST_F(Npy, NamesWhatItWasGivenInstead) {
  refuses("empty", "");
  refuses("not a .npy file", "1,2\n3,4\n");
  refuses(".npz", "PK\x03\x04 and so on");
  refuses("gunzip", "\x1f\x8b and so on");
  refuses("format 4", npy_with_header("{}", "", 4));
  refuses("lacks 'descr'", npy_with_header("{}", ""));
  refuses("complex", npy("<c8", "(1, 3)", six_floats));
  refuses("pickled", npy("|O", "(2,)", six_floats));
  refuses("unknown type", npy("", "(2, 3)", six_floats));
  refuses("named fields", npy_with_header("{'descr': [('a', '<f4')]}", ""));
  refuses("several arrays", two_by_three + two_by_three);
  refuses("more data", npy("<f4", "(2, 2)", six_floats));
  refuses("its shape is (6,)", npy("<f4", "(6,)", six_floats));
  refuses("its shape is ()", npy("<f4", "()", six_floats));
}

TEST_F(Npy, RefusesHugeShapesWithoutAllocating) {
  refuses("too large", npy("<f4", "(2147483648, 2147483648, 4)", ""));
  refuses("cut short", npy("<f4", "(1000000, 1000000, 4)", ""));
  refuses("an extent", npy("<f4", "(99999999999999999999, 1)", ""));
  refuses("no values", npy("<f4", "(1000000000, 0, 4)", ""));
  refuses("longer than 2^32", npy("<f4", "(0, 4294967296)", ""));
  refuses("claims 4294967295 bytes", std::string("\x93NUMPY\x02\x00\xff\xff\xff\xff", 12));
}

TEST_F(Npy, RefusesLengthsThatDoNotFit) {
  refuses("lengths 3 x 3", two_by_three, npy("<i4", "(1, 2)", bytes_of<int>({3, 3})));
  refuses("lengths -1 x 3", two_by_three, npy("<i4", "(1, 2)", bytes_of<int>({-1, 3})));
  refuses("must be (1, 2)", two_by_three, npy("<i4", "(2, 1)", bytes_of<int>({1, 1})));
  refuses("1.5", two_by_three, npy("<f4", "(1, 2)", bytes_of<float>({1.5, 1})));
  refuses("booleans", two_by_three, npy("|b1", "(1, 2)", "\x01\x01"));
}

}  // namespace
}  // namespace softsw::test
