find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

add_executable(softsw_tests
  support/definition.cpp
  support/main.cpp
  support/plain_loop.cpp
  support/scorer.cpp
  derivatives_test.cpp
  determinism_test.cpp
  launches_test.cpp
  memory_test.cpp
  models_test.cpp
  npy_test.cpp
  numbers_test.cpp
  numerics_test.cpp
  paths_test.cpp
  plan_test.cpp
  score_test.cpp
  threads_test.cpp)
target_link_libraries(softsw_tests PRIVATE softsw_tools GTest::gmock GTest::gtest Threads::Threads)

if(TARGET softsw_command)
  target_sources(softsw_tests PRIVATE command_test.cpp)
  set_source_files_properties(command_test.cpp PROPERTIES
    COMPILE_DEFINITIONS SOFTSW_COMMAND="$<TARGET_FILE:softsw_command>")
  add_dependencies(softsw_tests softsw_command)
endif()

# Discovery runs the program, which a machine that only compiles CUDA cannot do.
gtest_discover_tests(softsw_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 600)

# The manual's examples, built as a user's program is: with the public target alone.
add_executable(softsw_example ${PROJECT_SOURCE_DIR}/docs/example.cpp)
target_link_libraries(softsw_example PRIVATE SoftSW::softsw)
add_test(NAME Example.CountsTheAlignments COMMAND softsw_example)
set_tests_properties(Example.CountsTheAlignments PROPERTIES
  PASS_REGULAR_EXPRESSION "72 alignments\n11 alignments\n.*T = 0.01: 0.02639")

add_executable(softsw_learn ${PROJECT_SOURCE_DIR}/docs/learn.cpp)
target_link_libraries(softsw_learn PRIVATE SoftSW::softsw)
add_test(NAME Example.LearnsGapScoresAndATable COMMAND softsw_learn)

if(TARGET softsw_bench)
  add_test(NAME Bench.AgreesWithTheYardstick
           COMMAND softsw_bench "--benchmark_filter=score/linear/reference|/reference/auto"
                   --benchmark_min_time=0.001)
endif()
