#include "app/align/scoring.hpp"

#include "app/align/background.hpp"
#include "app/io/errors.hpp"
#include "plan/checks.hpp"
#include "sources/alphabets.hpp"

#include <cmath>
#include <filesystem>
#include <iomanip>

namespace softsw::align {
namespace {

using detail::contains;

/// docs/sequences.md and docs/embeddings.md have the measurements behind these.
struct Defaults {
  double gap_open;
  double gap_extend;
  double temperature;
};
constexpr Defaults protein_defaults{-13, -1.5, 2};
constexpr Defaults global_protein_defaults{-17, -1, 3.5};
constexpr Defaults nucleotide_defaults{-9, -1, 1.5};
constexpr Defaults embedding_defaults{-4, -0.4, 1};
constexpr const char* default_matrix = "BLOSUM62";
constexpr double default_match = 2;
constexpr double default_mismatch = -3;

std::string text_of(double number) { return joined(std::setprecision(15), number); }

/// Nothing if there are no letters.
std::optional<Alphabet> likely_alphabet(const io::Census& census) {
  const std::int64_t all = census.count_of(detail::protein_letters);
  if (all == 0) return {};
  const double plain = double(census.count_of("ACGTUN")) / double(all);
  const bool could_be_nucleotides = census.count_of(detail::nucleotide_letters) == all;
  return plain > (could_be_nucleotides ? 0.5 : 0.9) ? Alphabet::nucleotide : Alphabet::protein;
}

/// A short peptide can have the letters of DNA.
bool is_surely_nucleotides(const io::Census& census) {
  return likely_alphabet(census) == Alphabet::nucleotide && census.longest() >= 30;
}

Alphabet detect_alphabet(const io::SequenceFile& queries, const io::SequenceFile& targets) {
  for (const auto& [one, other] : {std::pair(&queries, &targets), std::pair(&targets, &queries)}) {
    if (likely_alphabet(one->census) != Alphabet::protein) continue;
    if (!is_surely_nucleotides(other->census)) return Alphabet::protein;
    if (one->census.count_of(detail::nucleotide_letters) == one->census.positions) break;
    refuse(one->file.name(), " seems to hold proteins, and ", other->file.name(),
           " DNA or RNA. Translate one, or choose with --alphabet");
  }
  return Alphabet::nucleotide;
}

/// Nearly all of its letters are bases, and chance would not make a peptide's so.
bool is_plainly_nucleotides(const io::Census& census, std::int64_t least_length) {
  return 10 * census.count_of("ACGTUN") >= 9 * census.positions && census.longest() >= least_length;
}

void warn_of_peptides(const io::SequenceFile& queries, const io::SequenceFile& targets,
                      Scoring& scoring) {
  if (is_plainly_nucleotides(queries.census, 30) || is_plainly_nucleotides(targets.census, 30))
    return;
  for (const io::SequenceFile* each : {&queries, &targets}) {
    if (is_plainly_nucleotides(each->census, 0)) continue;
    scoring.warnings.push_back(
        detail::plain_text(each->file.name()) +
        " could hold peptides, and is read as DNA with ambiguity codes. Choose with --alphabet");
    return;
  }
}

SubstitutionTable load_table(const std::string& name) {
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored)) {
    try {
      return SubstitutionTable::built_in(name);
    } catch (const Error& error) {
      refuse("there is no file '", name, "', and ", error.what());
    }
  }
  const io::InputFile file(name);
  return io::about_file(name, [&] {
    constexpr std::size_t max_table_bytes = 1 << 20;
    io::LineReader lines(file);
    std::string text;
    for (std::string line; lines.next(line) && text.size() < max_table_bytes;) text += line + '\n';
    return SubstitutionTable::parse(text);
  });
}

SubstitutionTable default_table(Alphabet alphabet) {
  return alphabet == Alphabet::protein
             ? SubstitutionTable::built_in(default_matrix)
             : SubstitutionTable::match_mismatch(alphabet, default_match, default_mismatch);
}

/// The defaults, in another table's units and to three digits.
Defaults defaults_for(const SubstitutionTable& table, Mode mode) {
  const auto unit = unit_of(table);
  const double factor = unit ? *unit / *unit_of(default_table(table.alphabet())) : 1;
  const auto scaled = [factor](double value) {
    const double digits = std::pow(10, 2 - std::floor(std::log10(std::abs(value * factor))));
    return std::round(value * factor * digits) / digits;
  };
  const Defaults& for_proteins = mode == Mode::global ? global_protein_defaults : protein_defaults;
  const Defaults& usual =
      table.alphabet() == Alphabet::protein ? for_proteins : nucleotide_defaults;
  return {scaled(usual.gap_open), scaled(usual.gap_extend), scaled(usual.temperature)};
}

void check_letters(const io::SequenceFile& sequences, const SubstitutionTable& table) {
  for (const char letter : detail::protein_letters) {
    const auto& use = sequences.census.letters[std::uint8_t(letter)];
    if (use.count == 0 || table.code(letter) >= 0) continue;
    const bool is_foreign =
        table.alphabet() == Alphabet::nucleotide && !contains(detail::nucleotide_letters, letter);
    refuse(sequences.file.name(), ": line ", use.first_line, ": ", letter,
           (is_foreign ? " is not a letter of DNA or RNA. For proteins, give --alphabet protein"
                       : " is not in the table, which has no letter for the unknown"));
  }
}

