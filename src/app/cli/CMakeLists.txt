find_package(CLI11 2.1 REQUIRED)
find_path(SOFTSW_CAIRO_HEADERS cairo.h PATH_SUFFIXES cairo)
find_library(SOFTSW_CAIRO_LIBRARY cairo)

# All but launch.cpp, so that the tests can link the command without MPI too.
add_library(softsw_subcommands OBJECT align.cpp fasta.cpp main.cpp matrix.cpp reference.cpp search.cpp)
target_link_libraries(softsw_subcommands PUBLIC softsw_search softsw_tools softsw_plots CLI11::CLI11)
target_compile_options(softsw_subcommands PUBLIC ${softsw_light_optimisation} ${softsw_host_only})

add_library(softsw_plots INTERFACE)
if(SOFTSW_CAIRO_HEADERS AND SOFTSW_CAIRO_LIBRARY)
  target_sources(softsw_subcommands PRIVATE heat_map.cpp)
  target_include_directories(softsw_plots SYSTEM INTERFACE ${SOFTSW_CAIRO_HEADERS})
  target_link_libraries(softsw_plots INTERFACE ${SOFTSW_CAIRO_LIBRARY})
  target_compile_definitions(softsw_plots INTERFACE SOFTSW_HAS_PLOTS=true)
else()
  message(WARNING "Cairo was not found, so the command will refuse --plot")
  target_compile_definitions(softsw_plots INTERFACE SOFTSW_HAS_PLOTS=false)
endif()

add_executable(softsw_command launch.cpp)
target_link_libraries(softsw_command PRIVATE softsw_subcommands)
target_compile_definitions(softsw_command PRIVATE SOFTSW_HAS_MPI=${SOFTSW_HAS_MPI})
set_target_properties(softsw_command PROPERTIES OUTPUT_NAME softsw)
