# softsw_internal: what every file of this project is compiled with, and users' files are not.
include(CheckCXXCompilerFlag)

if(DEFINED ENV{SOFTSW_CPU})
  set(softsw_cpu "$ENV{SOFTSW_CPU}")
elseif(SKBUILD)
  set(softsw_cpu portable)
else()
  set(softsw_cpu native)
endif()
set(SOFTSW_CPU "${softsw_cpu}" CACHE STRING
    "The CPU as -march names it; portable for AVX2 and AVX-512, chosen at run time; empty for no flag")

set(softsw_cpu "${SOFTSW_CPU}")
set(softsw_is_portable OFF)
if(SOFTSW_CPU STREQUAL "portable")
  set(softsw_cpu "")
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    file(STRINGS /proc/cpuinfo avx2 REGEX " avx2" LIMIT_COUNT 1)
    # What is built here has to run here too.
    if(avx2 OR CMAKE_CROSSCOMPILING)
      set(softsw_cpu x86-64-v3)
      set(softsw_is_portable ON)
    endif()
  endif()
endif()

add_library(softsw_internal INTERFACE)
target_include_directories(softsw_internal INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(softsw_internal INTERFACE -Wall -Wextra -Wshadow
                       $<$<BOOL:${SOFTSW_WARNINGS_AS_ERRORS}>:-Werror>)

# In C++20, g++ 12 finds an overlap in every "text" + std::string that is not there.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]")
  target_compile_options(softsw_internal INTERFACE -Wno-restrict)
endif()

# Every number type must round alike, whatever flags a parent project has set.
target_compile_options(softsw_internal INTERFACE -fno-fast-math -ffp-contract=off)

# g++ miscompiles copies of structs whose temporaries share a stack slot: tests/compiler/stack_slots.cpp.
target_compile_options(softsw_internal INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none>)

# g++ 12.2 may address a loop's array from 0, take that for a null pointer, and drop the function's calls.
target_compile_options(softsw_internal INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fno-delete-null-pointer-checks>)

# A parent project that names no build type would get unoptimised kernels.
target_compile_options(softsw_internal INTERFACE $<$<CONFIG:>:-O3>)

function(softsw_try_flag flag)
  string(MAKE_C_IDENTIFIER "SOFTSW_HAS${flag}" is_supported)
  check_cxx_compiler_flag(${flag} ${is_supported})
  if(${is_supported})
    target_compile_options(softsw_internal INTERFACE ${flag})
  endif()
endfunction()

if(softsw_cpu STREQUAL "native")
  softsw_try_flag(-march=native)
elseif(softsw_cpu)
  set(own $<TARGET_PROPERTY:SOFTSW_MARCH>)
  target_compile_options(softsw_internal INTERFACE -march=$<IF:$<BOOL:${own}>,${own},${softsw_cpu}>)
endif()
# Without it, compilers split the multiply-adds of AVX-512 lanes in two.
softsw_try_flag(-mprefer-vector-width=512)
# Without these, g++ copies a node of AVX2 vectors in halves, and the next load waits for both.
softsw_try_flag(-mmove-max=512)
softsw_try_flag(-mstore-max=512)

# Vectors are passed only between functions that are compiled alike.
target_compile_options(softsw_internal INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-psabi>)

# A condition may be a bool or a vector, so | and & join them, and never branch.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
  target_compile_options(softsw_internal INTERFACE -Wno-bitwise-instead-of-logical)
endif()

# Only nvcc_wrapper knows this flag. Files that do not include Kokkos then skip nvcc.
check_cxx_compiler_flag(--host-only SOFTSW_HAS_HOST_ONLY)
set(softsw_host_only $<$<BOOL:${SOFTSW_HAS_HOST_ONLY}>:--host-only>)
if(HIP IN_LIST Kokkos_DEVICES)
  set(softsw_host_only -xc++)
endif()

# nvcc's own form of -ffp-contract=off.
target_compile_options(softsw_internal INTERFACE $<$<BOOL:${SOFTSW_HAS_HOST_ONLY}>:--fmad=false>)

# Code that is free of Kokkos, though its target links it.
function(softsw_host_code)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${softsw_host_only})
endfunction()

# Most files take longer over their headers than over their own code, so they are compiled several at
# a time. One that has options of its own stays alone.
function(softsw_compile_in_batches)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endfunction()

# For code that full optimisation would take minutes over, to no gain.
set(softsw_light_optimisation $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
# For code that runs once, and mostly waits for other code.
set(softsw_no_optimisation -O0)
