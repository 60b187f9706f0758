#pragma once

// Many queries against many targets, from files to a file. Link SoftSW::search.

#include <softsw/error.hpp>
#include <softsw/options.hpp>
#include <softsw/path.hpp>
#include <softsw/scoring.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace softsw {

/// The files of one side of a search.
struct Database {
  /// Sequences, or for queries profiles; the prefix of what `softsw embed` has written; or, with
  /// `lengths`, a .npy file of positions x features.
  std::string path;
  /// For embeddings: a .npy file with the length of each record.
  std::optional<std::string> lengths = {};
  /// For embeddings: a name on each line. By default, records are numbered from 0.
  std::optional<std::string> names = {};
};

/// What a row of the output holds.
enum class HitColumns {
  /// Those of `softsw align`.
  alignment,
  /// As with `--score-only`: the two names and the score. Nothing is aligned.
  score,
  /// As with `--format paf`: minimap2's, with no header.
  paf,
  /// As with `--format blast6`: the twelve of BLAST's `-outfmt 6`, with no header. It needs
  /// E-values, and takes the `best` decoder.
  blast6,
  /// As with `--format a3m`: each query, and then its hits, aligned to it.
  a3m,
};

/// Which strand of a query of DNA or RNA is aligned. With `both`, the better one is given.
enum class Strand { forward, reverse, both };

/// What a query's hits are ordered by.
enum class Rank {
  /// The scores are balanced, and the rows have the columns `bits` and `evalue`.
  evalue,
  /// The smooth score, under the scoring as it is given.
  score,
};

/// How far a search has come.
struct SearchProgress {
  /// With the cells of earlier runs.
  double cells_done = 0;
  double cells = 0;
  double cells_in_this_run = 0;
  double seconds = 0;
  bool is_aligning = false;
};

/// What a search has found out before it scores anything.
struct SearchStart {
  /// The scores that were chosen, as the command's flags.
  std::string scoring;
  std::vector<std::string> warnings;
  bool resumes = false;
  /// What a user may not expect, though nothing is wrong.
  std::vector<std::string> notes = {};
};

/// A request. Every rank gives the same one, but for the back end and the functions.
struct Search {
  Database queries;
  Database targets;
  /// A file, or "-" for standard output.
  std::string output = "-";
  /// The most hits to keep for each query. By default all, but 10 for Rank::score. Among equals,
  /// the earlier target wins.
  std::optional<std::int64_t> top = {};

  ScoringChoices scoring = {};
  Options options = {preset("dedal"), Schedule::automatic, Options().memory_limit,
                     Precision::exact};
  /// "cuda", "hip", "openmp" or "serial". By default, the first that the build has.
  std::string backend = {};
  HitColumns columns = HitColumns::alignment;
  /// By default `accurate`, but `best` at T = 0.
  std::optional<Decoder> decoder = {};
  double span_cost = recommended_span_cost;
  /// For a database against itself: a record is no hit of its own.
  bool exclude_self = false;

  /// A folder. By default, the output's path with ".checkpoint" added; standard output has none.
  std::string checkpoint = {};
  /// In seconds.
  double checkpoint_every = 10;
  /// What a thread scores between two meetings of the ranks. It never changes the output.
  double round_cells = 2e9;

  /// Called on the rank that was given them: once the files are checked, and after each round.
  std::function<void(const SearchStart&)> on_start = {};
  std::function<void(const SearchProgress&)> on_progress = {};
  /// If it is true on any rank after a round, the search saves its work and returns.
  std::function<bool()> should_stop = {};

  /// For DNA and RNA, whose rows have the column `strand`. By default, both.
  std::optional<Strand> strand = {};
  /// The most alignments of each pair that is kept. They share no matched cell, and have a row
  /// each.
  std::optional<std::int64_t> hits = {};
  /// The greatest E-value that is kept. By default, 10.
  std::optional<double> evalue = {};
  /// By default, E-values. But arrays, the embeddings of another language model, another model, or
  /// any scoring but the alphabet are ranked by score, unless `evalue`, `database_size` or the
  /// columns ask for E-values.
  std::optional<Rank> rank = {};
  /// For a database in shards: the records of the whole. By default, those of the targets.
  std::optional<std::int64_t> database_size = {};

  /// Whether the queries' file is one alignment, in A3M or aligned FASTA, to make a profile of.
  /// Files of HMMER 3 and Stockholm are known by their first line.
  bool is_profile = false;
  /// The most searches for each query. Each after the first has a profile of the last one's hits.
  std::int64_t iterations = 1;
  /// A file for the profile that each query was last searched with, in HMMER 3's format.
  std::optional<std::string> save_profile = {};
};

/// What one MPI process has done.
struct RankSummary {
  /// The cells that it scored in this run.
  double cells = 0;
  int threads = 0;
};

/// How a search has ended.
struct SearchSummary {
  /// If not, the output is untouched, and the same search will resume.
  bool is_finished = false;
  std::int64_t hits = 0;
  double seconds = 0;
  std::vector<RankSummary> ranks;
  /// Whether a path that this run found comes to the edge of the model's band.
  bool touches_band = false;
  /// The queries that had more hits than `top`.
  std::int64_t cut_queries = 0;
};

/// In this process alone. Kokkos must be running.
SearchSummary search(const Search& request);

}  // namespace softsw
