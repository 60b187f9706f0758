#pragma once

#include <softsw/options.hpp>
#include <softsw/path.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace softsw::python {

/// Reads "name=value" pairs, with a comma after each, in the order of `option_names`.
Options parse_options(std::string_view text);
std::vector<std::string> option_names();
Decoder parse_decoder(std::string_view name);

}  // namespace softsw::python
