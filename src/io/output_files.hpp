#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace softsw::io {

/// Files that appear whole or not at all: each is written beside its place, and moved there by
/// `commit`. A device or a pipe is written directly. Errors name the file.
class OutputFiles {
 public:
  /// Refuses at once a path that cannot be written, that comes twice, or that is an input.
  OutputFiles(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  void write(const std::string& path, const std::vector<std::string_view>& parts);
  void commit();

 private:
  struct Pending {
    std::string temporary;
    std::string place;
  };

  std::vector<Pending> pending_;
};

}  // namespace softsw::io
