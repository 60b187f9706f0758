find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

# Each group is compiled as one file, since parsing GoogleTest and Kokkos is most of the work.
function(softsw_test_group name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC softsw_events softsw_search softsw_tools GTest::gmock GTest::gtest
                                       Threads::Threads)
  target_compile_options(${name} PRIVATE ${softsw_no_optimisation})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

softsw_test_group(softsw_host_tests
  support/definition.cpp
  support/main.cpp
  support/plain_loop.cpp
  support/scorer.cpp
  band_test.cpp
  derivatives_test.cpp
  determinism_test.cpp
  embeddings_test.cpp
  hits_test.cpp
  kernels_test.cpp
  large_test.cpp
  launches_test.cpp
  models_test.cpp
  npy_test.cpp
  numbers_test.cpp
  numerics_test.cpp
  paths_test.cpp
  precision_test.cpp
  profiles_test.cpp
  ranking_test.cpp
  score_test.cpp
  sequence_files_test.cpp
  sequences_test.cpp
  sparse_test.cpp
  strips_test.cpp
  substitution_test.cpp
  transitions_test.cpp
  warping_test.cpp)
target_compile_options(softsw_host_tests PRIVATE ${softsw_host_only})
# What the results are compared with takes longer than the library does.
set_property(SOURCE support/definition.cpp support/plain_loop.cpp PROPERTY COMPILE_OPTIONS -O1)
softsw_test_group(softsw_view_tests gpu_test.cpp memory_test.cpp pair_aligner_test.cpp plan_test.cpp
                  sources_test.cpp threads_test.cpp)
target_link_libraries(softsw_view_tests PRIVATE Kokkos::kokkoskernels)

add_executable(softsw_tests)
target_link_libraries(softsw_tests PRIVATE softsw_host_tests softsw_view_tests)

