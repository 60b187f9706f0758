#include "app/align/aligner.hpp"
#include "app/align/pair_stream.hpp"
#include "app/align/readable.hpp"
#include "app/align/report.hpp"
#include "app/call/session.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/heat_map.hpp"
#include "app/cli/messages.hpp"
#include "app/io/npy_header.hpp"
#include "app/io/output_files.hpp"
#include "base/text.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace softsw::cli {
namespace {

using align::Detail;

constexpr bool has_plots = SOFTSW_HAS_PLOTS;
constexpr std::int64_t max_plots = 100;

// What is read ahead, so that pairs of like sizes can be batched.
constexpr std::size_t window_pairs = 4096;
constexpr std::int64_t window_bytes = 32 << 20;

Detail detail_of(const AlignFlags& flags) {
  if (flags.posterior || flags.plot) return Detail::posterior;
  return flags.sequences.is_score_only ? Detail::score : Detail::alignment;
}

PlotFormat plot_format(const Text& plot) {
  std::string extension = std::filesystem::path(plot.value_or("")).extension();
  std::transform(extension.begin(), extension.end(), extension.begin(), detail::to_upper);
  if (extension.empty() || extension == ".PNG") return PlotFormat::png;
  if (extension == ".SVG") return PlotFormat::svg;
  if (extension == ".PDF") return PlotFormat::pdf;
  refuse(*plot, ": a plot's name must end in .png, .svg or .pdf");
}

/// Several plots are numbered before the extension.
std::vector<std::string> plot_paths(const Text& plot, std::int64_t pairs) {
  if (!plot) return {};
  if (!has_plots) refuse("this build cannot plot: install Cairo, and configure it again");
  if (pairs == 1) return {*plot};
  if (pairs > max_plots) {
    refuse("--plot draws at most ", max_plots, " pairs, and there are ", pairs);
  }
  std::vector<std::string> paths;
  const std::filesystem::path path(*plot);
  for (std::int64_t pair = 1; pair <= pairs; ++pair) {
    paths.push_back(path.parent_path() / (path.stem().string() + "-" + std::to_string(pair) +
                                          path.extension().string()));
  }
  return paths;
}

class AlignCommand {
 public:
  AlignCommand(const AlignFlags& flags, const Settings& settings)
      : flags_(flags),
        settings_(settings),
        detail_(detail_of(flags)),
        plot_format_(plot_format(flags.plot)),
        queries_(io::SequenceFile::open(flags.queries)),
        targets_(flags.targets == flags.queries ? queries_ : io::SequenceFile::open(flags.targets)),
        pairs_(queries_.census.records * (flags.is_paired ? 1 : targets_.census.records)),
        aligner_({align::choose_scoring(choices_of(flags.sequences, settings), queries_, targets_),
                  settings.options, settings.backend, flags.sequences.decoder,
                  flags.sequences.span_cost, flags.sequences.strand, flags.sequences.hits}),
        plots_(plot_paths(flags.plot, pairs_)),
        files_(output_paths(),
               {flags.queries, flags.targets, flags.sequences.choices.matrix.value_or("")}) {}

  void run() {
    const jobs::Session session(settings_.backend, settings_.threads);
    aligner_.check(largest_pairs(), detail_);
    if (flags_.posterior) begin_posteriors();
    print_warnings(aligner_.method().scoring.warnings);
    print_notes(aligner_.notes());
    print_method(aligner_.method().scoring.flags, aligner_.method().options.model);

    align::PairStream stream(queries_, targets_, flags_.is_paired);
    while (done_ < pairs_) run_window(stream);
    flush_output();
    files_.commit();
    if (along_band_ > 1)
      warn_of_band(joined("in ", along_band_, " pairs, from ", first_along_band_, " on, a path"));
    if (along_band_ == 1) warn_of_band("the path of " + first_along_band_);
  }

