# Provides Kokkos::kokkos and Kokkos::kokkoskernels: those of a parent project, else installed ones,
# else those of the running Debian or Ubuntu release, built from its source.

option(SOFTSW_FIND_KOKKOS "Use an installed Kokkos and Kokkos Kernels where there is one" ON)
if(SOFTSW_CUDA_ROOT AND NOT SOFTSW_CUDA_ARCH)
  execute_process(COMMAND "${SOFTSW_CUDA_ROOT}/bin/__nvcc_device_query" OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REGEX MATCH "^[0-9]+" card "${cards}")
  if(NOT card)
    set(card 37)
    message(NOTICE "softsw: this machine shows no GPU, so the build is for the K80. Set SOFTSW_CUDA_ARCH for another.")
  endif()
  set(SOFTSW_CUDA_ARCH ${card} CACHE STRING "With the CUDA 11.8 toolchain, the GPU's compute capability" FORCE)
endif()

function(softsw_kokkos_cuda_flags result)
  set(architectures KEPLER35 KEPLER37 MAXWELL50 MAXWELL52 PASCAL60 PASCAL61 VOLTA70 TURING75
                    AMPERE80 AMPERE86 HOPPER90)
  # Kokkos 3.4 does not know Ada, which runs Ampere's code.
  string(REPLACE 89 86 capability "${SOFTSW_CUDA_ARCH}")
  set(architecture ${architectures})
  list(FILTER architecture INCLUDE REGEX "[A-Z]${capability}$")
  if(NOT architecture)
    list(TRANSFORM architectures REPLACE "[A-Z]" "")
    list(JOIN architectures ", " known)
    message(FATAL_ERROR "CUDA 11.8 is set up for compute capabilities ${known} and 89, not "
                        "'${SOFTSW_CUDA_ARCH}'. Use your own Kokkos: see docs/building.md")
  endif()
  # With a shared runtime, the same programs run on a card and on the PTX interpreter.
  set(${result} -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON
      -DKokkos_ARCH_${architecture}=ON "-DCUDAToolkit_ROOT=${SOFTSW_CUDA_ROOT}"
      "-DCUDA_cudart_LIBRARY=${SOFTSW_CUDA_ROOT}/lib64/libcudart.so" PARENT_SCOPE)
endfunction()

# It goes with the programs, so that they need only the driver.
function(softsw_install_cuda_runtime folder)
  file(REAL_PATH ${SOFTSW_CUDA_ROOT}/lib64/libcudart.so runtime)
  install(FILES ${runtime} DESTINATION ${folder} RENAME libcudart.so.11.0 ${ARGN})
endfunction()

