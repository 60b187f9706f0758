#include "base/text.hpp"

#include <softsw/model.hpp>

#include <array>

namespace softsw {
namespace {

struct Preset {
  std::string_view name;
  Model model;
};

constexpr Model local(Turns turns, End end, int min_matches) {
  return {Mode::local, turns, TurnCost::open, end, min_matches};
}

constexpr std::array<Preset, 7> presets{{
    {"default", {}},
    {"smurf", local(Turns::both, End::match, 2)},
    {"smurf-affine", local(Turns::one, End::match, 2)},
    {"dedal", local(Turns::one, End::match, 1)},
    {"saigo-vert", local(Turns::one, End::match, 0)},
    {"orihime", local(Turns::both, End::any, 0)},
    {"needleman-wunsch", {Mode::global}},
}};

}  // namespace

Model preset(std::string_view name) {
  std::string known;
  for (const Preset& each : presets) {
    if (each.name == name) return each.model;
    known += (known.empty() ? "" : ", ") + std::string(each.name);
  }
  refuse("there is no preset '", name, "'. There are: ", known);
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  names.reserve(presets.size());
  for (const Preset& each : presets) names.emplace_back(each.name);
  return names;
}

}  // namespace softsw
