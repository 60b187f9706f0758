# A relocatable package. A Kokkos that this build set up is installed with it.
include(CMakePackageConfigHelpers)
set(softsw_config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/SoftSW)

install(TARGETS softsw EXPORT SoftSWTargets)
install(EXPORT SoftSWTargets NAMESPACE SoftSW:: DESTINATION ${softsw_config_folder})
install(DIRECTORY include/softsw TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET softsw_search)
  install(TARGETS softsw_search softsw_tools EXPORT SoftSWSearchTargets)
  install(EXPORT SoftSWSearchTargets NAMESPACE SoftSW:: DESTINATION ${softsw_config_folder})
endif()

# Libraries from elsewhere, such as a site's Kokkos or MPI, are found where they were at build time.
foreach(target softsw softsw_command)
  if(TARGET ${target})
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR} $ORIGIN/../lib)
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()
if(TARGET softsw_command)
  install(TARGETS softsw_command)
endif()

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
if(PROJECT_IS_TOP_LEVEL AND NOT SOFTSW_CPU STREQUAL "native")
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_PROCESSOR})
  if(SOFTSW_CPU)
    set(CPACK_SYSTEM_NAME ${SOFTSW_CPU})
  endif()
  set(CPACK_PACKAGE_FILE_NAME softsw-${PROJECT_VERSION}-${CPACK_SYSTEM_NAME})
  include(CPack)
endif()
