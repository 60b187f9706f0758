#pragma once

// A sparse posterior, as a table.

#include "app/io/output_files.hpp"

#include <softsw/matches.hpp>

#include <limits>
#include <sstream>

namespace softsw::io {

inline constexpr const char* match_header = "pair\trow\tcolumn\tprobability\n";

/// With the digits of a Real. `first_pair` is added to each pair's number.
template <class Real>
void write_matches(OutputFiles& files, const std::string& path, const std::vector<Match>& matches,
                   std::int64_t first_pair = 0) {
  std::ostringstream line;
  line.precision(std::numeric_limits<Real>::max_digits10);
  for (const Match& match : matches) {
    line.str({});
    line << first_pair + match.pair << '\t' << match.row << '\t' << match.column << '\t'
         << Real(match.probability) << '\n';
    files.write(path, line.str());
  }
}

}  // namespace softsw::io
