#include "app/io/embedding_reader.hpp"

#include "app/io/errors.hpp"
#include "app/io/memory.hpp"
#include "app/io/sequence_reader.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cmath>

namespace softsw::io {
namespace {

constexpr std::int64_t lengths_at_once = 4096;

NpyReader open_array(const std::string& path, std::size_t axes, const std::string& wanted) {
  return about_file(path, [&] {
    if (InputFile::is_stream(path)) refuse("it is read many times, so it cannot be a pipe");
    NpyReader reader(path);
    const auto& shape = reader.header().shape;
    if (shape.size() != axes || shape.back() == 0) {
      refuse("its shape is ", reader.header().shape_text(), ", but must be ", wanted);
    }
    return reader;
  });
}

}  // namespace

void check_finite(const Record& record, std::int64_t features) {
  const auto& vectors = record.vectors;
  const auto bad = std::find_if(vectors.begin(), vectors.end(),
                                [](float value) { return !std::isfinite(value); });
  if (bad == vectors.end()) return;
  refuse("row ", record.first_position + (bad - vectors.begin()) / features, ", in record ",
         record.name, ", has a value that is not finite");
}

EmbeddingReader::EmbeddingReader(const Database& database, const std::optional<InputFile>& names)
    : database_(database),
      vectors_(open_array(database.path, 2, "(positions, features), with the records end to end")),
      lengths_(open_array(*database.lengths, 1, "(records,), with at least one")) {
  if (names) names_ = about_file(names->name(), [&] { return LineReader(*names); });
}

std::int64_t EmbeddingReader::next_length() {
  if (records_ % lengths_at_once == 0) {
    lengths_ahead_ = lengths_.read_range<double>(
        records_, std::min(lengths_at_once, lengths_.header().shape[0] - records_));
  }
  const double length = lengths_ahead_[records_ % lengths_at_once];
  if (!(length >= 0 && length <= SequenceReader::max_length && length == std::floor(length))) {
    refuse("the length of record ", records_, " is not a count up to 10^9");
  }
  if (length > double(vectors_.header().shape[0] - positions_)) {
    refuse("its lengths add up to more than the ", vectors_.header().shape[0], " positions of ",
           database_.path);
  }
  return std::int64_t(length);
}

std::optional<std::string> EmbeddingReader::next_name() {
  for (std::string line; names_->next(line);) {
    const std::size_t first = line.find_first_not_of(" \t>");
    if (first != std::string::npos)
      return detail::plain_text(line.substr(first, line.find_first_of(" \t", first) - first));
  }
  return {};
}

void EmbeddingReader::check_end() {
  if (positions_ != vectors_.header().shape[0]) {
    refuse(*database_.lengths, ": its lengths add up to ", positions_, ", and ", database_.path,
           " has ", vectors_.header().shape[0], " positions");
  }
  if (!names_) return;
  about_file(*database_.names, [&] {
    if (next_name()) refuse("it has more names than the ", records_, " records");
  });
}

std::optional<Record> EmbeddingReader::next() {
  if (records_ == lengths_.header().shape[0]) {
    check_end();
    return {};
  }
  Record record{std::to_string(records_)};
  record.length = about_file(*database_.lengths, [&] { return next_length(); });
  record.first_position = positions_;
  if (names_) {
    about_file(*database_.names, [&] {
      const auto name = next_name();
      if (!name)
        refuse("it has only ", records_, " names, for ", lengths_.header().shape[0], " records");
      record.name = *name;
    });
  }
  ++records_;
  positions_ += record.length;
  return record;
}

void EmbeddingReader::load(Record& record) {
  about_file(database_.path, [&] {
    const std::int64_t width = features();
    check_memory("record " + record.name, double(record.length) * double(width) * sizeof(float));
    if (vectors_.header().is_fortran_order) {
      record.vectors.resize(record.length * width);
      for (std::int64_t k = 0; k < width && record.length > 0; ++k) {
        const auto values = vectors_.read_range<float>(
            k * vectors_.header().shape[0] + record.first_position, record.length);
        for (std::int64_t i = 0; i < record.length; ++i) record.vectors[i * width + k] = values[i];
      }
    } else {
      record.vectors =
          vectors_.read_range<float>(record.first_position * width, record.length * width);
    }
    check_finite(record, width);
  });
}

}  // namespace softsw::io
