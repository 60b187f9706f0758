#pragma once

// Against a compact database, a query is a profile over each codebook. A cell's score is then a sum
// of look-ups, and no product of vectors.

#include "app/io/codebooks.hpp"
#include "app/io/record.hpp"

namespace softsw::align {

/// For Record::lookups, from its vectors.
std::vector<io::Lookup> lookups_of(const io::Record& query, const io::Codebooks& codebooks);

/// Writes the pair's scores, in rows that lie `pitch` apart.
void look_up(const io::Record& query, const io::Record& target, float* cells, std::int64_t pitch);

}  // namespace softsw::align
