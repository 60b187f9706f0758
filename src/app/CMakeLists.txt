# From a back end's name to an Engine, and Kokkos's start.
add_library(softsw_calls OBJECT EXCLUDE_FROM_ALL call/caller.cpp call/capture.cpp call/screen.cpp
                                                 call/session.cpp io/allowance.cpp)
target_link_libraries(softsw_calls PRIVATE softsw softsw_internal)
target_compile_options(softsw_calls PRIVATE ${softsw_light_optimisation})
set_target_properties(softsw_calls PROPERTIES POSITION_INDEPENDENT_CODE ON)
softsw_compile_in_batches(softsw_calls)
softsw_host_code(io/allowance.cpp)

# For Python and C, whose programs know nothing of Kokkos.
find_package(Threads REQUIRED)
add_library(softsw_runtime OBJECT EXCLUDE_FROM_ALL call/runtime.cpp)
target_link_libraries(softsw_runtime PRIVATE softsw softsw_internal PUBLIC Threads::Threads)
target_compile_options(softsw_runtime PRIVATE ${softsw_host_only})
set_target_properties(softsw_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT (SOFTSW_BUILD_SEARCH OR SOFTSW_BUILD_COMMAND OR SOFTSW_BUILD_TESTS OR SOFTSW_BUILD_BENCHMARKS))
  return()
endif()

# Files and whole jobs: what the search, the command, the benchmark and the tests share.
find_package(ZLIB REQUIRED)
find_package(LibArchive 3.3.3 REQUIRED)
add_library(softsw_tools STATIC $<TARGET_OBJECTS:softsw_calls>
  align/a3m.cpp align/aligner.cpp align/background.cpp align/balance.cpp align/long_targets.cpp align/lookups.cpp
  align/pair_driver.cpp align/protein_table.cpp align/readable.cpp align/report.cpp
  align/scoring.cpp align/strands.cpp call/job.cpp call/openblas.cpp io/batch_files.cpp
  io/embedded_proteins.cpp io/embedding_reader.cpp io/input_file.cpp io/line_reader.cpp io/npy.cpp
  io/npy_header.cpp io/output_files.cpp io/scratch_file.cpp io/sequence_file.cpp
  io/sequence_reader.cpp io/sorted_lines.cpp io/whitening.cpp)
target_link_libraries(softsw_tools PUBLIC softsw $<BUILD_INTERFACE:softsw_internal> ZLIB::ZLIB
                                          LibArchive::LibArchive ${CMAKE_DL_LIBS})
set_target_properties(softsw_tools PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(softsw_tools PRIVATE ${softsw_host_only})
softsw_compile_in_batches(softsw_tools)

add_subdirectory(search)
if(SOFTSW_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
