#include "jobs/names.hpp"
#include "python/call.hpp"

#include <softsw/error.hpp>

#include <charconv>
#include <sstream>

namespace softsw::python {
namespace {

template <class Value>
Value named(const std::string& option, std::string_view word, const jobs::Names<Value>& names) {
  std::string known;
  for (const auto& [name, value] : names) {
    if (name == word) return value;
    known += (known.empty() ? "" : ", ") + name;
  }
  throw Error(option + " must be one of " + known + ", not '" + std::string(word) + "'");
}

std::size_t to_bytes(const std::string& word) {
  std::size_t bytes = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), bytes);
  if (error != std::errc() || *end != '\0')
    throw Error("memory_limit must be a count of bytes, not '" + word + "'");
  return bytes;
}

}  // namespace

Options parse_options(std::string_view text) {
  Options options;
  Model& model = options.model;
  std::istringstream pairs{std::string(text)};
  for (std::string name, word; std::getline(pairs, name, '=') && std::getline(pairs, word, ',');) {
    if (name == "preset") model = preset(word);
    if (name == "mode") model.mode = named(name, word, jobs::mode_names);
    if (name == "turns") model.turns = named(name, word, jobs::turns_names);
    if (name == "turn_cost") model.turn_cost = named(name, word, jobs::turn_cost_names);
    if (name == "end") model.end = named(name, word, jobs::end_names);
    if (name == "min_matches") model.min_matches = named(name, word, jobs::min_matches_names);
    if (name == "schedule") options.schedule = named(name, word, jobs::schedule_names);
    if (name == "memory_limit") options.memory_limit = to_bytes(word);
  }
  return options;
}

Decoder parse_decoder(std::string_view name) { return named("decoder", name, jobs::decoder_names); }

}  // namespace softsw::python
