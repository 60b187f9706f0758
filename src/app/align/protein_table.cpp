#include "app/align/protein_table.hpp"

#include "app/align/cigar.hpp"
#include "app/align/report.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <vector>

namespace softsw::align {
namespace {

// The places of the columns, as print_header has them for embeddings.
constexpr std::size_t query_start_column = 3;
constexpr std::size_t target_start_column = 5;
constexpr std::size_t confidence_column = 7;
constexpr std::size_t cigar_column = 8;

/// The identity, and the two aligned strings.
std::array<std::string, 3> letter_columns(const std::vector<std::string>& fields,
                                          const std::string& query, const std::string& target) {
  Alignment path;
  // A side with no letters starts at 0.
  path.row_begin = std::max(std::stoll(fields[query_start_column]) - 1, 0LL);
  path.column_begin = std::max(std::stoll(fields[target_start_column]) - 1, 0LL);
  if (fields[cigar_column] != "*") path.cigar = fields[cigar_column];
  std::string above;
  std::string below;
  double identical = 0;
  for_each_step(path, [&](char step, std::int64_t row, std::int64_t column) {
    above += step == 'D' ? '-' : query.at(row);
    below += step == 'I' ? '-' : target.at(column);
    if (above.back() != '*' && are_identical(above.back(), below.back(), Alphabet::protein))
      ++identical;
  });
  return {exact_text(identical / std::max(double(above.size()), 1.0)), above, below};
}

}  // namespace

std::string with_letters(const std::string& line, const io::EmbeddedProteins& queries,
                         const io::EmbeddedProteins& targets) {
  std::vector<std::string> fields;
  std::istringstream in(line);
  for (std::string field; std::getline(in, field, '\t');) fields.push_back(field);
  const bool has_path = fields.size() > cigar_column;
  std::array<std::string, 3> added{"identity", "query_aligned", "target_aligned"};
  if (fields.at(0) != "query") {
    const std::int64_t query = std::stoll(fields[0]);
    const std::int64_t target = std::stoll(fields.at(1));
    if (has_path)
      added = letter_columns(fields, queries.letters().at(query), targets.letters().at(target));
    fields[0] = queries.name_of(query);
    fields[1] = targets.name_of(target);
  }
  if (has_path) {
    fields.insert(fields.begin() + confidence_column, added[0]);
    fields.insert(fields.end(), {added[1], added[2]});
  }
  std::ostringstream out;
  print_name(out, fields[0]);
  print_name(out << '\t', fields[1]);
  for (std::size_t nth = 2; nth < fields.size(); ++nth) out << '\t' << fields[nth];
  return out.str();
}

}  // namespace softsw::align
