#pragma once

#include "app/align/pair_driver.hpp"
#include "app/search/progress.hpp"

#include <softsw/options.hpp>
#include <softsw/path.hpp>
#include <softsw/search.hpp>

#include <cstdint>
#include <cstdlib>
#include <map>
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

/// What a flag of the form NAME=TEXT gives, by the transitions' numbers.
using TransitionFlags = std::map<int, std::string>;

/// The flags of every subcommand.
struct Settings {
  /// Numbers, or for `matrix` files too.
  GapFlags gap;
  std::optional<double> temperature;
  Options options;
  std::string backend;
  /// 0 for the default.
  int threads = 0;
  bool is_verbose = false;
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
  TransitionFlags transitions;

  Text posterior;
  Text matches;
  double least_probability = usual_least_probability;
  bool gradients = false;
  GapFlags gap_gradient;
  TransitionFlags transition_gradients;
  EmbeddingFiles embedding_gradients;

  Text cotangent;
  GapFlags gap_cotangent;
  TransitionFlags transition_cotangents;
  std::optional<double> temperature_cotangent;
  Text vjp;
  GapFlags gap_vjp;
  TransitionFlags transition_vjps;
  EmbeddingFiles embedding_vjps;

  std::optional<Decoder> decoder;
  std::int64_t samples = 1;
  std::uint64_t seed = 0;
  double span_cost = recommended_span_cost;

  [[nodiscard]] bool has_direction() const {
    return cotangent || gap_cotangent.any() || temperature_cotangent ||
           !transition_cotangents.empty();
  }
};

enum class AlignFormat { tsv, text, paf };

struct AlignFlags {
  std::string queries;
  std::string targets;
  /// But for what Settings holds.
  align::AlignRequest request;
  AlignFormat format = AlignFormat::tsv;
  Text plot;
};

struct FastaFlags {
  std::string path;
};

struct SearchFlags {
  /// But for what Settings holds.
  Search request;
  bool is_quiet = false;
  double progress_seconds = search_detail::usual_progress_seconds;
};

/// The number that the whole text spells, if it does.
inline std::optional<double> to_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') return {};
  return number;
}

/// For a Search or an AlignRequest.
template <class Wanted>
Wanted with_settings(Wanted request, const Settings& settings) {
  request.scoring.gap = to_number(settings.gap.linear.value_or(""));
  request.scoring.gap_open = to_number(settings.gap.open.value_or(""));
  request.scoring.gap_extend = to_number(settings.gap.extend.value_or(""));
  request.scoring.temperature = settings.temperature;
  request.options = settings.options;
  request.backend = settings.backend;
  return request;
}

}  // namespace softsw::cli
