#include "app/search/state.hpp"

#include "app/io/digest.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <sstream>

namespace softsw::search_detail {
namespace {

constexpr std::string_view format_name = "softsw-checkpoint ";

[[noreturn]] void refuse_damage() { refuse("it is damaged"); }

std::string checksum_line(std::string_view body) {
  return "checksum " + std::to_string(io::digest(body)) + "\n";
}

class StateParser {
 public:
  explicit StateParser(const std::string& text) : text_(text) {
    text_.imbue(std::locale::classic());
  }

  template <class Number>
  Number number() {
    Number value{};
    if (!(text_ >> value)) refuse_damage();
    return value;
  }

  std::int64_t count(const std::string& label) {
    std::string word;
    text_ >> word;
    const auto value = number<std::int64_t>();
    if (word != label || value < 0) refuse_damage();
    return value;
  }

  Written written(const std::string& name) {
    return {count(name + "-bytes"), std::uint32_t(count(name + "-checksum"))};
  }

  /// What follows the next character, up to `end`.
  std::string field(char end) {
    std::string value;
    if (!std::getline(text_.ignore(), value, end)) refuse_damage();
    text_.unget();
    return value;
  }

 private:
  std::istringstream text_;
};

}  // namespace

const std::string* value_in(const Identity& identity, const std::string& label) {
  const auto found = std::find_if(identity.begin(), identity.end(),
                                  [&](const auto& each) { return each.first == label; });
  return found == identity.end() ? nullptr : &found->second;
}

std::string difference(const Identity& a, const Identity& b) {
  for (const auto& [label, value] : a) {
    const std::string* other = value_in(b, label);
    if (other == nullptr || *other != value)
      return joined(label, " (", value, "; not ", other == nullptr ? "the default" : *other, ")");
  }
  for (const auto& [label, value] : b) {
    if (value_in(a, label) == nullptr) return joined(label, " (the default; not ", value, ")");
  }
  return {};
}

std::string to_text(const State& state) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(std::numeric_limits<double>::max_digits10);
  text << format_name << format_version << "\nsettings " << state.identity.size() << '\n';
  for (const auto& [label, value] : state.identity) text << label << '\t' << value << '\n';
  text << "queries-done " << state.queries_done << "\nrows-done " << state.rows_done
       << "\nrow-bytes " << state.rows.bytes << "\nrow-checksum " << state.rows.digest
       << "\nblock-queries " << state.block_queries << "\nscan " << int(state.scan)
       << "\ntargets-done " << state.targets_done << "\ncut-queries " << state.cut_queries
       << "\nfound-bytes " << state.found.bytes << "\nfound-checksum " << state.found.digest
       << "\nhits " << state.hits.size() << '\n';
  for (const RankedPair& hit : state.hits)
    text << hit.query << ' ' << hit.target << ' ' << hit.score << '\n';
  if (state.iterations_done + state.members.bytes + state.profiles.bytes > 0) {
    text << "iterations-done " << state.iterations_done << "\nmember-bytes " << state.members.bytes
         << "\nmember-checksum " << state.members.digest << "\nprofile-bytes "
         << state.profiles.bytes << "\nprofile-checksum " << state.profiles.digest << '\n';
  }
  const std::string body = text.str();
  return body + checksum_line(body);
}

State parse_state(const std::string& text) {
  if (text.rfind(format_name, 0) != 0) refuse_damage();
  StateParser parser(text.substr(format_name.size()));
  State state;
  state.version = parser.number<int>();
  if (state.version > format_version)
    refuse("it has format ", state.version, ", from a later release of softsw");
  const std::size_t last = text.rfind("\nchecksum ") + 1;
  if (text.substr(last) != checksum_line(std::string_view(text).substr(0, last))) refuse_damage();

  for (std::int64_t left = parser.count("settings"); left > 0; --left) {
    state.identity.push_back({parser.field('\t'), parser.field('\n')});
  }
  state.queries_done = parser.count("queries-done");
  state.rows_done = parser.count("rows-done");
  state.rows = parser.written("row");
  state.block_queries = parser.count("block-queries");
  const std::int64_t scan = parser.count(state.version == 1 ? "aligning" : "scan");
  if (scan > int(Scan::gather)) refuse_damage();
  state.scan = Scan(scan);
  state.targets_done = parser.count("targets-done");
  if (state.version > 1) {
    state.cut_queries = parser.count("cut-queries");
    state.found = parser.written("found");
  } else if (state.scan == Scan::align) {
    // Format 1 has the block's rows beside its hits. They are made again.
    state.targets_done = 0;
  }
  for (std::int64_t left = parser.count("hits"); left > 0; --left) {
    const RankedPair hit{parser.number<std::int64_t>(), parser.number<std::int64_t>(),
                         parser.number<double>()};
    const bool is_float = std::abs(hit.score) <= std::numeric_limits<float>::max();
    if (hit.query < 0 || hit.query >= state.block_queries || hit.target < 0 || !is_float)
      refuse_damage();
    state.hits.push_back(hit);
    if (state.version == 1) parser.field('\n');
  }
  if (text.find("\niterations-done ") == std::string::npos) return state;
  state.iterations_done = parser.count("iterations-done");
  state.members = parser.written("member");
  state.profiles = parser.written("profile");
  return state;
}

}  // namespace softsw::search_detail
