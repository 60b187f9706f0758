#pragma once

#include "app/io/record.hpp"

namespace softsw::search_detail {

/// A protein's chance scores against real proteins have a tail of exp(-slope * score), where those
/// of random letters have a slope of 1.
///
/// Helices and strands space their hydrophobic letters alike, whatever the fold. So one chance
/// match makes the next more likely, and the more so the more the query has that spacing.
double tail_slope(const io::Record& protein);

}  // namespace softsw::search_detail
