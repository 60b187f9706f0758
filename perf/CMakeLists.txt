find_package(benchmark 1.7 REQUIRED)

add_executable(softsw_bench bench.cpp yardstick.cpp)
target_link_libraries(softsw_bench PRIVATE softsw_tools benchmark::benchmark)
softsw_host_code(bench.cpp)
