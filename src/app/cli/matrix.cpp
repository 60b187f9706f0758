#include "app/call/job.hpp"
#include "app/call/session.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/messages.hpp"
#include "app/cli/table.hpp"
#include "app/io/batch_files.hpp"
#include "app/io/errors.hpp"
#include "app/io/match_file.hpp"
#include "app/io/npy_header.hpp"
#include "app/io/output_files.hpp"
#include "model/cigar.hpp"
#include "plan/checks.hpp"

#include <cmath>
#include <functional>

namespace softsw::cli {
namespace {

/// An array's shape in its file.
using Extents = std::vector<std::int64_t>;

std::vector<std::string> given(std::vector<Text> flags,
                               std::initializer_list<TransitionFlags> lists, bool may_be_numbers) {
  for (const TransitionFlags& list : lists) {
    for (const auto& [which, text] : list) flags.emplace_back(text);
  }
  std::vector<std::string> paths;
  for (const Text& flag : flags) {
    if (flag && !(may_be_numbers && to_number(*flag))) paths.push_back(*flag);
  }
  return paths;
}

std::string name_of_transition(int which) { return detail::transition_names[which].input; }

void check_transitions(const MatrixFlags& flags, const Model& model) {
  for (const auto& [which, text] : flags.transitions)
    detail::check_transition(which, to_number(text).value_or(0), model);
  for (const auto* list :
       {&flags.transition_gradients, &flags.transition_cotangents, &flags.transition_vjps}) {
    for (const auto& [which, text] : *list) {
      if (flags.transitions.count(which) == 0)
        refuse("the transition ", name_of_transition(which),
               " has no derivatives unless --transition gives it");
    }
  }
}

/// Turns the flags into jobs, and their results into a table and files.
template <class Real>
class MatrixCommand {
  using Job = jobs::Job<Real>;
  using Results = jobs::Results<Real>;

 public:
  MatrixCommand(const MatrixFlags& flags, const Settings& settings, io::HostBatch<Real> batch,
                io::BatchExtents extents, io::OutputFiles& files)
      : flags_(flags),
        settings_(settings),
        files_(files),
        extents_(std::move(extents)),
        inputs_{std::move(batch)} {
    inputs_.gap = read_gaps(settings.gap, "gap score", true, open_extents_, extend_extents_);
    inputs_.temperature = settings.temperature.value_or(1);
    if (flags.weights) inputs_.weights = io::read_weights<Real>(*flags.weights, shape().pairs);
    Extents ignored;
    direction_ = {read(flags.cotangent, "cotangent", false, ignored),
                  read_gaps(flags.gap_cotangent, "gap's cotangent", false, ignored, ignored),
                  flags.temperature_cotangent.value_or(0)};
    for (const auto& [which, text] : flags.transitions)
      inputs_.transitions[which] =
          read(text, "transition " + name_of_transition(which), true, transition_extents_[which]);
    for (const auto& [which, text] : flags.transition_cotangents)
      direction_.transitions[which] = read(text, "transition's cotangent", false, ignored);
  }

  void run() {
    if (!scores_beside_vjp()) {
      add_derivatives(nullptr, flags_.posterior, flags_.gradients ? "d_" : "", flags_.gap_gradient,
                      flags_.transition_gradients, flags_.embedding_gradients);
    }
    if (flags_.has_direction()) {
      add_derivatives(&direction_, flags_.vjp, "vjp_", flags_.gap_vjp, flags_.transition_vjps,
                      flags_.embedding_vjps);
    }
    if (flags_.decoder) add_decoding();

    const jobs::Session session(settings_.backend, settings_.threads);
    const std::string name =
        inputs_.batch.embeddings ? flags_.queries + " and " + flags_.targets : flags_.scores;
    for (const auto& step : steps_) io::about_file(name, [&] { jobs::check(step.first); });
    for (const auto& step : steps_) {
      step.second(io::about_file(name, [&] { return results_of(step.first); }));
    }
    if (flags_.matches) io::about_file(name, [&] { save_matches(*flags_.matches); });
    files_.commit();
    table_.print();
  }

 private:
  [[nodiscard]] const Shape& shape() const { return inputs_.batch.shape; }

