#pragma once

#include <stdexcept>
#include <string>

namespace softsw {

/// A refusal, which names its cause. Unless a GPU has refused a launch, nothing has been written.
class Error : public std::runtime_error {
 public:
  /// The message may quote a file, so it is made plain text.
  explicit Error(const std::string& message);
};

}  // namespace softsw
