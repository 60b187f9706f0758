#include "app/align/balance.hpp"

#include "app/align/background.hpp"
#include "app/align/learned_scores.hpp"
#include "model/names.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>

namespace softsw::align {
namespace {

/// In nats.
struct Gaps {
  double open;
  double extend;
};
constexpr Gaps usual_protein_gaps{-4.32, -0.405};
constexpr Gaps usual_nucleotide_gaps{-5.7, -0.63};
/// With cheaper gaps, balance takes so much from each match that relatives gain little.
constexpr double most_gap_weight = 0.15;

void check_model(const Model& model) {
  const Model wanted = preset("dedal");
  detail::for_each_model_option([&](const auto& option) {
    if (model.*option.field == wanted.*option.field) return;
    refuse("E-values need local alignments that each count once, so --", option.name_with('-'),
           " must be ", option.value_in(wanted), ", not ", option.value_in(model));
  });
}

/// The table in nats, with `shift` added. The unknown letter scores the mean of the others, so a
/// run of it never gains.
SubstitutionTable rescaled(const SubstitutionTable& table, double unit, double shift) {
  const Background background(table);
  const char unknown = unknown_letter(table.alphabet());
  const auto members = [&](char letter) {
    std::vector<std::pair<int, double>> shares;
    if (letter != unknown) return decltype(shares){{table.code(letter), 1}};
    for (std::size_t nth = 0; nth < background.letters.size(); ++nth)
      shares.emplace_back(table.code(background.letters[nth]), background.shares[nth]);
    return shares;
  };
  std::string letters = table.letters();
  if (letters.find(unknown) == std::string::npos) letters += unknown;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::setprecision(9);
  for (const char letter : letters) text << ' ' << letter;
  for (const char query : letters) {
    text << '\n' << query;
    for (const char target : letters) {
      double score = 0;
      for (const auto& [a, of_a] : members(query)) {
        for (const auto& [b, of_b] : members(target)) score += of_a * of_b * table.score(a, b);
      }
      text << ' ' << score / unit + shift;
    }
  }
  return SubstitutionTable::parse(text.str());
}

double unit_for(const ScoringChoices& choices, const SubstitutionTable& table) {
  if (choices.temperature == 0.0) refuse("E-values are for sums of alignments, so T cannot be 0");
  if (choices.temperature) return *choices.temperature;
  if (const auto unit = unit_of(table)) return *unit;
  refuse(
      "E-values need a table in which some match scores over 0, and random letters under 0 on "
      "average");
}

/// The table comes to be in nats, as the gap scores are already.
void balance(Scoring& scoring, double unit) {
  const double mean_weight = Background(*scoring.table).mean_weight(*scoring.table, unit);
  const double shift = -2 * std::log1p(gap_weight(scoring)) - std::log(mean_weight);
  if (!std::isfinite(shift)) refuse("the table cannot be balanced at T = ", unit);
  scoring.table = rescaled(*scoring.table, unit, shift);
}

}  // namespace

Scoring usual_protein_scoring() {
  Scoring scoring{SubstitutionTable::parse(learned::table), learned::gap_open, learned::gap_extend,
                  1, "--alphabet protein"};
  balance(scoring, 1);
  return scoring;
}

double gap_weight(const Scoring& scoring) {
  return std::exp(scoring.gap_open) / -std::expm1(scoring.gap_extend.value_or(scoring.gap_open));
}

char unknown_letter(Alphabet alphabet) { return alphabet == Alphabet::protein ? 'X' : 'N'; }

Scoring choose_balanced_scoring(const ScoringChoices& choices, const Model& model,
                                const io::SequenceFile& queries, const io::SequenceFile& targets) {
  check_model(model);
  Scoring scoring = choose_scoring(choices, Mode::local, queries, targets);
  const bool is_protein = scoring.table->alphabet() == Alphabet::protein;
  // Gap scores that a user gives are in the units of a table that they know.
  const bool is_learned = is_protein && !choices.matrix && !choices.match && !choices.mismatch &&
                          !choices.gap && !choices.gap_open && !choices.gap_extend &&
                          !choices.temperature;
  if (is_learned) {
    Scoring usual = usual_protein_scoring();
    usual.warnings = scoring.warnings;
    return usual;
  }
  Gaps gaps = is_protein ? usual_protein_gaps : usual_nucleotide_gaps;
  const double unit = unit_for(choices, *scoring.table);
  if (choices.gap) gaps = {*choices.gap / unit, *choices.gap / unit};
  scoring.gap_open = choices.gap_open ? *choices.gap_open / unit : gaps.open;
  scoring.gap_extend = choices.gap_extend ? *choices.gap_extend / unit : gaps.extend;
  scoring.temperature = 1;
  if (!(*scoring.gap_extend < 0 && gap_weight(scoring) <= most_gap_weight)) {
    refuse("the gaps are too cheap for E-values: at T = ", unit,
           ", exp(open / T) / (1 - exp(extend / T)) must lie between 0 and ", most_gap_weight);
  }
  balance(scoring, unit);
  scoring.flags.resize(scoring.flags.rfind(choices.gap ? " --gap " : " --gap-open "));
  scoring.flags += joined(" --gap-open ", scoring.gap_open * unit, " --gap-extend ",
                          *scoring.gap_extend * unit, " --temperature ", unit);
  return scoring;
}

}  // namespace softsw::align
