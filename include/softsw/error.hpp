#pragma once

#include <stdexcept>
#include <string>

namespace softsw {

/// A refusal. It is thrown before anything is launched or written, and names its cause.
class Error : public std::runtime_error {
 public:
  /// The message may quote a file, so it is made plain text.
  explicit Error(const std::string& message);
};

}  // namespace softsw