 private:
  [[nodiscard]] std::vector<std::string> output_paths() const {
    std::vector<std::string> paths = plots_;
    if (flags_.posterior) paths.push_back(*flags_.posterior);
    return not_standard_output(paths);
  }

  [[nodiscard]] align::LargestPairs largest_pairs() const {
    if (!flags_.is_paired) return align::LargestPairs::of(queries_.census, targets_.census);
    align::LargestPairs largest;
    align::PairStream stream(queries_, targets_, true);
    while (const auto pair = stream.next())
      largest.add({pair->first->length, pair->second->length});
    return largest;
  }

  void begin_posteriors() {
    const std::int64_t rows = queries_.census.longest();
    const std::int64_t columns = targets_.census.longest();
    io::OutputFiles::check_room(*flags_.posterior,
                                double(pairs_) * double(rows) * double(columns) * sizeof(float));
    files_.write(*flags_.posterior, io::npy_preamble(sizeof(float), {pairs_, rows, columns}));
  }

  void run_window(align::PairStream& stream) {
    std::vector<std::pair<align::PairStream::Held, align::PairStream::Held>> held;
    std::vector<align::RecordPair> pairs;
    for (std::int64_t bytes = 0; bytes < window_bytes && pairs.size() < window_pairs;) {
      const auto pair = stream.next();
      if (!pair) break;
      const auto& [query, target] = held.emplace_back(*pair);
      pairs.push_back({query.get(), target.get()});
      bytes += query->bytes() + target->bytes();
      if (detail_ == Detail::posterior)
        bytes += query->length * target->length * std::int64_t{sizeof(float)};
    }
    const auto results = aligner_.run(pairs, detail_);
    for (std::size_t nth = 0; nth < pairs.size(); ++nth, ++done_) deliver(pairs[nth], results[nth]);
    flush_output();
  }

  void deliver(const align::RecordPair& pair, const align::Aligned& aligned) {
    if (flags_.format == AlignFormat::text) {
      align::print_readable(std::cout, pair, aligned, aligner_.method());
    } else if (flags_.format == AlignFormat::paf) {
      paf_.add(pair, aligned, aligner_.method());
      if (flags_.is_paired || (done_ + 1) % targets_.census.records == 0) paf_.end_query(std::cout);
    } else {
      const auto columns = detail_ == Detail::score ? HitColumns::score : HitColumns::alignment;
      if (done_ == 0) align::print_header(std::cout, columns, aligner_.method());
      align::print_rows(std::cout, pair, aligned, columns, aligner_.method());
    }
    if (aligned.touches_band() && ++along_band_ == 1)
      first_along_band_ = pair.query->name + " against " + pair.target->name;
    if (flags_.posterior) save_posterior(pair.lengths(), aligned.posterior);
    if constexpr (has_plots) {
      if (flags_.plot) files_.write(plots_[done_], draw_heat_map(pair, aligned, plot_format_));
    }
  }

  void save_posterior(const PairLengths& lengths, const std::vector<float>& posterior) {
    std::vector<float> padded;
    for (std::int64_t row = 0; row < queries_.census.longest(); ++row) {
      padded.assign(targets_.census.longest(), 0);
      if (row < lengths.rows)
        std::copy_n(posterior.begin() + row * lengths.columns, lengths.columns, padded.begin());
      files_.write_values(*flags_.posterior, padded);
    }
  }

  const AlignFlags& flags_;
  const Settings& settings_;
  Detail detail_;
  PlotFormat plot_format_;
  io::SequenceFile queries_;
  io::SequenceFile targets_;
  std::int64_t pairs_;
  align::Aligner aligner_;
  std::vector<std::string> plots_;
  io::OutputFiles files_;
  align::QueryPaf paf_;
  std::int64_t done_ = 0;
  /// The pairs with a path along the edge of the band.
  std::int64_t along_band_ = 0;
  std::string first_along_band_;
};

}  // namespace

int run_align(const AlignFlags& flags, const Settings& settings) {
  AlignCommand(flags, settings).run();
  return 0;
}

}  // namespace softsw::cli
