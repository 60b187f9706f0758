#include "app/search/setup.hpp"

#include "app/align/balance.hpp"
#include "app/align/report.hpp"
#include "app/align/strands.hpp"
#include "app/call/session.hpp"
#include "app/io/digest.hpp"
#include "app/io/whitening.hpp"
#include "app/search/embedding_evalues.hpp"
#include "app/search/iterating.hpp"
#include "app/search/locating.hpp"
#include "base/text.hpp"

#include <array>

namespace softsw::search_detail {
namespace {

using align::exact_text;

/// Format 1 names five options. A later one is named only if it is set, so those checkpoints fit.
std::string model_text(const Model& model) {
  std::string text;
  int nth = 0;
  detail::for_each_model_option([&](const auto& option) {
    if (++nth > 5 && option.is_default_in(model)) return;
    text += (nth == 1 ? "" : ", " + option.name + " ") + option.value_in(model);
  });
  return text;
}

align::Scoring scoring_for(const Search& request, const Collection& queries,
                           const Collection& targets) {
  if (queries.sequences() == nullptr)
    return align::choose_embedding_scoring(request.scoring, queries.proteins() != nullptr);
  // A search ranks pairs, whatever its mode, and has no use for the global mode's softer scores.
  if (!request.evalue)
    return align::choose_scoring(request.scoring, Mode::local, *queries.sequences(),
                                 *targets.sequences());
  align::Scoring scoring = align::choose_balanced_scoring(
      request.scoring, request.options.model, *queries.sequences(), *targets.sequences());
  scoring.flags += " --evalue " + exact_text(*request.evalue);
  return scoring;
}

bool has_own_scoring(const Search& request) {
  const auto& [alphabet, matrix, match, mismatch, gap, open, extend, temperature] = request.scoring;
  return matrix || match || mismatch || gap || open || extend || temperature ||
         model_text(request.options.model) != model_text(preset("dedal"));
}

/// `embed` gives queries one last feature and databases another, whose product is a match's offset.
/// `has_features_set` is whether each side gets its own, whatever its file has.
void check_whitening(const Database& queries, const Database& targets, bool has_features_set) {
  const auto of_queries = io::whitening_of(queries.path);
  const auto of_targets = io::whitening_of(targets.path);
  if (!of_queries || !of_targets) return;
  const auto is_of_queries = [](const Database& side) {
    io::NpyReader vectors(side.path);
    const auto& shape = vectors.header().shape;
    return shape[0] > 0 && vectors.read_range<float>(shape[0] * shape[1] - 1, 1)[0] < 0;
  };
  if (of_queries == of_targets &&
      (has_features_set || is_of_queries(queries) != is_of_queries(targets)))
    return;
  refuse(queries.path, " was not embedded as queries for ", targets.path,
         (of_queries == of_targets ? "" : ", and has another whitening"),
         ". Embed its sequences with --database");
}

/// The two sides of embedded proteins differ in their last feature.
bool have_same_records(const Collection& a, const Collection& b) {
  return a.proteins() != nullptr ? a.proteins()->letters() == b.proteins()->letters()
                                 : a.fingerprint() == b.fingerprint();
}

bool asks_for_evalues(const Search& request) {
  return request.evalue || request.database_size || request.columns == HitColumns::blast6;
}

void check_sides(const Search& request, const Opened& opened) {
  if (opened.targets.proteins && !opened.queries.proteins) {
    refuse(request.targets.path, " is embedded, so ", request.queries.path,
           " must be too. Embed its sequences with --database");
  }
  if (request.queries.lengths.has_value() != request.targets.lengths.has_value() ||
      (opened.queries.proteins && !opened.targets.proteins)) {
    refuse(
        "the queries and the targets must both be sequences, both be files of embed, or both be "
        "embeddings with lengths");
  }
}

/// Empty if a search of embeddings can have them.
std::string why_no_evalues(const Search& request, const Opened& opened) {
  if (!opened.targets.proteins)
    return "need sequences or the files of embed, since nothing says what arrays chance would give";
  if (!EmbeddingEvalues::serves(*opened.targets.proteins))
    return joined("of embeddings are known only for a model with ", EmbeddingEvalues::model,
                  " in its name");
  return has_own_scoring(request) ? "of embeddings are known only for the default scoring and model"
                                  : "";
}

void check_request(const Search& request, const Opened& opened, bool is_embedded) {
  if (!(request.evalue.value_or(1) > 0))
    refuse("the greatest E-value must be over 0, not ", *request.evalue);
  if (request.database_size.value_or(1) < 1) refuse("the database's size must be at least 1");
  if (request.top.value_or(1) < 1) refuse("the number of hits to keep must be at least 1");
  if (request.iterations < 1 || request.iterations > most_iterations)
    refuse("--iterations must be from 1 to ", most_iterations, ", not ", request.iterations);
  if (is_embedded && request.is_profile)
    refuse("--profile is for an alignment, and not for embeddings");
  if (request.output.empty()) refuse("a search needs an output file");
  if (!(request.checkpoint_every >= 0)) refuse("the time between checkpoints cannot be negative");
  if (!(request.round_cells >= 1)) refuse("a round must have at least one cell");
  if (request.decoder == Decoder::sample) refuse("a search cannot sample its alignments");
  if (request.queries.lengths && request.columns >= HitColumns::paf) {
    refuse((request.columns == HitColumns::paf   ? "PAF"
            : request.columns == HitColumns::a3m ? "A3M"
                                                 : "BLAST"),
           "'s columns need sequences, since embeddings have no identity");
  }
  if (request.rank == Rank::score && asks_for_evalues(request)) {
    refuse(
        "--rank score has no E-values, so it cannot go with --evalue, --database-size or blast6");
  }
  if (is_embedded && request.rank == Rank::evalue && !why_no_evalues(request, opened).empty())
    refuse("E-values ", why_no_evalues(request, opened));
  if (request.hits && request.columns == HitColumns::score) {
    refuse("several hits of a pair are alignments, so they cannot go with scores alone");
  }
}

void check_for_profiles(const Search& request, const align::Scoring& scoring) {
  if (!scoring.table || align::has_strands(scoring))
    refuse(
        "profiles and iterations are for the letters of proteins, and not for DNA, RNA or "
        "embeddings");
  if (!request.evalue || has_own_scoring(request))
    refuse(
        "profiles and iterations have scores of their own and E-values, so they take no scoring "
        "flag, no model flag and no --rank score");
}

}  // namespace

void open_proteins(Search& request, Opened& opened) {
  const auto open = [](Database& side, io::RecordSet& records, bool are_queries) {
    if (records.sequences || records.proteins || side.lengths || side.names ||
        io::EmbeddedProteins::files_of(side.path).empty())
      return;
    records.proteins =
        std::make_shared<io::EmbeddedProteins>(io::EmbeddedProteins::open(side.path, are_queries));
    side.path = records.name();
  };
  open(request.queries, opened.queries, true);
  open(request.targets, opened.targets, false);
}

void rank_named_model(Search& request, const std::function<bool(const std::string&)>& is_given) {
  bool names_model = is_given("preset");
  detail::for_each_model_option(
      [&](const auto& option) { names_model |= is_given(option.name_with('-')); });
  if (names_model && !request.rank && !asks_for_evalues(request)) request.rank = Rank::score;
}

Search settled(Search request, const Opened& opened) {
  constexpr double usual_evalue = 10;
  constexpr std::int64_t usual_top = 10;
  check_sides(request, opened);
  const bool is_embedded = request.queries.lengths || opened.queries.proteins;
  const bool is_usual =
      is_embedded ? why_no_evalues(request, opened).empty() : !has_own_scoring(request);
  if (!request.rank)
    request.rank = is_usual || asks_for_evalues(request) ? Rank::evalue : Rank::score;
  check_request(request, opened, is_embedded);
  if (request.rank == Rank::evalue) request.evalue = request.evalue.value_or(usual_evalue);
  if (request.rank == Rank::score) request.top = request.top.value_or(usual_top);
  return request;
}

align::Aligner aligner_for(const Search& request, const Collection& queries,
                           const Collection& targets, std::optional<Strand> usual_strand) {
  for (const auto& [side, records] :
       {std::pair(&request.queries, &queries), std::pair(&request.targets, &targets)}) {
    if (side->lengths && records->features() == io::Codebooks::books &&
        io::whitening_of(side->path))
      refuse(side->path,
             " is compact, and holds codes. Give its prefix with no lengths, or embed it with "
             "--whole");
  }
  if (queries.features() != targets.features()) {
    refuse(request.queries.path, " has ", queries.features(), " features, and ",
           request.targets.path, " has ", targets.features());
  }
  if (queries.features() > 0)
    check_whitening(request.queries, request.targets, queries.proteins() != nullptr);
  if (const std::int64_t records = targets.census().records;
      request.database_size.value_or(records) < records) {
    refuse("--database-size is ", *request.database_size, ", but ", request.targets.path,
           " alone has ", records, " records");
  }
  if (request.exclude_self && !have_same_records(queries, targets)) {
    refuse("to exclude a record's hit on itself, the queries and the targets must be the same");
  }
  // The hits must not depend on which pairs a rank happens to batch.
  Options options = request.options;
  options.precision = Precision::exact;
  // BLAST's columns describe the best alignment.
  const bool is_blast6 = request.columns == HitColumns::blast6;
  const auto decoder = is_blast6 ? request.decoder.value_or(Decoder::best) : request.decoder;
  const align::Scoring scoring = scoring_for(request, queries, targets);
  if (uses_profiles(request, queries)) check_for_profiles(request, scoring);
  const auto strand =
      request.strand || !align::has_strands(scoring) ? request.strand : usual_strand;
  align::Aligner aligner({scoring, options, request.backend, decoder, request.span_cost, strand,
                          request.hits, request.evalue.has_value(), !is_blast6},
                         queries.features());
  auto largest = align::LargestPairs::of(queries.census(), targets.census());
  aligner.check(largest, align::Detail::score);
  if (request.evalue && scoring.table) {
    // Only a window around each hit is aligned, and gaps are too dear for it to be far from square.
    auto& [rows, columns] = largest.of_all;
    const std::int64_t most =
        2 * std::min(rows, columns) + blocks_along(rows + columns).front().size();
    largest.of_all = {std::min(rows, most), std::min(columns, most)};
  }
  if (request.columns != HitColumns::score) aligner.check(largest, align::Detail::alignment);
  return aligner;
}

// Checkpoints hold these labels and values, so a change to them needs a migration.
Identity identity_of(const Search& request, const align::Method& method, const Collection& queries,
                     const Collection& targets) {
  using detail::name_of;
  const align::Scoring& scoring = method.scoring;
  const auto& table = scoring.table;
  const std::array<const char*, 5> columns{"alignment", "score", "paf", "blast6", "a3m"};
  Identity identity{
      {"queries", queries.fingerprint()},
      {"targets", targets.fingerprint()},
      {"substitution scores",
       table ? "checksum " + std::to_string(io::digest(to_bytes(table->scores()),
                                                       io::digest(table->letters())))
             : "none"},
      {"gap scores", exact_text(scoring.gap_open) +
                         (scoring.gap_extend ? " and " + exact_text(*scoring.gap_extend) : "")},
      {"temperature", exact_text(scoring.temperature)},
      {"model", model_text(request.options.model)},
      {"top", request.top ? std::to_string(*request.top) : "all"},
      {"columns", request.columns == align::checkpointed_blast_columns
                      ? "blast"
                      : columns.at(int(request.columns))},
      {"decoding",
       (request.decoder ? name_of(*request.decoder, detail::decoder_names) : "default") +
           ", span cost " + exact_text(request.span_cost)},
      {"self hits", request.exclude_self ? "excluded" : "kept"},
      // A GPU may round differently.
      {"hardware", jobs::is_gpu(request.backend) ? "GPU" : "CPU"},
  };
  // As in the model, what is not set is not named.
  if (method.strand) identity.emplace_back("strand", name_of(*method.strand, detail::strand_names));
  if (request.hits) identity.emplace_back("hits of a pair", std::to_string(*request.hits));
  if (request.evalue) identity.emplace_back("E-value", exact_text(*request.evalue));
  if (request.database_size)
    identity.emplace_back("database size", std::to_string(*request.database_size));
  if (request.iterations > 1)
    identity.emplace_back("iterations", std::to_string(request.iterations));
  if (request.save_profile) identity.emplace_back("profiles", "saved");
  return identity;
}

}  // namespace softsw::search_detail
