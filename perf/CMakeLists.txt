# The tests count launches too.
add_library(softsw_events STATIC tool_events.cpp)
target_include_directories(softsw_events PUBLIC .)
target_link_libraries(softsw_events PRIVATE Kokkos::kokkos softsw_internal)
target_compile_options(softsw_events PRIVATE ${softsw_no_optimisation})
if(NOT SOFTSW_BUILD_BENCHMARKS)
  return()
endif()

find_package(benchmark 1.7 REQUIRED)

add_executable(softsw_bench bench.cpp yardstick.cpp)
target_link_libraries(softsw_bench PRIVATE softsw_events softsw_tools benchmark::benchmark)
softsw_host_code(bench.cpp)
