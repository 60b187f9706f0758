#pragma once

#include "app/call/job.hpp"

#include <softsw/path.hpp>

#include <iostream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace softsw::cli {

template <class Real>
void check_in_range(const std::vector<Real>& scores) {
  for (std::size_t pair = 0; pair < scores.size(); ++pair) {
    jobs::check_in_range(scores[pair], [pair] { return "pair " + std::to_string(pair); });
  }
}

/// A row for each pair, or for each of its alignments.
template <class Real>
struct Table {
  /// The scores come first.
  std::vector<std::pair<std::string, std::vector<Real>>> columns;
  bool has_alignments = false;
  bool numbers_samples = false;
  std::vector<Alignment> alignments = {};

  void print() const {
    std::cout.precision(std::numeric_limits<Real>::max_digits10);
    std::cout << "pair";
    for (const auto& column : columns) std::cout << '\t' << column.first;
    if (numbers_samples) std::cout << "\tsample";
    if (has_alignments)
      std::cout << "\trow_begin\trow_end\tcolumn_begin\tcolumn_end\tpath_score\tcigar";
    std::cout << '\n';

    const std::size_t pairs = columns.front().second.size();
    const std::size_t rows = has_alignments ? alignments.size() : pairs;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t pair = row / (rows / pairs);
      std::cout << pair;
      for (const auto& column : columns) std::cout << '\t' << column.second[pair];
      if (numbers_samples) std::cout << '\t' << row % (rows / pairs);
      if (has_alignments) print(alignments[row]);
      std::cout << '\n';
    }
  }

 private:
  static void print(const Alignment& path) {
    std::cout << '\t' << path.row_begin << '\t' << path.row_end << '\t' << path.column_begin << '\t'
              << path.column_end << '\t' << Real(path.score) << '\t'
              << (path.cigar.empty() ? "*" : path.cigar);
  }
};

}  // namespace softsw::cli
