#include "app/io/embedded_proteins.hpp"

#include "app/io/embedding_reader.hpp"
#include "app/io/errors.hpp"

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

}  // namespace

EmbeddedProteins::EmbeddedProteins(std::string name, bool are_queries,
                                   std::vector<std::string> names, std::vector<std::string> letters,
                                   std::int64_t features, Values values)
    : name_(std::move(name)),
      are_queries_(are_queries),
      names_(std::move(names)),
      letters_(std::move(letters)),
      features_(features),
      values_(std::move(values)) {
  if (letters_.empty() || features_ == 0) refuse(name_, ": it holds no embeddings");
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
  return {prefix + ".npy", prefix + ".names.txt", prefix + ".letters.txt", prefix + ".lengths.npy",
          prefix + ".whitening.npz"};
}

EmbeddedProteins EmbeddedProteins::open(const std::string& path, bool are_queries) {
  const std::vector<std::string> files = files_of(path);
  const auto vectors =
      about_file(files.at(0), [&] { return std::make_shared<NpyReader>(files[0]); });
  const NpyHeader& header = vectors->header();
  if (header.shape.size() != 2 || header.is_fortran_order)
    refuse(files[0], ": it is not the array that embed wrote");
  EmbeddedProteins proteins(files[0], are_queries, lines_in(files[1]), lines_in(files[2]),
                            header.shape[1], [vectors](std::int64_t first, std::int64_t count) {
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

void EmbeddedProteins::load(Record& record) const {
  about_file(name_, [&] {
    record.vectors = values_(record.first_position * features_, record.length * features_);
    for (std::int64_t end = features_; end <= record.length * features_; end += features_)
      record.vectors[end - 1] = are_queries_ ? last_feature_of_queries : last_feature_of_targets;
    check_finite(record, features_);
  });
}

}  // namespace softsw::io