if(TARGET softsw_command)
  target_sources(softsw_host_tests PRIVATE align_test.cpp command_test.cpp evalues_test.cpp
                 hardship_test.cpp manual_test.cpp profile_search_test.cpp reads_test.cpp
                 screening_test.cpp search_test.cpp stored_test.cpp)
  target_link_libraries(softsw_host_tests PUBLIC softsw_plots)

  add_executable(softsw_without_mpi ${PROJECT_SOURCE_DIR}/src/app/cli/launch.cpp)
  target_link_libraries(softsw_without_mpi PRIVATE softsw_subcommands)
  target_compile_definitions(softsw_without_mpi PRIVATE SOFTSW_HAS_MPI=false)
  add_dependencies(softsw_tests softsw_command softsw_without_mpi)
  if(SOFTSW_HAS_MPI)
    add_executable(softsw_search_example ${PROJECT_SOURCE_DIR}/docs/search.cpp)
    target_link_libraries(softsw_search_example PRIVATE SoftSW::search)
    add_dependencies(softsw_tests softsw_search_example)
  endif()

  # A header, since nvcc_wrapper mangles quotes in a definition.
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated-$<CONFIG>)
  file(GENERATE OUTPUT ${generated}/command_path.hpp CONTENT "#pragma once
#define SOFTSW_BUILT_BIN \"$<TARGET_FILE_DIR:softsw_command>\"
#define SOFTSW_BUILT_SOURCE \"${PROJECT_SOURCE_DIR}\"
#define SOFTSW_HAS_MPI ${SOFTSW_HAS_MPI}
#define SOFTSW_HAS_CUDA $<IN_LIST:CUDA,${Kokkos_DEVICES}>
#define SOFTSW_MPIEXEC \"${MPIEXEC_EXECUTABLE}\"
")
  target_include_directories(softsw_host_tests PRIVATE ${generated})
endif()

# Discovery runs the program, which a machine that only compiles CUDA cannot do.
gtest_discover_tests(softsw_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 600)

# The same tests, with the code for a GPU's warps at a width of 64. Each meeting of its threads takes
# 64 system calls, so ctest runs only some. The sanitizers do not follow fibres.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT softsw_has_gpu AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  add_executable(softsw_tests_of_wide_warps support/fibre_warp.cpp)
  target_link_libraries(softsw_tests_of_wide_warps PRIVATE softsw_host_tests softsw_view_tests)
  target_compile_options(softsw_tests_of_wide_warps PRIVATE -Og -UNDEBUG ${softsw_host_only})
  foreach(suite Decoded Determinism FromSequences Models Score)
    add_test(NAME WideWarps.${suite} COMMAND softsw_tests_of_wide_warps --gtest_filter=${suite}.*/serial_warps)
    set_tests_properties(WideWarps.${suite} PROPERTIES PASS_REGULAR_EXPRESSION "PASSED  . [1-9]"
                                                       FAIL_REGULAR_EXPRESSION FAILED)
  endforeach()
endif()

if(SOFTSW_CUDA_ROOT)
  add_subdirectory(ptx)
endif()

if(TARGET softsw_c)
  add_executable(softsw_c_tests c_test.cpp)
  target_link_libraries(softsw_c_tests PRIVATE SoftSW::c GTest::gmock GTest::gtest_main)
  target_compile_options(softsw_c_tests PRIVATE ${softsw_no_optimisation})
  if(CUDA IN_LIST Kokkos_DEVICES)
    # Kokkos brings the shared CUDA runtime, which the interpreter can replace.
    target_link_libraries(softsw_c_tests PRIVATE Kokkos::kokkos)
    target_compile_definitions(softsw_c_tests PRIVATE SOFTSW_TEST_CUDA)
  endif()
  gtest_discover_tests(softsw_c_tests DISCOVERY_MODE PRE_TEST)
endif()

# The manual's examples, built as a user's program is: with the public target alone.
add_executable(softsw_example ${PROJECT_SOURCE_DIR}/docs/example.cpp)
target_link_libraries(softsw_example PRIVATE SoftSW::softsw)
add_test(NAME Example.CountsTheAlignments COMMAND softsw_example)
set_tests_properties(Example.CountsTheAlignments PROPERTIES
  PASS_REGULAR_EXPRESSION "72 alignments\n")

add_executable(softsw_tour ${PROJECT_SOURCE_DIR}/docs/tour.cpp)
target_link_libraries(softsw_tour PRIVATE SoftSW::softsw)
add_test(NAME Example.ToursTheLibrary COMMAND softsw_tour)
set_tests_properties(Example.ToursTheLibrary PROPERTIES PASS_REGULAR_EXPRESSION "4M2D4M")

add_executable(softsw_learn ${PROJECT_SOURCE_DIR}/docs/learn.cpp)
target_link_libraries(softsw_learn PRIVATE SoftSW::softsw)
foreach(example softsw_example softsw_tour softsw_learn)
  target_compile_options(${example} PRIVATE ${softsw_no_optimisation})
endforeach()
add_test(NAME Example.LearnsGapScoresAndATable COMMAND softsw_learn)

add_executable(softsw_stack_slots compiler/stack_slots.cpp)
target_link_libraries(softsw_stack_slots PRIVATE softsw_internal)
target_compile_options(softsw_stack_slots PRIVATE ${softsw_host_only})
add_test(NAME Compiler.CopiesStructsRightlyUnderOurFlags COMMAND softsw_stack_slots)

# For the linter. The scripts beside these two build them.
add_library(softsw_linted OBJECT EXCLUDE_FROM_ALL consumer/reference.cpp fuzz/parsers.cpp)
target_link_libraries(softsw_linted PRIVATE softsw_tools)
target_include_directories(softsw_linted PRIVATE support)

if(TARGET softsw_bench)
  add_test(NAME Bench.AgreesWithTheYardstick
           COMMAND softsw_bench "--benchmark_filter=score/linear/reference|/reference/auto"
                   --benchmark_min_time=0.001)
  add_test(NAME Bench.RunsEveryBenchmark COMMAND softsw_bench --brief --benchmark_min_time=1e-9)
endif()