  /// That spares a pass. An exact score's last digit would change.
  [[nodiscard]] bool scores_beside_vjp() const {
    const EmbeddingFiles& embeddings = flags_.embedding_gradients;
    return flags_.has_direction() && settings_.options.precision == Precision::fast &&
           !flags_.posterior && !flags_.gradients && !flags_.gap_gradient.any() &&
           flags_.transition_gradients.empty() && !embeddings.queries && !embeddings.targets;
  }

  io::HostArray<Real> read(const Text& flag, const std::string& what, bool takes_masks,
                           Extents& extents) const {
    const auto number = to_number(flag.value_or("0"));
    if (!number) return io::read_broadcast(*flag, what, inputs_.batch, takes_masks, extents);
    if (!takes_masks && !std::isfinite(Real(*number))) {
      refuse("the ", what, " must be finite, not ", *flag);
    }
    return io::HostArray<Real>::number(*number);
  }

  jobs::GapArrays<Real> read_gaps(const GapFlags& gap, const std::string& what, bool takes_masks,
                                  Extents& open, Extents& extend) const {
    jobs::GapArrays<Real> arrays{read(gap.first(), what, takes_masks, open)};
    if (gap.open || gap.extend) arrays.extend = read(gap.extend, what, takes_masks, extend);
    return arrays;
  }

  static Results results_of(const Job& job) {
    Results results = jobs::run(job);
    check_in_range(job.direction == nullptr ? results.score : results.plain_score);
    return results;
  }

  void save(const Text& path, const io::HostArray<Real>& array, const Extents& extents) const {
    if (!path) return;
    files_.write(*path, io::npy_preamble(sizeof(Real), extents));
    files_.write_values(*path, array.values);
  }

  /// With no prefix, there are no columns. Columns and files sum the gaps' derivatives in different
  /// ways, so to have both takes two jobs.
  void add_derivatives(const jobs::Direction<Real>* direction, const Text& matrix,
                       const std::string& prefix, const GapFlags& gap_files,
                       const TransitionFlags& transition_files, const EmbeddingFiles& embeddings) {
    Job job{&inputs_, settings_.options, settings_.backend, {}, direction};
    Job for_files = job;
    job.wanted.plain_score = scores_beside_vjp();
    if (matrix) job.wanted.posterior = shape();
    if (embeddings.queries) job.wanted.d_queries = inputs_.batch.embeddings->queries.shape;
    if (embeddings.targets) job.wanted.d_targets = inputs_.batch.embeddings->targets.shape;
    if (!prefix.empty()) {
      job.wanted.d_open = job.wanted.d_temperature = Shape{shape().pairs, 1, 1};
      if (inputs_.gap.extend) job.wanted.d_extend = job.wanted.d_open;
      for (const auto& [which, text] : flags_.transitions)
        job.wanted.d_transitions[which] = *job.wanted.d_open;
    }
    jobs::Wanted& in_files = prefix.empty() ? job.wanted : for_files.wanted;
    if (gap_files.first()) in_files.d_open = inputs_.gap.open.shape;
    if (gap_files.extend) in_files.d_extend = inputs_.gap.extend->shape;

    for (const auto& [which, path] : transition_files)
      in_files.d_transitions[which] = inputs_.transitions.at(which).shape;
    const auto save_gaps = [this, gap_files, transition_files](const Results& results) {
      save(gap_files.first(), results.d_open, open_extents_);
      save(gap_files.extend, results.d_extend, extend_extents_);
      for (const auto& [which, path] : transition_files)
        save(path, results.d_transitions.at(which), transition_extents_.at(which));
    };
    steps_.emplace_back(job,
                        [this, direction, matrix, prefix, embeddings, save_gaps](Results results) {
                          auto& columns = table_.columns;
                          if (direction == nullptr)
                            columns.emplace_back("score", std::move(results.score));
                          if (scores_beside_vjp())
                            columns.emplace_back("score", std::move(results.plain_score));
                          save(matrix, results.posterior, extents_.scores);
                          save(embeddings.queries, results.d_queries, extents_.queries);
                          save(embeddings.targets, results.d_targets, extents_.targets);
                          if (prefix.empty()) return save_gaps(results);
                          add_columns(prefix, results);
                        });
    if (!prefix.empty() && (gap_files.any() || !transition_files.empty()))
      steps_.emplace_back(for_files, save_gaps);
  }

