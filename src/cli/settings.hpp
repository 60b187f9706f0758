#pragma once

#include <softsw/options.hpp>
#include <softsw/path.hpp>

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
  double temperature = 1;
  Options options;
  std::string backend;
};

struct MatrixFlags {
  std::string scores;
  Text lengths;
  Text weights;

  Text posterior;
  bool gradients = false;
  GapFlags gap_gradient;

  Text cotangent;
  GapFlags gap_cotangent;
  std::optional<double> temperature_cotangent;
  Text vjp;
  GapFlags gap_vjp;

  std::optional<Decoder> decoder;
  std::int64_t samples = 1;
  std::uint64_t seed = 0;

  [[nodiscard]] bool has_direction() const {
    return cotangent || gap_cotangent.any() || temperature_cotangent;
  }
};

/// The number that the whole text spells, if it does.
inline std::optional<double> to_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') return {};
  return number;
}

}  // namespace softsw::cli
