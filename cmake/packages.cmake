# Where packages are looked for, and which parts of the project they allow.
include(${CMAKE_CURRENT_LIST_DIR}/deps-dir.cmake)

set(softsw_unpacked "${SOFTSW_DEPS_DIR}/system/usr")
if(PROJECT_IS_TOP_LEVEL)
  # After the system's own.
  list(APPEND CMAKE_SYSTEM_PREFIX_PATH $ENV{CONDA_PREFIX} "${softsw_unpacked}")
endif()

# On Debian and Ubuntu, unpacks those of these packages that are missing. It never installs them.
function(softsw_unpack)
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env "SOFTSW_DEPS_DIR=${SOFTSW_DEPS_DIR}"
                            "${PROJECT_SOURCE_DIR}/cmake/setup/system-packages.sh" --unpack --optional ${ARGN})
  endif()
endfunction()

function(softsw_say_lacking package consequence)
  message(NOTICE "softsw: ${package} was not found, so ${consequence}")
endfunction()

# Turns an option's AUTO into ON or OFF. Each further argument is a package, with its least version.
function(softsw_choose option part)
  if(NOT ${option} STREQUAL "AUTO")
    return()
  endif()
  set(${option} ON PARENT_SCOPE)
  foreach(package IN LISTS ARGN)
    separate_arguments(package)
    list(GET package 0 name)
    find_package(${package} QUIET)
    if(NOT ${name}_FOUND)
      softsw_say_lacking(${name} "${part} left out")
      set(${option} OFF PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

macro(softsw_choose_parts)
  # pip has no other step that could bring these.
  if(SKBUILD AND (SOFTSW_BUILD_SEARCH OR SOFTSW_BUILD_COMMAND))
    softsw_unpack(libcli11-dev zlib1g-dev libarchive-dev)
  endif()
  set(softsw_readers ZLIB "LibArchive 3.3.3")
  softsw_choose(SOFTSW_BUILD_SEARCH "the search is" ${softsw_readers})
  softsw_choose(SOFTSW_BUILD_COMMAND "the command is" ${softsw_readers} "CLI11 2.1")
  softsw_choose(SOFTSW_BUILD_TESTS "the tests are" ${softsw_readers} GTest)
  softsw_choose(SOFTSW_BUILD_BENCHMARKS "the benchmarks are" ${softsw_readers} "benchmark 1.7")
  if(PROJECT_IS_TOP_LEVEL AND EXISTS "${softsw_unpacked}/lib")
    # Unlike a RUNPATH, an RPATH also finds what the unpacked libraries need in turn.
    list(APPEND CMAKE_BUILD_RPATH "${softsw_unpacked}/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
    add_link_options(LINKER:--disable-new-dtags)
  endif()
endmacro()
