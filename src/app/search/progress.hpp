#pragma once

// What a user is told of a search.

#include "app/align/report.hpp"
#include "base/text.hpp"

#include <softsw/search.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>

namespace softsw::search_detail {

inline constexpr double usual_progress_seconds = 30;

/// As h:mm:ss.
inline std::string clock_text(double seconds) {
  const auto whole = std::llround(std::min(seconds, 1e12));
  std::ostringstream text;
  text << std::setfill('0') << whole / 3600 << ':' << std::setw(2) << whole / 60 % 60 << ':'
       << std::setw(2) << whole % 60;
  return text.str();
}

/// A bar that is redrawn on a terminal, and else a line now and then.
class ProgressDisplay {
 public:
  ProgressDisplay(std::ostream& out, bool is_terminal, double log_seconds)
      : out_(out), is_terminal_(is_terminal), interval_(is_terminal ? 0.1 : log_seconds) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() {
    if (is_terminal_ && last_ > 0) out_ << "\r\x1b[K";
  }

  void show(const SearchProgress& progress) {
    if (progress.seconds - last_ < interval_) return;
    last_ = progress.seconds;
    const double part = progress.cells > 0 ? progress.cells_done / progress.cells : 1;
    const double rate = progress.cells_in_this_run / progress.seconds;
    constexpr int width = 24;
    const int full = int(part * width);
    std::ostringstream line;
    line << (is_terminal_ ? "\r[" + std::string(full, '#') + std::string(width - full, '.') + "] "
                          : "softsw: ")
         << std::fixed << std::setprecision(1) << 100 * part << "% scored, " << std::setprecision(2)
         << rate / 1e9 << " GCUPS";
    if (progress.is_aligning) {
      line << ", aligning the hits";
    } else if (rate > 0) {
      line << ", " << clock_text((progress.cells - progress.cells_done) / rate) << " left";
    }
    out_ << line.str() + (is_terminal_ ? "\x1b[K" : "\n") << std::flush;
  }

 private:
  std::ostream& out_;
  bool is_terminal_;
  double interval_;
  double last_ = 0;
};

inline std::string band_warning() { return align::band_warning("the path of at least one hit"); }

inline std::string cut_note(std::int64_t queries) {
  return joined(queries, (queries == 1 ? " query has" : " queries have"),
                " more hits than were kept. A greater --top keeps more");
}

inline void print_summary(std::ostream& out, const SearchSummary& summary) {
  double cells = 0;
  for (const RankSummary& rank : summary.ranks) cells += rank.cells;
  out << std::setprecision(3) << "softsw: " << summary.hits
      << (summary.hits == 1 ? " hit" : " hits") << ". Scored " << cells << " cells in "
      << clock_text(summary.seconds) << ", at " << cells / summary.seconds / 1e9 << " GCUPS\n";
  for (std::size_t nth = 0; nth < summary.ranks.size(); ++nth) {
    const RankSummary& rank = summary.ranks[nth];
    out << "softsw: rank " << nth << ": " << (cells > 0 ? 100 * rank.cells / cells : 0)
        << "% of the cells, on " << rank.threads
        << (rank.threads == 1 ? " thread\n" : " threads\n");
  }
}

}  // namespace softsw::search_detail
