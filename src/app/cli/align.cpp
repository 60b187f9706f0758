#include "app/align/pair_driver.hpp"
#include "app/align/readable.hpp"
#include "app/align/report.hpp"
#include "app/call/session.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/heat_map.hpp"
#include "app/cli/messages.hpp"
#include "base/text.hpp"
#include "sources/alphabets.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace softsw::cli {
namespace {

constexpr bool has_plots = SOFTSW_HAS_PLOTS;
constexpr std::int64_t max_plots = 100;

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

}  // namespace

int run_align(const AlignFlags& flags, const Settings& settings) {
  [[maybe_unused]] const PlotFormat format = plot_format(flags.plot);
  const io::RecordSet queries{io::SequenceFile::open(flags.queries)};
  const io::RecordSet targets = flags.targets == flags.queries
                                    ? queries
                                    : io::RecordSet{io::SequenceFile::open(flags.targets)};
  align::AlignRequest request = with_settings(flags.request, settings);
  request.plots =
      plot_paths(flags.plot, align::PairStream::count(queries, targets, request.is_paired));

  const jobs::Session session(settings.backend, settings.threads);
  align::PairDriver driver(request, queries, targets);
  const auto& method = driver.aligner().method();
  print_warnings(method.scoring.warnings);
  print_notes(driver.aligner().notes());
  print_method(method.scoring.flags, method.options.model);

  align::QueryPaf paf;
  const auto print = [&](std::int64_t nth, const align::RecordPair& pair,
                         const align::Aligned& aligned) {
    if (flags.format == AlignFormat::text) {
      align::print_readable(std::cout, pair, aligned, method);
    } else if (flags.format == AlignFormat::paf) {
      paf.add(pair, aligned, method);
      if (request.is_paired || (nth + 1) % targets.census().records == 0) paf.end_query(std::cout);
    } else {
      if (nth == 0) align::print_header(std::cout, request.columns, method);
      align::print_rows(std::cout, pair, aligned, request.columns, method);
    }
    if constexpr (has_plots) {
      if (flags.plot)
        driver.files().write(request.plots[nth], draw_heat_map(pair, aligned, format));
    }
  };
  while (!driver.is_done()) {
    driver.run_some(print);
    flush_output();
  }
  print_warnings(driver.finish());
  return 0;
}

}  // namespace softsw::cli
