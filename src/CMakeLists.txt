add_library(softsw
  wavefront/cell_sweep.cpp
  wavefront/lane_backward.cpp
  wavefront/lane_forward.cpp
  wavefront/team_sweep.cpp
  plan/checks.cpp
  plan/engine.cpp
  plan/plan.cpp
  plan/strategy.cpp
  plan/workspace.cpp
  recurrence/presets.cpp
  passes/cigar.cpp)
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
  jobs/job.cpp
  jobs/session.cpp
  io/batch_files.cpp
  io/npy.cpp
  io/npy_header.cpp
  io/output_files.cpp
  profiling/tool_events.cpp
  workloads/workloads.cpp)
target_link_libraries(softsw_tools PUBLIC softsw softsw_internal)

if(SOFTSW_BUILD_COMMAND)
  find_package(CLI11 2.1 REQUIRED)
  add_executable(softsw_command cli/main.cpp cli/matrix.cpp cli/reference.cpp)
  target_link_libraries(softsw_command PRIVATE softsw_tools CLI11::CLI11)
  set_target_properties(softsw_command PROPERTIES OUTPUT_NAME softsw)
endif()
