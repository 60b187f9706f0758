#pragma once

#include "base/text.hpp"

#include <cerrno>
#include <new>
#include <string>
#include <system_error>

namespace softsw::io {

[[noreturn]] inline void refuse_with_errno(const std::string& action) {
  refuse("cannot ", action, " it: ", std::generic_category().message(errno));
}

inline const char* cause_of(const std::exception& error) {
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return lacks_memory ? "there is not enough memory for the job" : error.what();
}

/// Runs `work`, and puts `path` in front of any refusal.
template <class Work>
auto about_file(const std::string& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    refuse(path, ": ", error.what());
  } catch (const std::bad_alloc&) {
    refuse(path, ": there is not enough memory for it");
  }
}

}  // namespace softsw::io