function(softsw_build_kokkos result)
  set(flavour "${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}")
  set(flags -G "${CMAKE_GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
            "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
  if(SOFTSW_CUDA_ROOT)
    softsw_kokkos_cuda_flags(cuda_flags)
    set(flavour "cuda-sm_${SOFTSW_CUDA_ARCH}")
    list(APPEND flags ${cuda_flags})
  endif()
  if(BUILD_SHARED_LIBS)
    # A static one would be in the program twice.
    string(APPEND flavour "-shared")
    list(APPEND flags -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_RPATH=$ORIGIN:$ORIGIN/softsw
                      -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON)
  endif()
  if(CMAKE_CROSSCOMPILING)
    string(APPEND flavour "-${CMAKE_SYSTEM_PROCESSOR}")
    find_library(SOFTSW_LIBDL dl HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
    list(APPEND flags -DCMAKE_SYSTEM_NAME=${CMAKE_SYSTEM_NAME} "-DLIBDL_LIBRARY=${SOFTSW_LIBDL}"
                      -DCMAKE_SYSTEM_PROCESSOR=${CMAKE_SYSTEM_PROCESSOR})
  endif()
  # Debian's other builds of OpenBLAS keep a pool of threads, or cannot be called from several.
  if(NOT DEFINED SOFTSW_BLAS)
    softsw_unpack(libopenblas-openmp-dev)
  endif()
  find_library(SOFTSW_BLAS openblas HINTS "${softsw_unpacked}" PATH_SUFFIXES openblas-openmp
                                                                lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
  if(SOFTSW_BLAS)
    get_filename_component(blas_folder "${SOFTSW_BLAS}" DIRECTORY)
    get_filename_component(blas_name "${SOFTSW_BLAS}" NAME)
    string(MD5 blas_hash "${SOFTSW_BLAS}")
    string(SUBSTRING ${blas_hash} 0 6 blas_hash)
    string(APPEND flavour "-blas-${blas_hash}")
    list(APPEND flags -DKokkosKernels_ENABLE_TPL_BLAS=ON -DKokkosKernels_ENABLE_TPL_LAPACK=OFF
                      "-DBLAS_LIBRARY_DIRS=${blas_folder}" "-DBLAS_LIBRARIES=${blas_name}"
                      "-DF77_BLAS_MANGLE=(name,NAME) name ## _")
  elseif(SOFTSW_BLAS MATCHES NOTFOUND)
    softsw_say_lacking(OpenBLAS "embeddings are multiplied slowly")
  endif()
  set(prefix "${SOFTSW_DEPS_DIR}/kokkos-${flavour}")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "CMAKE=${CMAKE_COMMAND}"
            "${PROJECT_SOURCE_DIR}/cmake/setup/kokkos-build.sh" "${SOFTSW_DEPS_DIR}" "${prefix}" ${flags}
    COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${prefix}" PARENT_SCOPE)
endfunction()

# No version is asked for, since Kokkos 3 rejects requests from another major version.
if(NOT TARGET Kokkos::kokkoskernels)
  if(TARGET Kokkos::kokkos)
    find_package(KokkosKernels REQUIRED)
  elseif(SOFTSW_FIND_KOKKOS AND NOT SOFTSW_CUDA_ROOT)
    find_package(KokkosKernels QUIET)
  endif()
endif()

if(NOT TARGET Kokkos::kokkoskernels)
  if(Kokkos_ROOT OR DEFINED ENV{Kokkos_ROOT})
    message(WARNING "Kokkos_ROOT is not used, for want of a Kokkos Kernels. Set KokkosKernels_ROOT.")
  endif()
  softsw_build_kokkos(softsw_kokkos_prefix)
  unset(Kokkos_DIR CACHE)
  unset(KokkosKernels_DIR CACHE)
  find_package(Kokkos REQUIRED PATHS "${softsw_kokkos_prefix}" NO_DEFAULT_PATH)
  find_package(KokkosKernels REQUIRED PATHS "${softsw_kokkos_prefix}" NO_DEFAULT_PATH)
  # Or the next configuration would take this one for an installed Kokkos.
  unset(Kokkos_DIR CACHE)
  unset(KokkosKernels_DIR CACHE)
endif()

if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4.1)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} is older than 3.4.01. Configure a new build folder "
                      "with -DSOFTSW_FIND_KOKKOS=OFF to have a newer one built.")
endif()
if(Kokkos_DEVICES AND NOT Kokkos_DEVICES MATCHES "OPENMP(;|$)|SERIAL")
  message(FATAL_ERROR "softsw needs OpenMP or Serial, and this Kokkos has only ${Kokkos_DEVICES}. Configure "
                      "a new build folder with -DSOFTSW_FIND_KOKKOS=OFF to have one built with both.")
endif()
if(SOFTSW_HIP AND (NOT HIP IN_LIST Kokkos_DEVICES OR Kokkos_VERSION VERSION_LESS 4))
  message(FATAL_ERROR "SOFTSW_HIP needs Kokkos 4 or later with HIP, and this is ${Kokkos_VERSION} (${Kokkos_DEVICES})")
endif()
set(softsw_has_gpu ${SOFTSW_HIP})
if(CUDA IN_LIST Kokkos_DEVICES)
  set(softsw_has_gpu ON)
endif()

set(ignored ${Kokkos_DEVICES})
list(REMOVE_ITEM ignored CUDA OPENMP SERIAL)
if(SOFTSW_HIP)
  list(REMOVE_ITEM ignored HIP)
endif()
if(ignored)
  message(NOTICE "softsw: these back ends of Kokkos are ignored: ${ignored}")
endif()
if(Kokkos_DEVICES AND NOT softsw_has_gpu AND NOT OPENMP IN_LIST Kokkos_DEVICES)
  message(WARNING "This Kokkos has neither OpenMP nor CUDA, so softsw will use one thread. Configure "
                  "a new build folder with -DSOFTSW_FIND_KOKKOS=OFF to have one built with OpenMP.")
endif()
message(STATUS "softsw uses Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES})")
