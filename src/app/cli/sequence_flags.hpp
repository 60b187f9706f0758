#pragma once

// The flags of the subcommands that read sequences.

#include "app/align/choices.hpp"
#include "app/cli/flags.hpp"
#include "app/search/setup.hpp"

namespace softsw::cli {

/// For a Search or an AlignRequest.
template <class Wanted>
void add_sequence_flags(CLI::App& command, Wanted& request, Settings& settings) {
  command.option_defaults()->group("Scores");
  ScoringChoices& choices = request.scoring;
  add_choice(command, "--alphabet", choices.alphabet, align::alphabet_names,
             "By default, told from the letters");
  std::string names;
  for (const std::string& name : SubstitutionTable::built_in_names()) names += name + ", ";
  add_text(command, "--matrix", choices.matrix, names + "or a file in NCBI's format", "NAME|FILE");
  add_number(command, "--match", choices.match, "The score of equal letters");
  add_number(command, "--mismatch", choices.mismatch, "The score of others");

  settings.options = request.options;
  add_settings(command, settings, Gaps::optional_numbers);

  command.option_defaults()->group("Alignments");
  add_choice(command, "--decode", request.decoder, align::path_names,
             "The path with the greatest expected accuracy, or with the highest score");
  add_span_cost(command, request.span_cost);
  add_choice(command, "--strand", request.strand, detail::strand_names,
             "Of a query of DNA or RNA; both gives the better one, and is a search's default");
  add_count(command, "--hits", request.hits,
            "Up to so many best paths of each pair that share no match, while they beat chance");
  command.add_flag_callback(
      "--score-only", [&request] { request.columns = HitColumns::score; },
      "No alignments: much faster, in little memory");
}

inline void add_exclusions(CLI::App& command) {
  for (const auto& [one, other] : align::exclusive_options) {
    if (auto* option = command.get_option_no_throw(joined("--", other)))
      option->excludes(joined("--", one));
  }
}

inline void add_align_flags(CLI::App& align, AlignFlags& flags, Settings& settings) {
  align
      .add_option("QUERIES", flags.queries,
                  "FASTA, FASTQ, A3M or PIR, packed or not; - for standard input")
      ->type_name("FILE")
      ->required();
  align.add_option("TARGETS", flags.targets, "Likewise")->type_name("FILE")->required();
  align.add_flag("--paired", flags.request.is_paired,
                 "Align the nth query with the nth target alone");
  add_sequence_flags(align, flags.request, settings);

  align.option_defaults()->group("Output");
  add_choice<AlignFormat>(
      align, "--format", flags.format,
      {{"tsv", AlignFormat::tsv}, {"text", AlignFormat::text}, {"paf", AlignFormat::paf}},
      "A table, alignments to read, or minimap2's table")
      ->excludes("--score-only");
  add_text(align, "--posterior", flags.request.posterior,
           "Write the probability of each match, as .npy");
  add_matches(align, flags.request.matches, flags.request.least_probability);
  add_text(align, "--plot", flags.plot, "Draw the posterior and the paths, as .png, .svg or .pdf")
      ->excludes("--score-only");
  add_exclusions(align);

  align.footer(R"(Examples:
  softsw align queries.fa targets.fa > alignments.tsv
  softsw align a.fa b.fa --format text --plot posterior.png
  softsw align reads.fq.gz amplicons.fa --paired --mode fit --strand both --format paf
  softsw align domain.fa protein.fa --hits 10
  softsw align a.fa b.fa --matrix BLOSUM62 --gap-open -12 --gap-extend -1 --temperature 0

The table, the gap scores and the temperature have defaults for each alphabet, which are printed.
The model's default is --turns one --end match, which counts each local alignment once.)");
}

inline void add_search_flags(CLI::App& search, SearchFlags& flags, Settings& settings) {
  Search& request = flags.request;
  search
      .add_option("QUERIES", request.queries.path,
                  "Sequences, profiles (HMMER 3 or Stockholm), the prefix that embed was given, or "
                  "a .npy file of positions x features")
      ->type_name("FILE")
      ->required();
  search.add_option("TARGETS", request.targets.path, "Likewise, but no profiles")
      ->type_name("FILE")
      ->required();
  search
      .add_option("--output", request.output,
                  "It appears whole, when the search is done; - for standard output")
      ->type_name("FILE")
      ->capture_default_str();
  add_number(search, "--evalue", request.evalue, "Keep the hits up to this E-value; by default 10");
  add_count(search, "--top", request.top,
            "The most hits for each query; by default all, or 10 if they are ranked by score");
  add_choice(search, "--rank", request.rank, align::rank_names,
             "By default evalue, but score with a model or scoring flag and no --evalue");
  add_count(search, "--database-size", request.database_size,
            "For a database in shards: give E-values as for so many records");
  search.add_flag("--exclude-self", request.exclude_self, "For a file against itself");
  add_sequence_flags(search, request, settings);
  add_exclusions(search);
  add_choice<HitColumns>(
      search, "--format", request.columns,
      {{"tsv", HitColumns::alignment},
       {"paf", HitColumns::paf},
       {"blast6", HitColumns::blast6},
       {"a3m", HitColumns::a3m}},
      "The columns of align, minimap2's, BLAST's -outfmt 6, or an alignment for each query")
      ->excludes("--score-only");

  search.option_defaults()->group("Profiles");
  search.add_flag("--profile", request.is_profile,
                  "QUERIES is one alignment, in A3M or aligned FASTA");
  search
      .add_option("--iterations", request.iterations,
                  "Search up to so many times, each with a profile of the last hits")
      ->check(is_number())
      ->capture_default_str();
  add_text(search, "--save-profile", request.save_profile,
           "Write each query's last profile, in HMMER 3's format");

  search.option_defaults()->group("Embeddings");
  add_text(search, "--query-lengths", request.queries.lengths,
           "A .npy file with each record's length");
  add_text(search, "--target-lengths", request.targets.lengths, "Likewise");
  add_text(search, "--query-names", request.queries.names, "A name on each line");
  add_text(search, "--target-names", request.targets.names, "Likewise");

  search.option_defaults()->group("The job");
  const auto add_amount = [&](const std::string& name, double& amount, const std::string& help) {
    search.add_option(name, amount, help)->check(is_number())->capture_default_str();
  };
  search.add_option("--checkpoint", request.checkpoint, "By default, OUTPUT.checkpoint")
      ->type_name("FOLDER");
  add_amount("--checkpoint-every", request.checkpoint_every, "Seconds");
  add_amount("--progress-every", flags.progress_seconds, "Seconds between the lines in a log");
  add_amount("--round-cells", request.round_cells,
             "What a thread scores between two meetings of the ranks");
  search.add_flag("--quiet", flags.is_quiet, "Print only warnings and errors");

  search.callback([&search, &request] {
    search_detail::rank_named_model(
        request, [&](const std::string& name) { return search.count("--" + name) > 0; });
  });

  search.footer(R"(Examples:
  softsw search queries.fa database.fa.gz
  softsw search queries.fa database.fa.gz --evalue 1e-3 --output hits.tsv
  softsw search query.fa database.fa.gz --iterations 3 --evalue 1e-3 --format a3m
  mpirun -n 8 softsw search all.fa all.fa --exclude-self --evalue 1 --format blast6 --output hits.tsv
  softsw search q.npy t.npy --query-lengths ql.npy --target-lengths tl.npy --gap -1 --output hits.tsv

If a search with --output is stopped or killed, the same command resumes it, on any number of ranks.
The Python package's softsw embeds a file of queries for embedded targets, with embed's --model and --device.)");
}

}  // namespace softsw::cli
