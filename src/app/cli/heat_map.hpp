#pragma once

#include "app/align/aligner.hpp"

#include <string>

namespace softsw::cli {

enum class PlotFormat { png, svg, pdf };

/// A file's bytes: the posterior with its axes, its scale and the path.
std::string draw_heat_map(const align::RecordPair& pair, const align::Aligned& aligned,
                          PlotFormat format);

}  // namespace softsw::cli
