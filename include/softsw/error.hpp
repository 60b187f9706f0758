#pragma once

#include <stdexcept>

namespace softsw {

/// A refusal. It is thrown before anything is launched or written, and names its cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace softsw
