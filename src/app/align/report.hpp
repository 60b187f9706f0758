#pragma once

// Alignments as the rows of a table.

#include "app/align/aligner.hpp"

#include <softsw/search.hpp>

#include <ostream>

namespace softsw::align {

/// BLAST's columns with the score. A checkpoint of format 1 may have finished rows of them.
inline constexpr auto checkpointed_blast_columns = HitColumns(-1);

/// `which` is "the path of ..." or the like.
inline std::string band_warning(const std::string& which) {
  return which +
         " runs along the edge of the band, so a better one may lie outside it. Try a wider --band";
}

/// The shortest that reads back as the same number.
std::string exact_text(double number);

/// So that readers of TSV take it for text, and for one field.
void print_name(std::ostream& out, const std::string& given);

void print_header(std::ostream& out, HitColumns columns, const Method& method);

/// A line for each hit, or one for the score. PAF leaves out a pair with no match, and has every
/// line as secondary.
void print_rows(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                HitColumns columns, const Method& method);

/// Makes the line of PAF that begins at `first` its query's primary one.
void mark_primary(std::string& paf, std::size_t first = 0);

/// Holds a query's lines of PAF back until the best is known.
class QueryPaf {
 public:
  void add(const RecordPair& pair, const Aligned& aligned, const Method& method);
  void end_query(std::ostream& out);

 private:
  std::string rows_;
  std::size_t best_ = 0;
  float best_score_ = 0;
};

}  // namespace softsw::align
