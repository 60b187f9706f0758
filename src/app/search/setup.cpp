#include "app/search/setup.hpp"

#include "app/align/balance.hpp"
#include "app/call/session.hpp"
#include "app/io/digest.hpp"
#include "base/text.hpp"

#include <array>
#include <charconv>

namespace softsw::search_detail {
namespace {

/// The shortest that reads back as the same number.
std::string exact_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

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
  if (queries.sequences() == nullptr) return align::choose_embedding_scoring(request.scoring);
  if (!evalue_of(request))
    return align::choose_scoring(request.scoring, *queries.sequences(), *targets.sequences());
  align::Scoring scoring = align::choose_balanced_scoring(
      request.scoring, request.options.model, *queries.sequences(), *targets.sequences());
  scoring.flags += " --evalue " + exact_text(*evalue_of(request));
  return scoring;
}

}  // namespace

std::optional<double> evalue_of(const Search& request) {
  constexpr double blasts_default = 10;
  if (request.columns == HitColumns::blast6) return request.evalue.value_or(blasts_default);
  return request.evalue;
}

void check_request(const Search& request) {
  if (!(request.evalue.value_or(1) > 0))
    refuse("the greatest E-value must be over 0, not ", *request.evalue);
  if (request.top < 1) refuse("the number of hits to keep must be at least 1");
  if (request.output.empty()) refuse("a search needs an output file");
  if (!(request.checkpoint_every >= 0)) refuse("the time between checkpoints cannot be negative");
  if (!(request.round_cells >= 1)) refuse("a round must have at least one cell");
  if (request.decoder == Decoder::sample) refuse("a search cannot sample its alignments");
  if (request.queries.lengths.has_value() != request.targets.lengths.has_value()) {
    refuse(
        "the queries and the targets must both be sequences, or both be embeddings with lengths");
  }
  if (request.queries.lengths && request.columns >= HitColumns::blast) {
    refuse((request.columns == HitColumns::paf ? "PAF" : "BLAST"),
           "'s columns need sequences, since embeddings have no identity");
  }
  if (request.queries.lengths && request.evalue) {
    refuse("E-values need sequences, since nothing says what embeddings chance would give");
  }
  if (request.hits && request.columns == HitColumns::score) {
    refuse("several hits of a pair are alignments, so they cannot go with scores alone");
  }
}

align::Aligner aligner_for(const Search& request, const Collection& queries,
                           const Collection& targets) {
  if (queries.features() != targets.features()) {
    refuse(request.queries.path, " has ", queries.features(), " features, and ",
           request.targets.path, " has ", targets.features());
  }
  if (request.exclude_self && queries.fingerprint() != targets.fingerprint()) {
    refuse("to exclude a record's hit on itself, the queries and the targets must be the same");
  }
  // The hits must not depend on which pairs a rank happens to batch.
  Options options = request.options;
  options.precision = Precision::exact;
  // BLAST's columns describe the best alignment.
  const bool is_blast6 = request.columns == HitColumns::blast6;
  const auto decoder = is_blast6 ? request.decoder.value_or(Decoder::best) : request.decoder;
  align::Aligner aligner(
      {scoring_for(request, queries, targets), options, request.backend, decoder, request.span_cost,
       request.strand, request.hits, evalue_of(request).has_value(), !is_blast6},
      queries.features());
  aligner.check(
      align::LargestPairs::of(queries.census(), targets.census()),
      request.columns == HitColumns::score ? align::Detail::score : align::Detail::alignment);
  return aligner;
}

// Checkpoints hold these labels and values, so a change to them needs a migration.
Identity identity_of(const Search& request, const align::Scoring& scoring,
                     const Collection& queries, const Collection& targets) {
  using detail::name_of;
  const auto& table = scoring.table;
  const std::array<const char*, 5> columns{"alignment", "score", "blast", "paf", "blast6"};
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
      {"top", std::to_string(request.top)},
      {"columns", columns.at(int(request.columns))},
      {"decoding",
       (request.decoder ? name_of(*request.decoder, detail::decoder_names) : "default") +
           ", span cost " + exact_text(request.span_cost)},
      {"self hits", request.exclude_self ? "excluded" : "kept"},
      // A GPU may round differently.
      {"hardware", jobs::is_gpu(request.backend) ? "GPU" : "CPU"},
  };
  // As in the model, what is not set is not named.
  if (request.strand)
    identity.emplace_back("strand", name_of(*request.strand, detail::strand_names));
  if (request.hits) identity.emplace_back("hits of a pair", std::to_string(*request.hits));
  if (const auto evalue = evalue_of(request)) identity.emplace_back("E-value", exact_text(*evalue));
  return identity;
}

}  // namespace softsw::search_detail
