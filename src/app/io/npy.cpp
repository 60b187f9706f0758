#include "app/io/npy.hpp"

#include "app/io/errors.hpp"
#include "app/io/memory.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace softsw::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

[[noreturn]] void refuse_format(const std::string& start) {
  if (start.empty()) refuse("the file is empty");
  if (start.rfind("PK", 0) == 0) {
    refuse("it is a zip archive (.npz or .pt), not a .npy file: use numpy.save");
  }
  if (start.rfind("\x1f\x8b", 0) == 0) refuse("it is compressed: unpack it with gunzip");
  refuse("it is not a .npy file: write it with numpy.save");
}

std::int64_t count_items(const NpyHeader& header) {
  // NumPy's own limit, which ignores extents of 0 too.
  std::int64_t room = std::numeric_limits<std::int64_t>::max() / header.item_bytes;
  std::int64_t count = 1;
  for (const std::int64_t extent : header.shape) {
    if (extent > room) refuse("its shape ", header.shape_text(), " is too large for any file");
    room /= std::max<std::int64_t>(extent, 1);
    count *= extent;
  }
  return count;
}

struct Half {
  std::uint16_t bits;

  operator float() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    float size = std::ldexp(float(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return (bits >> 15) != 0 ? -size : size;
  }
};

template <class Stored, class Real>
void decode_as(const std::string& bytes, Real* values) {
  for (std::size_t item = 0; item < bytes.size() / sizeof(Stored); ++item) {
    Stored stored;
    std::memcpy(&stored, &bytes[item * sizeof stored], sizeof stored);
    values[item] = static_cast<Real>(stored);
  }
}

/// Decodes with the first of the types that has the right size.
template <class... Stored, class Real>
void decode_by_size(int item_bytes, const std::string& bytes, Real* values) {
  (void)((item_bytes == sizeof(Stored) && (decode_as<Stored>(bytes, values), true)) || ...);
}

template <class Real>
void decode(const NpyHeader& header, std::string bytes, Real* values) {
  const int size = header.item_bytes;
  if (header.is_byte_swapped) {
    for (auto item = bytes.begin(); item != bytes.end(); item += size)
      std::reverse(item, item + size);
  }
  if (header.kind == 'f') {
    decode_by_size<Half, float, double, long double>(size, bytes, values);
  } else if (header.kind == 'i') {
    decode_by_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(size, bytes, values);
  } else {
    decode_by_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(size, bytes, values);
  }
}

template <class Real>
std::vector<Real> to_c_order(const std::vector<Real>& fortran,
                             const std::vector<std::int64_t>& shape) {
  std::vector<Real> ordered(fortran.size());
  for (std::size_t from = 0; from < fortran.size(); ++from) {
    std::size_t rest = from;
    std::size_t to = 0;
    for (const std::int64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    ordered[to] = fortran[from];
  }
  return ordered;
}

}  // namespace

NpyReader::NpyReader(const std::string& path) : file_(std::fopen(path.c_str(), "rb")) {
  if (!file_) refuse_with_errno("open");
  header_ = parse_npy_header(read_header_text());
  count_ = count_items(header_);
  data_offset_ = std::ftell(file_.get());
}

std::string NpyReader::read_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, count, file_.get()));
  if (std::ferror(file_.get()) != 0) refuse_with_errno("read");
  return bytes;
}

std::string NpyReader::read_header_text() {
  const std::string start = read_bytes(magic.size());
  if (start != magic) refuse_format(start);
  const auto read_exactly = [&](std::size_t count) {
    std::string bytes = read_bytes(count);
    if (bytes.size() < count) refuse("the file is cut short, inside its header");
    return bytes;
  };

  const int version = std::uint8_t(read_exactly(2)[0]);
  if (version < 1 || version > 3) {
    refuse("it has .npy format ", version, ", and only 1 to 3 are known");
  }
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : read_exactly(version == 1 ? 2 : 4)) {
    length |= std::size_t(std::uint8_t(byte)) << shift;
    shift += 8;
  }
  constexpr std::size_t max_header_bytes = 1 << 20;
  if (length > max_header_bytes) refuse("the header is damaged: it claims ", length, " bytes");
  return read_exactly(length);
}

void NpyReader::refuse_size(std::int64_t data_bytes) const {
  refuse("the file is cut short: shape ", header_.shape_text(), " needs ",
         count_ * header_.item_bytes, " bytes of data, and it has ", data_bytes);
}

template <class Real>
std::vector<Real> NpyReader::read_values() {
  struct stat status {};
  const bool size_is_known = fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode);
  if (size_is_known) {
    const std::int64_t data_bytes = status.st_size - data_offset_;
    if (data_bytes < count_ * header_.item_bytes) refuse_size(data_bytes);
  }
  check_memory("reading it", double(count_) * sizeof(Real) * (header_.is_fortran_order ? 2 : 1));

  // A pipe's header may lie, so its array grows only as the data arrives.
  std::vector<Real> values;
  if (size_is_known) values.reserve(count_);
  constexpr std::int64_t chunk = 1 << 16;
  for (std::int64_t done = 0; done < count_; done += chunk) {
    const std::int64_t items = std::min(chunk, count_ - done);
    std::string bytes = read_bytes(items * header_.item_bytes);
    const auto received = std::int64_t(bytes.size());
    if (received < items * header_.item_bytes) refuse_size(done * header_.item_bytes + received);
    values.resize(done + items);
    decode(header_, std::move(bytes), &values[done]);
  }

  const std::string rest = read_bytes(magic.size());
  if (rest == magic) refuse("it holds several arrays: stack them, and save once");
  if (!rest.empty()) refuse("it has more data than its shape ", header_.shape_text(), " needs");
  if (header_.is_fortran_order) return to_c_order(values, header_.shape);
  return values;
}

template <class Real>
std::vector<Real> NpyReader::read_range(std::int64_t first, std::int64_t count) {
  if (std::fseek(file_.get(), 0, SEEK_END) != 0) refuse_with_errno("read");
  const std::int64_t data_bytes = std::ftell(file_.get()) - data_offset_;
  if (data_bytes < count_ * header_.item_bytes) refuse_size(data_bytes);
  std::fseek(file_.get(), data_offset_ + first * header_.item_bytes, SEEK_SET);
  std::vector<Real> values(count);
  decode(header_, read_bytes(count * header_.item_bytes), values.data());
  return values;
}

template std::vector<float> NpyReader::read_range(std::int64_t, std::int64_t);
template std::vector<double> NpyReader::read_range(std::int64_t, std::int64_t);
template std::vector<float> NpyReader::read_values();
template std::vector<double> NpyReader::read_values();

}  // namespace softsw::io
