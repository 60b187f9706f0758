#pragma once

// The flags of the subcommands that read sequences.

#include "cli/flags.hpp"

namespace softsw::cli {

inline void add_sequence_flags(CLI::App& command, SequenceFlags& flags, Settings& settings) {
  command.option_defaults()->group("Scores");
  align::Choices& choices = flags.choices;
  add_choice<Alphabet>(command, "--alphabet", choices.alphabet,
                       {{"protein", Alphabet::protein},
                        {"nucleotide", Alphabet::nucleotide},
                        {"dna", Alphabet::nucleotide},
                        {"rna", Alphabet::nucleotide}},
                       "By default, told from the letters");
  std::string names;
  for (const std::string& name : SubstitutionTable::built_in_names()) names += name + ", ";
  auto* matrix = add_text(command, "--matrix", choices.matrix, names + "or a file in NCBI's format",
                          "NAME|FILE");
  add_number(command, "--match", choices.match, "The score of equal letters")->excludes(matrix);
  add_number(command, "--mismatch", choices.mismatch, "The score of others")->excludes(matrix);

  settings.options.model = preset("dedal");
  add_settings(command, settings, Gaps::optional_numbers);

  command.option_defaults()->group("Alignments");
  add_choice<Decoder>(command, "--decode", flags.decoder,
                      {{"accurate", Decoder::accurate}, {"best", Decoder::best}},
                      "The path with the greatest expected accuracy, or with the highest score");
  add_span_cost(command, flags.span_cost);
  command
      .add_flag("--score-only", flags.is_score_only, "No alignments: much faster, in little memory")
      ->excludes("--decode", "--span-cost");
}

inline void add_align_flags(CLI::App& align, AlignFlags& flags, Settings& settings) {
  align
      .add_option("QUERIES", flags.queries,
                  "FASTA, FASTQ or A3M, in gzip or not; - for standard input")
      ->type_name("FILE")
      ->required();
  align.add_option("TARGETS", flags.targets, "Likewise")->type_name("FILE")->required();
  align.add_flag("--paired", flags.is_paired, "Align the nth query with the nth target alone");
  add_sequence_flags(align, flags.sequences, settings);

  align.option_defaults()->group("Output");
  add_choice<bool>(align, "--format", flags.is_readable, {{"tsv", false}, {"text", true}},
                   "A table, or alignments to read")
      ->excludes("--score-only");
  add_text(align, "--posterior", flags.posterior, "Write the probability of each match, as .npy")
      ->excludes("--score-only");
  add_text(align, "--plot", flags.plot, "Draw the posterior and the path, as PNG")
      ->excludes("--score-only");

  align.footer(R"(Examples:
  softsw align queries.fa targets.fa > alignments.tsv
  softsw align a.fa b.fa --format text --plot posterior.png
  softsw align reads.fq.gz amplicons.fa --paired --mode fit
  softsw align a.fa b.fa --matrix BLOSUM62 --gap-open -12 --gap-extend -1 --temperature 0

The table, the gap scores and the temperature have defaults for each alphabet, which are printed.
The model's default is --turns one --end match, which counts each local alignment once.)");
}

}  // namespace softsw::cli
