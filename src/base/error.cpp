#include <softsw/error.hpp>

#include "base/plain_text.hpp"

namespace softsw {

Error::Error(const std::string& message) : std::runtime_error(detail::plain_text(message)) {}

}  // namespace softsw
