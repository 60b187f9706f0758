#pragma once

#include "base/text.hpp"
#include "model/names.hpp"
#include "plan/call.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace softsw::jobs {

using detail::named;

/// With a unit as the command takes it, such as 4M or 4MiB.
inline std::size_t to_bytes(const std::string& word) {
  std::size_t bytes = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), bytes);
  std::string unit(end + (*end == ' ' ? 1 : 0));
  std::transform(unit.begin(), unit.end(), unit.begin(), detail::to_upper);
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const bool is_meant = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
    if (error == std::errc() && is_meant && bytes <= SIZE_MAX >> shift) return bytes << shift;
    shift += 10;
  }
  refuse("memory_limit must be a count of bytes, not '", word, "'");
}

/// A name that is not one of `option_names` does nothing.
inline void set_option(Options& options, const std::string& name, const std::string& word) {
  if (name == "preset") options.model = preset(word);
  detail::for_each_model_option([&](const auto& option) {
    if (name == option.name_with('_')) option.set(options.model, word, '_');
  });
  if (name == "schedule") options.schedule = named(name, word, detail::schedule_names);
  if (name == "memory_limit") options.memory_limit = to_bytes(word);
  if (name == "precision") options.precision = named(name, word, detail::precision_names);
}

/// Reads "name=value" pairs, with a comma after each, in the order of `option_names`. A list has
/// `+` between its items. Programs that PyTorch or JAX has exported hold this text.
inline detail::Call call_with(std::string_view text) {
  static const detail::Names<detail::Warping> warpings{{"dtw", detail::Warping::dtw},
                                                       {"monotonic", detail::Warping::monotonic}};
  detail::Call call;
  std::istringstream pairs{std::string(text)};
  for (std::string name, word; std::getline(pairs, name, '=') && std::getline(pairs, word, ',');) {
    if (name == "free_ends") std::replace(word.begin(), word.end(), '+', ',');
    if (name == "warping") call.warping = named(name, word, warpings);
    set_option(call.options, name, word);
  }
  return call;
}

inline std::vector<std::string> option_names() {
  std::vector<std::string> names{"preset"};
  detail::for_each_model_option(
      [&](const auto& option) { names.push_back(option.name_with('_')); });
  names.insert(names.end(), {"schedule", "memory_limit", "precision"});
  return names;
}

inline Decoder parse_decoder(std::string_view name) {
  return named("decoder", name, detail::decoder_names);
}

}  // namespace softsw::jobs
