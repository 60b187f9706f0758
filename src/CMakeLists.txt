# The part of the library that is free of Kokkos, and so is never given to nvcc.
set(lane_sources sweep/simd/backward.cpp sweep/simd/forward.cpp sweep/simd/whole_pairs.cpp
                 sweep/warp/cpu_fast.cpp sweep/warp/cpu_plain.cpp sweep/warp/cpu_wide.cpp)
set(host_sources ${lane_sources} base/text.cpp model/cigar.cpp model/presets.cpp
                 plan/checks.cpp plan/hit_list.cpp plan/strategy.cpp plan/workspace.cpp
                 sources/pairing.cpp sources/substitution.cpp)
add_library(softsw_host OBJECT ${host_sources})
include(${PROJECT_SOURCE_DIR}/cmake/built-in-tables.cmake)
softsw_embed_tables(${PROJECT_BINARY_DIR}/generated)
target_include_directories(softsw_host PRIVATE ${PROJECT_SOURCE_DIR}/include
                                               ${PROJECT_BINARY_DIR}/generated)
target_compile_features(softsw_host PRIVATE cxx_std_17)
target_link_libraries(softsw_host PRIVATE softsw_internal)
softsw_host_code(${host_sources})
# On arm64, g++ 12 gives wrong scores at low temperatures if these files' variables share stack slots.
# When they do not, it takes vectors that are set lane by lane for uninitialised.
set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS
             "$<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none;-Wno-maybe-uninitialized>")
# By default, g++ puts chains that are written to overlap one after the other.
set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
if(SOFTSW_OPTIMISE_CPU_SWEEPS)
  set_property(SOURCE ${lane_sources} sweep/cell/cell_sweep.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               $<$<NOT:$<CONFIG:Debug,Sanitize>>:SOFTSW_FORCE_INLINING>)
  # Few tiles come to it, and it takes half the time to compile.
  set_property(SOURCE sweep/warp/cpu_wide.cpp APPEND PROPERTY COMPILE_OPTIONS ${softsw_light_optimisation})
else()
  set_property(SOURCE ${lane_sources} APPEND PROPERTY COMPILE_OPTIONS -Og)
endif()

add_library(softsw $<TARGET_OBJECTS:softsw_host>
  plan/engine.cpp
  plan/hits.cpp
  plan/plan.cpp
  sources/products.cpp
  sweep/cell/cell_sweep.cpp)
if(CUDA IN_LIST Kokkos_DEVICES)
  target_sources(softsw PRIVATE sweep/warp/gpu_one_state.cpp sweep/warp/gpu_three_states.cpp)
  target_compile_definitions(softsw_host PRIVATE SOFTSW_HAS_GPU)
endif()
add_library(SoftSW::softsw ALIAS softsw)
target_include_directories(softsw PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(softsw PUBLIC cxx_std_17)
target_compile_definitions(softsw PRIVATE SOFTSW_VERSION="${PROJECT_VERSION}")
target_link_libraries(softsw
  PUBLIC Kokkos::kokkos
  PRIVATE Kokkos::kokkoskernels $<BUILD_INTERFACE:softsw_internal>)
set_target_properties(softsw softsw_host PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Releases keep the source compatible, not the binary.
set_target_properties(softsw PROPERTIES SOVERSION ${PROJECT_VERSION})
# Vectorised copies of its scalar numbers would wait on the stores before them.
set_property(SOURCE sweep/cell/cell_sweep.cpp PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)

add_subdirectory(app)
if(SOFTSW_BUILD_PYTHON)
  add_subdirectory(python)
endif()
