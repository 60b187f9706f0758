# A relocatable package. A Kokkos that this build set up is installed with it.
include(CMakePackageConfigHelpers)
set(softsw_config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/SoftSW)

if(softsw_bundles)
  set(needs RUNTIME_DEPENDENCY_SET softsw_needs)
  # Only Kokkos Kernels calls the BLAS, and the search for libraries to copy does not look there.
  target_link_options(softsw PRIVATE LINKER:--no-as-needed)
  # A user's linker follows no RPATH beyond the first library.
  target_link_options(softsw INTERFACE
    $<INSTALL_INTERFACE:LINKER:-rpath-link,$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/softsw>)
endif()

install(TARGETS softsw EXPORT SoftSWTargets ${needs})
if(softsw_is_portable)
  install(TARGETS softsw_host EXPORT SoftSWTargets)
  install(TARGETS softsw_host_avx512 LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/${softsw_avx512_folder})
endif()
install(EXPORT SoftSWTargets NAMESPACE SoftSW:: DESTINATION ${softsw_config_folder})
install(DIRECTORY include/softsw TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET softsw_search)
  install(TARGETS softsw_search softsw_tools EXPORT SoftSWSearchTargets)
  install(EXPORT SoftSWSearchTargets NAMESPACE SoftSW:: DESTINATION ${softsw_config_folder})
endif()

if(TARGET softsw_c)
  install(TARGETS softsw_c EXPORT SoftSWTargets ${needs})
  file(RELATIVE_PATH softsw_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/softsw.pc.in softsw.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/softsw.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

foreach(target softsw softsw_c softsw_command)
  if(TARGET ${target})
    softsw_look_in(${target} ../${CMAKE_INSTALL_LIBDIR} ../lib ../${CMAKE_INSTALL_LIBDIR}/softsw)
  endif()
endforeach()
if(TARGET softsw_command)
  install(TARGETS softsw_command ${needs})
endif()
softsw_install_bundled(${CMAKE_INSTALL_LIBDIR}/softsw ${CMAKE_INSTALL_DOCDIR})

if(SOFTSW_CUDA_ROOT)
  softsw_install_cuda_runtime(${CMAKE_INSTALL_LIBDIR})
endif()
if(softsw_kokkos_prefix)
  install(DIRECTORY ${softsw_kokkos_prefix}/ DESTINATION . USE_SOURCE_PERMISSIONS PATTERN complete EXCLUDE)
  foreach(package kokkos kokkos-kernels)
    install(FILES ${SOFTSW_DEPS_DIR}/source/${package}/LICENSE TYPE DOC RENAME LICENSE-${package})
  endforeach()
endif()

configure_package_config_file(cmake/SoftSWConfig.cmake.in SoftSWConfig.cmake
                              INSTALL_DESTINATION ${softsw_config_folder})
write_basic_package_version_file(SoftSWConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/SoftSWConfig.cmake ${PROJECT_BINARY_DIR}/SoftSWConfigVersion.cmake
        DESTINATION ${softsw_config_folder})

# An archive goes to other machines, so there is none of a build for this one.
if(PROJECT_IS_TOP_LEVEL AND NOT softsw_cpu STREQUAL "native")
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_PROCESSOR})
  if(softsw_is_portable)
    set(CPACK_SYSTEM_NAME portable)
  elseif(softsw_cpu)
    set(CPACK_SYSTEM_NAME ${softsw_cpu})
  endif()
  set(CPACK_PACKAGE_FILE_NAME softsw-${PROJECT_VERSION}-${CPACK_SYSTEM_NAME})
  include(CPack)
endif()
