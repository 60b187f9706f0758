# The part of the library that is free of Kokkos, and so is never given to nvcc.
set(lane_sources wavefront/lane_backward.cpp wavefront/lane_forward.cpp)
set(host_sources ${lane_sources}
  io/plain_text.cpp
  passes/cigar.cpp
  plan/checks.cpp
  plan/error.cpp
  plan/pairing.cpp
  plan/strategy.cpp
  plan/workspace.cpp
  recurrence/presets.cpp
  sources/substitution.cpp)
add_library(softsw_host OBJECT ${host_sources})
include(${PROJECT_SOURCE_DIR}/cmake/built-in-tables.cmake)
softsw_embed_tables(${PROJECT_BINARY_DIR}/generated)
target_include_directories(softsw_host PRIVATE ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_BINARY_DIR}/generated)
target_compile_features(softsw_host PRIVATE cxx_std_17)
target_link_libraries(softsw_host PRIVATE softsw_internal)
softsw_host_code(${host_sources})
# On arm64, g++ 12 gives wrong scores at low temperatures if these files' variables share stack slots.
# When they do not, it takes vectors that are set lane by lane for uninitialised.
set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none;-Wno-maybe-uninitialized>")
set_property(SOURCE ${lane_sources} wavefront/cell_sweep.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             $<$<NOT:$<CONFIG:Debug,Sanitize>>:SOFTSW_FORCE_INLINING>)

add_library(softsw $<TARGET_OBJECTS:softsw_host>
  plan/engine.cpp
  plan/plan.cpp
  sources/products.cpp
  wavefront/cell_sweep.cpp
  wavefront/team_sweep.cpp)
add_library(SoftSW::softsw ALIAS softsw)
target_include_directories(softsw PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(softsw PUBLIC cxx_std_17)
target_compile_definitions(softsw PRIVATE SOFTSW_VERSION="${PROJECT_VERSION}")
target_link_libraries(softsw
  PUBLIC Kokkos::kokkos
  PRIVATE Kokkos::kokkoskernels $<BUILD_INTERFACE:softsw_internal>)
set_target_properties(softsw softsw_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Releases keep the source compatible, not the binary.
set_target_properties(softsw PROPERTIES SOVERSION ${PROJECT_VERSION})
# Vectorised copies of its scalar numbers would wait on the stores before them.
set_property(SOURCE wavefront/cell_sweep.cpp PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
# On the host, only tests run it. The level does not apply to a GPU's code.
set_property(SOURCE wavefront/team_sweep.cpp PROPERTY COMPILE_OPTIONS ${softsw_light_optimisation})

if(SOFTSW_BUILD_PYTHON OR SOFTSW_BUILD_TESTS)
  add_subdirectory(python)
endif()
if(NOT (SOFTSW_BUILD_SEARCH OR SOFTSW_BUILD_COMMAND OR SOFTSW_BUILD_TESTS OR SOFTSW_BUILD_BENCHMARKS))
  return()
endif()

# Files and whole jobs: what the search, the command, the benchmark and the tests share.
find_package(ZLIB REQUIRED)
find_package(LibArchive 3.3.3 REQUIRED)
set(host_tools
  align/aligner.cpp
  align/cigar.cpp
  align/packing.cpp
  align/pair_stream.cpp
  align/report.cpp
  align/scoring.cpp
  io/allowance.cpp
  io/batch_files.cpp
  io/embedding_reader.cpp
  io/input_file.cpp
  io/line_reader.cpp
  io/npy.cpp
  io/npy_header.cpp
  io/output_files.cpp
  io/sequence_file.cpp
  io/sequence_lines.cpp
  io/sequence_reader.cpp
  io/unpacker.cpp
  jobs/openblas.cpp
  workloads/workloads.cpp)
add_library(softsw_tools STATIC ${host_tools}
  jobs/job.cpp
  jobs/session.cpp
  profiling/tool_events.cpp)
target_link_libraries(softsw_tools PUBLIC softsw $<BUILD_INTERFACE:softsw_internal> ZLIB::ZLIB
                                          LibArchive::LibArchive ${CMAKE_DL_LIBS})
set_target_properties(softsw_tools PROPERTIES POSITION_INDEPENDENT_CODE ON)
softsw_host_code(${host_tools})
set_property(SOURCE jobs/job.cpp PROPERTY COMPILE_OPTIONS ${softsw_light_optimisation})

add_subdirectory(search)
if(SOFTSW_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
