#pragma once

#include "app/align/pair_driver.hpp"
#include "model/names.hpp"

#include <softsw/search.hpp>

#include <map>
#include <optional>
#include <string>

namespace softsw::python {

/// The keywords of `softsw.align` or `softsw.search`, each with its value as text.
class SequenceOptions {
 public:
  /// Refuses those that exclude each other.
  explicit SequenceOptions(std::map<std::string, std::string> words);

  [[nodiscard]] align::AlignRequest for_align() const;
  /// It has no files yet.
  [[nodiscard]] Search for_search() const;
  /// 0 for the default.
  [[nodiscard]] int threads() const;
  [[nodiscard]] double progress_seconds() const;

 private:
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> count(const std::string& name) const;
  [[nodiscard]] bool is_set(const std::string& name) const;
  template <class Value>
  [[nodiscard]] std::optional<Value> choice(const std::string& name,
                                            const detail::Names<Value>& names) const;
  /// Fills in what a Search and an AlignRequest both have.
  template <class Wanted>
  [[nodiscard]] Wanted shared() const;

  std::map<std::string, std::string> words_;
};

/// The library's messages name an option as the command's flag. This makes it Python's keyword.
std::string with_keywords(std::string message);

}  // namespace softsw::python
