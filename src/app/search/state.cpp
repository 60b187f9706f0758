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
constexpr int format_version = 1;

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

std::string difference(const Identity& a, const Identity& b) {
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  if (in_a == a.end() && in_b == b.end()) return {};
  const auto lacks = [](const Identity& identity, const std::string& label) {
    return std::none_of(identity.begin(), identity.end(),
                        [&](const auto& each) { return each.first == label; });
  };
  if (in_a != a.end() && lacks(b, in_a->first))
    return in_a->first + " (" + in_a->second + "; not the default)";
  if (in_b != b.end() && lacks(a, in_b->first))
    return in_b->first + " (the default; not " + in_b->second + ")";
  if (in_a == a.end() || in_b == b.end()) return "settings";
  return in_b->first + " (" + in_a->second + "; not " + in_b->second + ")";
}

std::string to_text(const State& state) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(std::numeric_limits<double>::max_digits10);
  text << format_name << format_version << "\nsettings " << state.identity.size() << '\n';
  for (const auto& [label, value] : state.identity) text << label << '\t' << value << '\n';
  text << "queries-done " << state.queries_done << "\nrows-done " << state.rows_done
       << "\nrow-bytes " << state.row_bytes << "\nrow-checksum " << state.row_digest
       << "\nblock-queries " << state.block_queries << "\naligning " << state.is_aligning
       << "\ntargets-done " << state.targets_done << "\nhits " << state.hits.size() << '\n';
  for (std::size_t nth = 0; nth < state.hits.size(); ++nth) {
    const Hit& hit = state.hits[nth];
    text << hit.query << ' ' << hit.target << ' ' << hit.score << '\t'
         << (nth < state.rows.size() ? state.rows[nth] : "") << '\n';
  }
  const std::string body = text.str();
  return body + checksum_line(body);
}

State parse_state(const std::string& text) {
  if (text.rfind(format_name, 0) != 0) refuse_damage();
  StateParser parser(text.substr(format_name.size()));
  if (const auto version = parser.number<int>(); version != format_version) {
    refuse("it has format ", version, ", from a later release of softsw");
  }
  const std::size_t last = text.rfind("\nchecksum ") + 1;
  if (text.substr(last) != checksum_line(std::string_view(text).substr(0, last))) refuse_damage();

  State state;
  for (std::int64_t left = parser.count("settings"); left > 0; --left) {
    state.identity.push_back({parser.field('\t'), parser.field('\n')});
  }
  state.queries_done = parser.count("queries-done");
  state.rows_done = parser.count("rows-done");
  state.row_bytes = parser.count("row-bytes");
  state.row_digest = std::uint32_t(parser.count("row-checksum"));
  state.block_queries = parser.count("block-queries");
  state.is_aligning = parser.count("aligning") != 0;
  state.targets_done = parser.count("targets-done");
  for (std::int64_t left = parser.count("hits"); left > 0; --left) {
    const Hit hit{parser.number<std::int64_t>(), parser.number<std::int64_t>(),
                  parser.number<double>()};
    const bool is_float = std::abs(hit.score) <= std::numeric_limits<float>::max();
    if (hit.query < 0 || hit.query >= state.block_queries || hit.target < 0 || !is_float)
      refuse_damage();
    state.hits.push_back(hit);
    state.rows.push_back(parser.field('\n'));
  }
  return state;
}

}  // namespace softsw::search_detail
