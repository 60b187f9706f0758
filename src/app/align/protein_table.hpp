#pragma once

#include "app/io/embedded_proteins.hpp"

#include <string>

namespace softsw::align {

/// Embedded proteins are aligned, and checkpointed, as numbered vectors. This gives a line of such
/// a table their names, and if it has paths, the identity and the aligned letters. Neither line has
/// a newline.
std::string with_letters(const std::string& line, const io::EmbeddedProteins& queries,
                         const io::EmbeddedProteins& targets);

}  // namespace softsw::align
