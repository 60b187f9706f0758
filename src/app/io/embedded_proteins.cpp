#include "app/io/embedded_proteins.hpp"

#include "app/io/embedding_reader.hpp"
#include "app/io/errors.hpp"
#include "app/io/whitening.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <utility>

namespace softsw::io {
namespace {

/// Their product is added to every match. `embed` has the same two.
constexpr float last_feature_of_queries = -0.4F;
constexpr float last_feature_of_targets = 1;

std::vector<std::string> lines_in(const std::string& path) {
  const InputFile file(path);
  return about_file(path, [&] {
    std::vector<std::string> lines;
    LineReader reader(file);
    for (std::string line; reader.next(line);) lines.push_back(detail::plain_text(line));
    return lines;
  });
}

Codebooks codebooks_in(const std::string& path) {
  return about_file(path, [&] {
    NpyReader reader(path);
    const auto shape = reader.header().shape;
    if (shape.size() != 3 || shape[0] != Codebooks::books || shape[1] != Codebooks::entries)
      refuse("it is not the codebooks that embed wrote");
    return Codebooks{shape[2], reader.read_values<float>()};
  });
}

}  // namespace

EmbeddedProteins::EmbeddedProteins(std::string name, std::string model, bool are_queries,
                                   std::vector<std::string> names, std::vector<std::string> letters,
                                   Codebooks codebooks, Values values)
    : name_(std::move(name)),
      model_(std::move(model)),
      are_queries_(are_queries),
      names_(std::move(names)),
      letters_(std::move(letters)),
      codebooks_(std::move(codebooks)),
      values_(std::move(values)) {
  if (letters_.empty() || features() == 0) refuse(name_, ": it holds no embeddings");
  auto& entries = codebooks_.vectors;
  if (!std::all_of(entries.begin(), entries.end(), [](float each) { return std::isfinite(each); }))
    refuse(name_, ": its codebooks have a value that is not finite");
  for (auto end = std::size_t(features()); end <= entries.size(); end += features())
    entries[end - 1] = last_feature_of_targets / Codebooks::books;
  while (starts_.size() < letters_.size()) {
    starts_.push_back(census_.positions);
    census_.add(record(census_.records).value());
  }
}

std::vector<std::string> EmbeddedProteins::files_of(const std::string& path) {
  namespace fs = std::filesystem;
  const bool is_array = fs::path(path).extension() == ".npy";
  const std::string prefix = is_array ? fs::path(path).replace_extension().string() : path;
  std::error_code ignored;
  const bool is_other_file =
      !is_array && fs::exists(path, ignored) && !fs::is_directory(path, ignored);
  if (is_other_file || !fs::exists(prefix + ".whitening.npz", ignored)) return {};
  return {prefix + ".npy",         prefix + ".names.txt",     prefix + ".letters.txt",
          prefix + ".lengths.npy", prefix + ".whitening.npz", prefix + ".codebooks.npy"};
}

EmbeddedProteins EmbeddedProteins::open(const std::string& path, bool are_queries) {
  const std::vector<std::string> files = files_of(path);
  const auto vectors =
      about_file(files.at(0), [&] { return std::make_shared<NpyReader>(files[0]); });
  const NpyHeader& header = vectors->header();
  if (header.shape.size() != 2 || header.is_fortran_order)
    refuse(files[0], ": it is not the array that embed wrote");
  const bool is_compact = header.kind == 'u' && header.item_bytes == 1;
  if (is_compact && header.shape[1] != Codebooks::books)
    refuse(files[0], ": it is not the array that embed wrote");
  EmbeddedProteins proteins(files[0], model_of(files[0]), are_queries, lines_in(files[1]),
                            lines_in(files[2]),
                            is_compact ? codebooks_in(files[5]) : Codebooks{header.shape[1], {}},
                            [vectors](std::int64_t first, std::int64_t count) {
                              return vectors->read_range<float>(first, count);
                            });
  const Census& census = proteins.census_;
  if (proteins.names_.size() != proteins.letters_.size() || census.positions != header.shape[0]) {
    refuse(path, ": there are ", proteins.names_.size(), " names for ", census.records,
           " sequences, and ", header.shape[0], " vectors for ", census.positions, " letters");
  }
  return proteins;
}

std::string EmbeddedProteins::name_of(std::int64_t nth) const {
  return names_.empty() ? std::to_string(nth) : names_.at(nth);
}

std::optional<Record> EmbeddedProteins::record(std::int64_t nth) const {
  if (nth >= std::int64_t(starts_.size())) return {};
  return Record{std::to_string(nth), {}, {}, std::int64_t(letters_[nth].size()), starts_[nth]};
}

Record EmbeddedProteins::lettered(const Record& record) const {
  const std::int64_t nth = std::stoll(record.name);
  return {name_of(nth), letters_.at(nth), {}, record.length};
}

void EmbeddedProteins::load(Record& record) const {
  const std::int64_t width = features();
  load_codes(record);
  about_file(name_, [&] {
    record.vectors = codebooks() != nullptr
                         ? codebooks_.decoded(std::exchange(record.codes, {}))
                         : values_(record.first_position * width, record.length * width);
    for (std::int64_t end = width; end <= record.length * width; end += width)
      record.vectors[end - 1] = are_queries_ ? last_feature_of_queries : last_feature_of_targets;
    check_finite(record, width);
  });
}

void EmbeddedProteins::load_codes(Record& record) const {
  if (codebooks() == nullptr) return;
  const std::vector<float> codes = about_file(name_, [&] {
    return values_(record.first_position * Codebooks::books, record.length * Codebooks::books);
  });
  record.codes.assign(codes.begin(), codes.end());
}

}  // namespace softsw::io
