#pragma once

#include "app/io/embedded_proteins.hpp"
#include "app/search/judge.hpp"

namespace softsw::search_detail {

/// No random sequence is embedded as a real protein is, so chance is that of real proteins of
/// different folds. docs/embeddings.md says how it was measured.
class EmbeddingEvalues final : public Judge {
 public:
  /// The model that it was measured for.
  static constexpr const char* model = "esm2_t6_8M";

  static bool serves(const io::EmbeddedProteins& targets) {
    return targets.model().find(model) != std::string::npos;
  }

  EmbeddingEvalues(const align::Aligner& aligner, const io::EmbeddedProteins& targets, double most,
                   std::int64_t records)
      : Judge(most, double(records)),
        aligner_(aligner),
        tail_(targets.codebooks() != nullptr ? compact : whole) {}

  [[nodiscard]] std::vector<align::Aligned> run(const std::vector<align::RecordPair>& pairs,
                                                std::vector<align::Aligned> results,
                                                align::Detail detail) const override {
    std::vector<std::size_t> numbers;
    std::vector<align::RecordPair> hits;
    for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
      if (!std::isfinite(results[nth].score)) continue;
      const PairLengths lengths = pairs[nth].lengths();
      results[nth].significance = significance_of(surprise(results[nth].score, lengths), lengths);
      if (!results[nth].significance || detail == align::Detail::score) continue;
      numbers.push_back(nth);
      hits.push_back(pairs[nth]);
    }
    std::vector<align::Aligned> paths = aligner_.run(hits, align::Detail::path);
    for (std::size_t nth = 0; nth < hits.size(); ++nth)
      results[numbers[nth]].hits = std::move(paths[nth].hits);
    return results;
  }

 private:
  /// The surprise is `start` + excess / `scale`.
  struct Tail {
    double start;
    double scale;
  };
  static constexpr Tail compact{2.0, 3.36};
  static constexpr Tail whole{1.8, 5.75};
  /// Unrelated proteins are alike over longer stretches, the longer they are.
  static constexpr double length_power = 0.1;

  [[nodiscard]] double surprise(double score, const PairLengths& lengths) const {
    const double cells = double(lengths.rows) * double(lengths.columns);
    const double excess = (score - std::log(cells)) / std::pow(cells, length_power);
    return std::max(tail_.start + excess / tail_.scale, 0.0);
  }

  const align::Aligner& aligner_;
  Tail tail_;
};

}  // namespace softsw::search_detail
