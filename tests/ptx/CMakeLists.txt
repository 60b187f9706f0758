# The PTX interpreter: a libcudart.so that a program loads in place of NVIDIA's when LD_PRELOAD
# names it. LD_LIBRARY_PATH would lose to the RPATH of a build with unpacked libraries.
find_library(SOFTSW_LZ4 lz4 REQUIRED)

add_library(softsw_ptx SHARED
  accesses.cpp
  arithmetic.cpp
  counts.cpp
  decoder.cpp
  executor.cpp
  fatbin.cpp
  meetings.cpp
  memory.cpp
  parser.cpp
  program.cpp
  runtime_captures.cpp
  runtime_devices.cpp
  runtime_lacking.cpp
  runtime_launches.cpp
  runtime_memory.cpp
  streams.cpp
  warp_operations.cpp)
# As an option, since CMake drops a folder that nvcc has anyway, and nvcc does not compile this.
target_compile_options(softsw_ptx PRIVATE "SHELL:-isystem ${SOFTSW_CUDA_ROOT}/include")
target_link_libraries(softsw_ptx PRIVATE softsw_internal ${SOFTSW_LZ4})
target_compile_options(softsw_ptx PRIVATE ${softsw_host_only} -fno-trapping-math -fno-math-errno)
softsw_compile_in_batches(softsw_ptx)
# It must not see CUDA's declarations.
set_property(SOURCE runtime_lacking.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(softsw_ptx PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(softsw_ptx PROPERTIES OUTPUT_NAME cudart SOVERSION 11.0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ptx)

add_executable(softsw_ptx_tests planted_faults_test.cpp)
target_link_libraries(softsw_ptx_tests PRIVATE softsw_ptx GTest::gtest_main)
target_compile_options(softsw_ptx_tests PRIVATE -arch=sm_${SOFTSW_CUDA_ARCH} ${softsw_no_optimisation})
gtest_discover_tests(softsw_ptx_tests DISCOVERY_MODE PRE_TEST)
