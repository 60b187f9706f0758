#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace softsw::io {

/// For the files that come beside a table. Refuses "-".
std::vector<std::string> not_standard_output(std::vector<std::string> paths);

/// Files that appear whole or not at all: each is written beside its place, and moved there by
/// `commit`. A device or a pipe is written directly. Errors name the file.
class OutputFiles {
 public:
  /// Refuses at once a path that cannot be written, that comes twice, or that is an input.
  OutputFiles(const std::vector<std::string>& paths, const std::vector<std::string>& inputs);
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  static bool is_standard_output(const std::string& path) {
    return path == "-" || path == "/dev/stdout";
  }

  /// Refuses a file of this size if its disk has no room for it.
  static void check_room(const std::string& path, double bytes);

  /// Adds to what has been written for that path.
  void write(const std::string& path, std::string_view bytes);

  template <class T>
  void write_values(const std::string& path, const std::vector<T>& values) {
    write(path, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }

  /// When it returns, the files are on the disk under their names.
  void commit();

 private:
  struct Pending {
    std::FILE* file = nullptr;
    /// Empty for a device or a pipe.
    std::string temporary;
  };

  static Pending open(const std::string& path);

  std::map<std::string, Pending> pending_;
};

}  // namespace softsw::io
