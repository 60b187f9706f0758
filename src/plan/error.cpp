#include <softsw/error.hpp>

#include "io/plain_text.hpp"

namespace softsw {

Error::Error(const std::string& message) : std::runtime_error(io::plain_text(message)) {}

}  // namespace softsw