  void add_columns(const std::string& prefix, const Results& results) {
    auto& columns = table_.columns;
    const bool is_affine = inputs_.gap.extend.has_value();
    columns.emplace_back(prefix + (is_affine ? "gap_open" : "gap"), results.d_open.values);
    if (is_affine) columns.emplace_back(prefix + "gap_extend", results.d_extend.values);
    for (const auto& [which, array] : results.d_transitions)
      columns.emplace_back(prefix + name_of_transition(which), array.values);
    columns.emplace_back(prefix + "temperature", results.d_temperature.values);
  }

  void add_decoding() {
    Job job{&inputs_, settings_.options, settings_.backend};
    job.decoding = Decoding{*flags_.decoder, flags_.seed, 0, flags_.span_cost};
    job.paths_per_pair = flags_.samples;
    table_.has_alignments = true;
    table_.numbers_samples = flags_.decoder == Decoder::sample;
    steps_.emplace_back(job, [this](Results results) {
      table_.alignments = std::move(results.alignments);
      check_band();
    });
  }

  void save_matches(const std::string& path) {
    inputs_.weights.clear();
    const jobs::Runner<Real> runner({&inputs_, settings_.options, settings_.backend});
    files_.write(path, io::match_header);
    io::write_matches<Real>(files_, path, runner.find_matches(flags_.least_probability));
  }

  void check_band() const {
    const auto rules = detail::Rules::of(settings_.options.model, false);
    for (std::size_t nth = 0; rules.band.is_bounded() && nth < table_.alignments.size(); ++nth) {
      const std::size_t pair = nth / flags_.samples;
      if (detail::touches_band(detail::without_free_gaps(table_.alignments[nth], rules), rules,
                               inputs_.batch.lengths[pair]))
        return warn_of_band(joined("a path of pair ", pair));
    }
  }

  const MatrixFlags& flags_;
  const Settings& settings_;
  io::OutputFiles& files_;
  io::BatchExtents extents_;
  Extents open_extents_;
  Extents extend_extents_;
  std::map<int, Extents> transition_extents_;
  jobs::Inputs<Real> inputs_;
  jobs::Direction<Real> direction_;
  /// Each job, and what to do with its results.
  std::vector<std::pair<Job, std::function<void(Results)>>> steps_;
  Table<Real> table_;
};

}  // namespace

int run_matrix(const MatrixFlags& flags, const Settings& settings) {
  // Before a long read, and so that the file is not blamed.
  const GapFlags& gap = settings.gap;
  for (const Text& score : {gap.linear, gap.open, gap.extend}) {
    detail::check_gap(to_number(score.value_or("0")).value_or(0));
  }
  detail::check_temperature(settings.temperature.value_or(1));
  detail::check_span_cost(flags.span_cost);
  room_for_matches(flags.least_probability, 1);
  detail::check_model(settings.options.model);
  check_transitions(flags, settings.options.model);
  io::OutputFiles files(
      not_standard_output(
          given({flags.posterior, flags.matches, flags.gap_gradient.first(),
                 flags.gap_gradient.extend, flags.vjp, flags.gap_vjp.first(), flags.gap_vjp.extend,
                 flags.embedding_gradients.queries, flags.embedding_gradients.targets,
                 flags.embedding_vjps.queries, flags.embedding_vjps.targets},
                {flags.transition_gradients, flags.transition_vjps}, false)),
      given({flags.scores, flags.queries, flags.targets, flags.lengths, flags.weights, gap.first(),
             gap.extend, flags.cotangent, flags.gap_cotangent.first(), flags.gap_cotangent.extend},
            {flags.transitions, flags.transition_cotangents}, true));

  io::BatchExtents extents;
  io::AnyBatch any = flags.queries.empty() ? io::read_batch(flags.scores, flags.lengths, &extents)
                                           : io::read_embeddings(flags.queries, flags.targets,
                                                                 flags.lengths, &extents);
  std::visit(
      [&](auto& batch) { MatrixCommand(flags, settings, std::move(batch), extents, files).run(); },
      any);
  return 0;
}

}  // namespace softsw::cli
