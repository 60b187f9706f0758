#pragma once

#include <optional>
#include <string>

namespace softsw::io {

/// The bytes of the projection that `embed` saved beside an array of vectors. Nothing for an array
/// that came from elsewhere.
std::optional<std::string> whitening_of(const std::string& vectors_path);

/// The ASCII of the array that names the model there.
std::string model_of(const std::string& vectors_path);

}  // namespace softsw::io
