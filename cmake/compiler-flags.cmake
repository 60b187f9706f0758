# softsw_internal: what every file of this project is compiled with, and users' files are not.
include(CheckCXXCompilerFlag)

set(SOFTSW_CPU native CACHE STRING "The CPU to compile for, as -march names it; empty for no flag")

add_library(softsw_internal INTERFACE)
target_include_directories(softsw_internal INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(softsw_internal INTERFACE -Wall -Wextra -Wshadow
                       $<$<BOOL:${SOFTSW_WARNINGS_AS_ERRORS}>:-Werror>)

# Every number type must round alike, whatever flags a parent project has set.
target_compile_options(softsw_internal INTERFACE -fno-fast-math -ffp-contract=off)

# A parent project that names no build type would get unoptimised kernels.
target_compile_options(softsw_internal INTERFACE $<$<CONFIG:>:-O3>)

function(softsw_try_flag flag)
  string(MAKE_C_IDENTIFIER "SOFTSW_HAS${flag}" is_supported)
  check_cxx_compiler_flag(${flag} ${is_supported})
  if(${is_supported})
    target_compile_options(softsw_internal INTERFACE ${flag})
  endif()
endfunction()

if(SOFTSW_CPU STREQUAL "native")
  softsw_try_flag(-march=native)
elseif(SOFTSW_CPU)
  target_compile_options(softsw_internal INTERFACE -march=${SOFTSW_CPU})
endif()
# Without it, compilers split the multiply-adds of AVX-512 lanes in two.
softsw_try_flag(-mprefer-vector-width=512)

# Vectors are passed only between functions that are compiled alike.
target_compile_options(softsw_internal INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-psabi>)

# Only nvcc_wrapper knows this flag. Files that do not include Kokkos then skip nvcc.
check_cxx_compiler_flag(--host-only SOFTSW_HAS_HOST_ONLY)
set(softsw_host_only $<$<BOOL:${SOFTSW_HAS_HOST_ONLY}>:--host-only>)

# nvcc's own form of -ffp-contract=off.
target_compile_options(softsw_internal INTERFACE $<$<BOOL:${SOFTSW_HAS_HOST_ONLY}>:--fmad=false>)

# Code that is free of Kokkos, though its target links it.
function(softsw_host_code)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${softsw_host_only})
endfunction()

# For code that full optimisation would take minutes over, to no gain.
set(softsw_light_optimisation $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
