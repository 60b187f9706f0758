# The part of the library that is free of Kokkos, and so is never given to nvcc.
set(lane_sources sweep/simd/backward.cpp sweep/simd/forward.cpp sweep/strip/on_cpu.cpp
                 sweep/warp/cpu_fast.cpp sweep/warp/cpu_block.cpp sweep/warp/cpu_models.cpp
                 sweep/warp/cpu_wide.cpp)
set(host_sources ${lane_sources} base/text.cpp model/cigar.cpp model/presets.cpp
                 plan/call.cpp plan/checks.cpp plan/choice.cpp plan/hit_list.cpp plan/partition.cpp
                 plan/plan_size.cpp plan/transposing.cpp plan/workspace.cpp sweep/fallback.cpp
                 sweep/strip/bundles.cpp sweep/strip/groups.cpp sources/pairing.cpp sources/substitution.cpp)
include(${PROJECT_SOURCE_DIR}/cmake/built-in-tables.cmake)
softsw_embed_tables(${PROJECT_BINARY_DIR}/generated)

function(softsw_add_host_library name kind)
  add_library(${name} ${kind} ${host_sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/generated)
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:softsw_internal>)
  target_compile_definitions(${name} PRIVATE $<$<BOOL:${softsw_has_gpu}>:SOFTSW_HAS_GPU>
                                             $<$<BOOL:${SOFTSW_HIP}>:SOFTSW_ENABLE_HIP>)
  target_compile_options(${name} PRIVATE ${softsw_host_only})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  softsw_compile_in_batches(${name})
  if(kind STREQUAL "SHARED")
    set_target_properties(${name} PROPERTIES OUTPUT_NAME softsw_cpu-${PROJECT_VERSION} EXPORT_NAME cpu)
    # Its inline functions must not give way to copies for another width.
    target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
  endif()
endfunction()

if(softsw_is_portable)
  # All that depends on the width of vectors is in one library. The loader picks one of two.
  softsw_add_host_library(softsw_host SHARED)
  softsw_add_host_library(softsw_host_avx512 SHARED)
  set_target_properties(softsw_host_avx512 PROPERTIES SOFTSW_MARCH x86-64-v4
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${softsw_avx512_folder})
  set_target_properties(softsw_host PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
else()
  softsw_add_host_library(softsw_host OBJECT)
endif()
# g++ takes vectors that are set lane by lane for uninitialised.
set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# By default, g++ puts chains that are written to overlap one after the other.
set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
# A node with transitions is larger than what g++ would keep in registers.
set_property(SOURCE sweep/warp/cpu_models.cpp APPEND PROPERTY COMPILE_OPTIONS
             $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=2048>)
if(SOFTSW_OPTIMISE_CPU_SWEEPS)
  set_property(SOURCE ${lane_sources} sweep/cell/cell_sweep.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               $<$<NOT:$<CONFIG:Debug,Sanitize>>:SOFTSW_FORCE_INLINING>)
  # Few tiles come to it, and it takes half the time to compile.
  set_property(SOURCE sweep/warp/cpu_wide.cpp APPEND PROPERTY COMPILE_OPTIONS ${softsw_light_optimisation})
else()
  set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS -Og)
endif()

add_library(softsw
  plan/engine.cpp
  plan/hits.cpp
  plan/matches.cpp
  plan/plan.cpp
  sources/products.cpp
  sweep/cell/cell_sweep.cpp)
if(softsw_is_portable)
  target_link_libraries(softsw PUBLIC softsw_host)
  add_dependencies(softsw softsw_host_avx512)
else()
  target_sources(softsw PRIVATE $<TARGET_OBJECTS:softsw_host>)
endif()
if(softsw_has_gpu)
  set(gpu_sources sweep/warp/gpu_general.cpp sweep/warp/gpu_special.cpp sweep/warp/gpu_models.cpp
                  sweep/warp/gpu_teams.cpp sweep/strip/on_gpu.cpp)
  target_sources(softsw PRIVATE ${gpu_sources})
  set_property(SOURCE ${gpu_sources} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_compile_definitions(softsw PUBLIC $<$<BOOL:${SOFTSW_HIP}>:SOFTSW_ENABLE_HIP>)
add_library(SoftSW::softsw ALIAS softsw)
target_include_directories(softsw PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(softsw PUBLIC cxx_std_17)
target_compile_definitions(softsw PRIVATE SOFTSW_VERSION="${PROJECT_VERSION}")
target_link_libraries(softsw
  PUBLIC Kokkos::kokkos
  PRIVATE Kokkos::kokkoskernels $<BUILD_INTERFACE:softsw_internal>)
set_target_properties(softsw PROPERTIES POSITION_INDEPENDENT_CODE ON)
softsw_compile_in_batches(softsw)
# Releases keep the source compatible, not the binary.
set_target_properties(softsw PROPERTIES SOVERSION ${PROJECT_VERSION})
# Vectorised copies of its scalar numbers would wait on the stores before them.
set_property(SOURCE sweep/cell/cell_sweep.cpp PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)

add_subdirectory(app)
if(SOFTSW_BUILD_C)
  add_subdirectory(c)
endif()
if(SOFTSW_BUILD_PYTHON)
  add_subdirectory(python)
endif()
