# The one adapter onto Plan, and Kokkos's start.
add_library(softsw_calls OBJECT EXCLUDE_FROM_ALL call/caller.cpp call/session.cpp io/allowance.cpp)
target_link_libraries(softsw_calls PRIVATE softsw softsw_internal)
target_compile_options(softsw_calls PRIVATE ${softsw_light_optimisation})
set_target_properties(softsw_calls PROPERTIES POSITION_INDEPENDENT_CODE ON)
softsw_host_code(io/allowance.cpp)
if(NOT (SOFTSW_BUILD_SEARCH OR SOFTSW_BUILD_COMMAND OR SOFTSW_BUILD_TESTS OR SOFTSW_BUILD_BENCHMARKS))
  return()
endif()

# Files and whole jobs: what the search, the command, the benchmark and the tests share.
find_package(ZLIB REQUIRED)
find_package(LibArchive 3.3.3 REQUIRED)
set(host_tools
  align/aligner.cpp align/background.cpp align/balance.cpp align/long_targets.cpp
  align/pair_driver.cpp align/protein_table.cpp align/readable.cpp align/report.cpp
  align/scoring.cpp
  align/strands.cpp call/job.cpp call/openblas.cpp io/batch_files.cpp io/embedding_reader.cpp
  io/input_file.cpp io/line_reader.cpp io/npy.cpp io/npy_header.cpp io/output_files.cpp
  io/scratch_file.cpp io/sequence_file.cpp io/sequence_reader.cpp io/sorted_lines.cpp
  io/embedded_proteins.cpp io/whitening.cpp)
add_library(softsw_tools STATIC ${host_tools} $<TARGET_OBJECTS:softsw_calls>)
target_link_libraries(softsw_tools PUBLIC softsw $<BUILD_INTERFACE:softsw_internal> ZLIB::ZLIB
                                          LibArchive::LibArchive ${CMAKE_DL_LIBS})
set_target_properties(softsw_tools PROPERTIES POSITION_INDEPENDENT_CODE ON)
softsw_host_code(${host_tools})

add_subdirectory(search)
if(SOFTSW_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
