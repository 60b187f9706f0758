find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
function(softsw_package_folder package result)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()
softsw_package_folder(nanobind nanobind_folder)
softsw_package_folder(jaxlib jaxlib_folder)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder}/cmake)

nanobind_add_module(softsw_python NB_SUPPRESS_WARNINGS module.cpp operation.cpp xla.cpp)
target_link_libraries(softsw_python PRIVATE softsw_runtime softsw_calls softsw softsw_internal)
if(TARGET softsw_search)
  target_sources(softsw_python PRIVATE sequences.cpp sequence_options.cpp)
  target_link_libraries(softsw_python PRIVATE softsw_search softsw_tools)
endif()
target_compile_definitions(softsw_python PRIVATE SOFTSW_HAS_SEARCH=$<IF:$<TARGET_EXISTS:softsw_search>,true,false>)
target_include_directories(softsw_python SYSTEM PRIVATE ${jaxlib_folder}/include)
target_compile_options(softsw_python PRIVATE ${softsw_host_only})
softsw_compile_in_batches(softsw_python)
target_compile_options(nanobind-static PRIVATE ${softsw_host_only})
# Another module's Kokkos must not be mistaken for this one's.
target_link_options(softsw_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(softsw_python PROPERTIES OUTPUT_NAME _core)
