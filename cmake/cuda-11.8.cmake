# A toolchain file that sets up CUDA 11.8, and compiles with it.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SOFTSW_DEPS_DIR)
include("${CMAKE_CURRENT_LIST_DIR}/deps-dir.cmake")

execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/setup/cuda-toolkit.sh" "${SOFTSW_DEPS_DIR}"
                COMMAND_ERROR_IS_FATAL ANY)

set(SOFTSW_CUDA_ROOT "${SOFTSW_DEPS_DIR}/cuda-11.8")
# CMake takes the compiler's own library folder for one that the loader knows.
set(CMAKE_BUILD_RPATH "${SOFTSW_CUDA_ROOT}/lib64")
set(CMAKE_CXX_COMPILER "${SOFTSW_CUDA_ROOT}/bin/cuda-c++")
