#pragma once

#include "app/io/scratch_file.hpp"

#include <cstdint>
#include <functional>
#include <string>

namespace softsw::io {

/// Gives the lines of a file's first `bytes` in order, each with its newline. Only about `room`
/// bytes of them are in memory at once, and the rest in unnamed files in `folder`.
void each_sorted_line(const ScratchFile& file, std::int64_t bytes, const std::string& folder,
                      const std::function<void(const std::string&)>& take,
                      std::int64_t room = 2 << 20);

}  // namespace softsw::io