void choose_table(const ScoringChoices& choices, const io::SequenceFile& queries,
                  const io::SequenceFile& targets, Scoring& scoring) {
  if (choices.matrix) {
    if (choices.match || choices.mismatch)
      refuse("a table leaves no use for match and mismatch scores");
    scoring.table = load_table(*choices.matrix);
    scoring.flags = "--matrix " + *choices.matrix;
    const bool is_protein = scoring.table->alphabet() == Alphabet::protein;
    if (choices.alphabet && *choices.alphabet != scoring.table->alphabet()) {
      refuse(*choices.matrix, " is a table for ", (is_protein ? "proteins" : "DNA and RNA"),
             ", unlike what --alphabet says");
    }
    if (is_protein && !choices.alphabet && is_surely_nucleotides(queries.census) &&
        is_surely_nucleotides(targets.census)) {
      scoring.warnings.push_back("the files seem to hold DNA or RNA, and " + *choices.matrix +
                                 " is for proteins");
    }
    return;
  }
  const Alphabet alphabet =
      choices.alphabet ? *choices.alphabet : detect_alphabet(queries, targets);
  if (!choices.alphabet && alphabet == Alphabet::nucleotide)
    warn_of_peptides(queries, targets, scoring);
  scoring.flags = alphabet == Alphabet::protein ? "--alphabet protein" : "--alphabet nucleotide";
  if (alphabet == Alphabet::protein && !choices.match && !choices.mismatch) {
    scoring.table = default_table(alphabet);
    scoring.flags += std::string(" --matrix ") + default_matrix;
    return;
  }
  const double match = choices.match.value_or(default_match);
  const double mismatch = choices.mismatch.value_or(default_mismatch);
  scoring.table = SubstitutionTable::match_mismatch(alphabet, match, mismatch);
  scoring.flags += " --match " + text_of(match) + " --mismatch " + text_of(mismatch);
}

void warn_of_signs(const ScoringChoices& choices, Scoring& scoring) {
  const auto rewards = [](const std::optional<double>& score) { return score.value_or(0) > 0; };
  if (rewards(choices.gap) || rewards(choices.gap_open) || rewards(choices.gap_extend)) {
    scoring.warnings.emplace_back(
        "a positive gap score rewards gaps. The sign convention is that scores are added, so "
        "penalties are negative: BLAST's open 11 and extend 1 are --gap-open -12 --gap-extend -1");
  }
  if (rewards(choices.mismatch)) {
    scoring.warnings.emplace_back(
        "a positive --mismatch rewards mismatches. Scores are added, so penalties are negative");
  }
}

void choose_gaps_and_temperature(const ScoringChoices& choices, const Defaults& defaults,
                                 Scoring& scoring) {
  if (choices.gap && (choices.gap_open || choices.gap_extend))
    refuse("gaps cannot be both linear and affine");
  scoring.gap_open = choices.gap.value_or(choices.gap_open.value_or(defaults.gap_open));
  if (!choices.gap) scoring.gap_extend = choices.gap_extend.value_or(defaults.gap_extend);
  scoring.temperature = choices.temperature.value_or(defaults.temperature);
  detail::check_gap(scoring.gap_open);
  detail::check_gap(scoring.gap_extend.value_or(0));
  detail::check_temperature(scoring.temperature);

  scoring.flags += (choices.gap ? "--gap " : "--gap-open ") + text_of(scoring.gap_open);
  if (scoring.gap_extend) scoring.flags += " --gap-extend " + text_of(*scoring.gap_extend);
  scoring.flags += " --temperature " + text_of(scoring.temperature);
  warn_of_signs(choices, scoring);
}

}  // namespace

Scoring choose_scoring(const ScoringChoices& choices, Mode mode, const io::SequenceFile& queries,
                       const io::SequenceFile& targets) {
  Scoring scoring;
  scoring.warnings = queries.warnings;
  if (targets.warnings != queries.warnings) {
    scoring.warnings.insert(scoring.warnings.end(), targets.warnings.begin(),
                            targets.warnings.end());
  }
  if (queries.is_alignment) {
    scoring.warnings.push_back(detail::plain_text(queries.file.name()) +
                               " is an alignment, and each of its rows is taken as a query of its "
                               "own, without its gaps");
  }
  choose_table(choices, queries, targets, scoring);
  check_letters(queries, *scoring.table);
  check_letters(targets, *scoring.table);
  scoring.flags += ' ';
  choose_gaps_and_temperature(choices, defaults_for(*scoring.table, mode), scoring);
  return scoring;
}

Scoring choose_embedding_scoring(const ScoringChoices& choices, bool are_from_embed) {
  if (choices.alphabet || choices.matrix || choices.match || choices.mismatch) {
    refuse("embeddings are scored by their dot products, and take no alphabet or table");
  }
  if (!are_from_embed && !choices.gap && !(choices.gap_open && choices.gap_extend)) {
    refuse("embeddings have no default gap scores: give --gap, or --gap-open and --gap-extend");
  }
  Scoring scoring;
  choose_gaps_and_temperature(choices, embedding_defaults, scoring);
  return scoring;
}

}  // namespace softsw::align
