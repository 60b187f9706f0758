#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace softsw::search_detail {

/// A line's words, which spaces or tabs part. They borrow from it.
inline void split(std::string_view line, std::vector<std::string_view>& words) {
  const auto is_space = [](char each) { return each == ' ' || each == '\t' || each == '\0'; };
  words.clear();
  for (const char* at = line.data();
       (at = std::find_if_not(at, line.end(), is_space)) != line.end();) {
    const char* end = std::find_if(at, line.end(), is_space);
    words.emplace_back(at, end - at);
    at = end;
  }
}

}  // namespace softsw::search_detail
