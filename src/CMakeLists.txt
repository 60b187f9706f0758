add_library(softsw
  plan/checks.cpp
  plan/engine.cpp
  plan/plan.cpp
  plan/strategy.cpp
  wavefront/lane_sweep.cpp)
add_library(SoftSW::softsw ALIAS softsw)
target_include_directories(softsw PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(softsw PUBLIC cxx_std_17)
target_compile_definitions(softsw PRIVATE SOFTSW_VERSION="${PROJECT_VERSION}")
target_link_libraries(softsw
  PUBLIC Kokkos::kokkos
  PRIVATE Kokkos::kokkoskernels $<BUILD_INTERFACE:softsw_internal>)
set_target_properties(softsw PROPERTIES POSITION_INDEPENDENT_CODE ON)

# What the command, the benchmark and the tests share.
add_library(softsw_tools STATIC EXCLUDE_FROM_ALL
  cli/session.cpp
  io/batch_files.cpp
  io/npy.cpp
  io/npy_header.cpp
  workloads/workloads.cpp)
target_link_libraries(softsw_tools PUBLIC softsw softsw_internal)

if(SOFTSW_BUILD_COMMAND)
  find_package(CLI11 2.1 REQUIRED)
  add_executable(softsw_command cli/main.cpp cli/matrix.cpp cli/reference.cpp)
  target_link_libraries(softsw_command PRIVATE softsw_tools CLI11::CLI11)
  set_target_properties(softsw_command PROPERTIES OUTPUT_NAME softsw)
endif()
