# What the wheel has beside the module: the command, which softsw.align and softsw.search run too,
# and the libraries of both.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
if(softsw_bundles)
  set(needs RUNTIME_DEPENDENCY_SET softsw_needs)
endif()

softsw_look_in(softsw_python lib)
install(TARGETS softsw_python ${needs} LIBRARY DESTINATION softsw ${in_wheel})
if(TARGET softsw_command)
  add_dependencies(softsw_python softsw_command)
  softsw_look_in(softsw_command ../lib)
  install(TARGETS softsw_command ${needs} RUNTIME DESTINATION softsw/bin ${in_wheel})
endif()
if(softsw_is_portable)
  install(TARGETS softsw_host LIBRARY DESTINATION softsw/lib ${in_wheel})
  install(TARGETS softsw_host_avx512 LIBRARY DESTINATION softsw/lib/${softsw_avx512_folder} ${in_wheel})
endif()
if(SOFTSW_CUDA_ROOT)
  softsw_install_cuda_runtime(softsw/lib ${in_wheel})
endif()
softsw_install_bundled(softsw/lib softsw/licences ${in_wheel})

if(softsw_bundles)
  # A wheel holds no links, so a library would be in it under each of its names.
  install(CODE [[
    file(GLOB libraries "${CMAKE_INSTALL_PREFIX}/softsw/lib/*.so*")
    foreach(library IN LISTS libraries)
      if(IS_SYMLINK "${library}")
        file(REAL_PATH "${library}" file)
        file(RENAME "${file}" "${library}")
      endif()
    endforeach()]] ${in_wheel})
endif()
