# The wheel carries the command, which softsw.align and softsw.search run.

# Resolves SOFTSW_BUILD_COMMAND=AUTO. The rest of the package needs none of these libraries.
function(softsw_choose_command)
  if(NOT SOFTSW_BUILD_COMMAND STREQUAL "AUTO")
    return()
  endif()
  find_package(CLI11 2.1 QUIET)
  find_package(ZLIB QUIET)
  find_package(LibArchive 3.3.3 QUIET)
  if(CLI11_FOUND AND ZLIB_FOUND AND LibArchive_FOUND)
    set(SOFTSW_BUILD_COMMAND ON PARENT_SCOPE)
  else()
    set(SOFTSW_BUILD_COMMAND OFF PARENT_SCOPE)
    message(WARNING "The command needs CLI11, zlib and libarchive, so it is left out. "
                    "softsw.align, search and embed will look for one on PATH.")
  endif()
endfunction()

function(softsw_add_command_to_wheel)
  add_dependencies(softsw_python softsw_command)
  # A CUDA runtime lies beside the module.
  set_property(TARGET softsw_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/..)
  set_property(TARGET softsw_command PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS softsw_command RUNTIME DESTINATION softsw/bin COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
