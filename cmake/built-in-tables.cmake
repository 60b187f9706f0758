# Writes built_in_tables.hpp, which holds the text of each substitution table.
function(softsw_embed_tables folder)
  set(entries "")
  foreach(name BLOSUM45 BLOSUM50 BLOSUM62 BLOSUM80 BLOSUM90 PAM30 PAM70 PAM250)
    set(path ${PROJECT_SOURCE_DIR}/src/sources/tables/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND entries "{\"${name}\", R\"table(${text})table\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/built_in_tables.hpp CONTENT [[
#pragma once
#include <string_view>
#include <utility>
namespace softsw::detail {
inline constexpr std::pair<std::string_view, std::string_view> built_in_tables[]{
@entries@};
}
]] @ONLY)
endfunction()
