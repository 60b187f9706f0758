add_library(softsw_c SHARED interface.cpp plan.cpp)
add_library(SoftSW::c ALIAS softsw_c)
target_include_directories(softsw_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(softsw_c PRIVATE $<BUILD_INTERFACE:softsw_runtime> $<BUILD_INTERFACE:softsw_calls>
                                       $<BUILD_INTERFACE:softsw> $<BUILD_INTERFACE:softsw_internal>)
target_compile_options(softsw_c PRIVATE ${softsw_host_only} ${softsw_light_optimisation})
softsw_compile_in_batches(softsw_c)
if(APPLE)
  target_link_options(softsw_c PRIVATE LINKER:-exported_symbol,_softsw_*)
else()
  # Kokkos's thread runs its code until the program ends, so dlclose must leave it.
  target_link_options(softsw_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                       LINKER:-z,nodelete)
endif()
set_target_properties(softsw_c PROPERTIES SOVERSION 1 EXPORT_NAME c)
