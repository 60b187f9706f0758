#pragma once

#include <softsw/options.hpp>
#include <softsw/path.hpp>
#include <softsw/search.hpp>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

namespace softsw::cli {

using Text = std::optional<std::string>;

/// One flag for linear gaps, or two for affine ones.
struct GapFlags {
  Text linear;
  Text open;
  Text extend;

  [[nodiscard]] const Text& first() const { return linear ? linear : open; }
  [[nodiscard]] bool any() const { return linear || open || extend; }
};

/// The flags of every subcommand.
struct Settings {
  /// Numbers, or for `matrix` files too.
  GapFlags gap;
  std::optional<double> temperature;
  Options options;
  std::string backend;
  /// 0 for the default.
  int threads = 0;
};

struct ReferenceFlags {
  bool is_untimed = false;
};

struct EmbeddingFiles {
  Text queries;
  Text targets;
};

struct MatrixFlags {
  /// Either the first, or the other two.
  std::string scores;
  std::string queries;
  std::string targets;
  Text lengths;
  Text weights;

  Text posterior;
  bool gradients = false;
  GapFlags gap_gradient;
  EmbeddingFiles embedding_gradients;

  Text cotangent;
  GapFlags gap_cotangent;
  std::optional<double> temperature_cotangent;
  Text vjp;
  GapFlags gap_vjp;
  EmbeddingFiles embedding_vjps;

  std::optional<Decoder> decoder;
  std::int64_t samples = 1;
  std::uint64_t seed = 0;
  double span_cost = recommended_span_cost;

  [[nodiscard]] bool has_direction() const {
    return cotangent || gap_cotangent.any() || temperature_cotangent;
  }
};

struct SequenceFlags {
  /// Settings has the gaps and the temperature.
  ScoringChoices choices;
  std::optional<Decoder> decoder;
  double span_cost = recommended_span_cost;
  bool is_score_only = false;
  std::optional<Strand> strand;
  std::optional<std::int64_t> hits;
};

enum class AlignFormat { tsv, text, paf };

struct AlignFlags {
  std::string queries;
  std::string targets;
  bool is_paired = false;
  SequenceFlags sequences;
  AlignFormat format = AlignFormat::tsv;
  Text posterior;
  Text plot;
};

struct FastaFlags {
  std::string path;
};

struct SearchFlags {
  /// But for what the other flags hold.
  Search request;
  SequenceFlags sequences;
  bool is_quiet = false;
  double progress_seconds = 30;
};

/// The number that the whole text spells, if it does.
inline std::optional<double> to_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') return {};
  return number;
}

inline ScoringChoices choices_of(const SequenceFlags& flags, const Settings& settings) {
  ScoringChoices choices = flags.choices;
  choices.gap = to_number(settings.gap.linear.value_or(""));
  choices.gap_open = to_number(settings.gap.open.value_or(""));
  choices.gap_extend = to_number(settings.gap.extend.value_or(""));
  choices.temperature = settings.temperature;
  return choices;
}

}  // namespace softsw::cli
