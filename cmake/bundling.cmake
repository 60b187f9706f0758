# What goes along with an installed program or library, so that it runs on another machine.

# The loader looks here first for a library, if the CPU has AVX-512.
set(softsw_avx512_folder glibc-hwcaps/x86-64-v4)

# Each further argument is a folder of libraries, as seen from the installed target.
function(softsw_look_in target)
  set(origin $ORIGIN)
  if(APPLE)
    set(origin @loader_path)
  endif()
  list(TRANSFORM ARGN PREPEND ${origin}/)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
  if(softsw_bundles)
    # Unlike a RUNPATH, an RPATH also finds what the bundled libraries need in turn.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  else()
    # Libraries from elsewhere, such as a site's Kokkos or MPI, are found where they were at build time.
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endfunction()

# A site's Kokkos and BLAS are left where they are.
set(softsw_bundles OFF)
if(SOFTSW_BUNDLE AND softsw_kokkos_prefix AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(softsw_bundles ON)
endif()

# Copies the libraries of the dependency set softsw_needs, and their licences. Further arguments go to install().
function(softsw_install_bundled folder licences)
  if(NOT softsw_bundles)
    return()
  endif()
  # The C and C++ libraries and a GPU's driver must be the machine's own. The rest are installed already.
  install(RUNTIME_DEPENDENCY_SET softsw_needs DESTINATION ${folder} ${ARGN}
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc..|cuda|cudart)[.]so"
                              "^lib(kokkos|softsw)"
          DIRECTORIES "${softsw_unpacked}/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
  install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/cmake/setup/licences.sh]] [[${SOFTSW_DEPS_DIR}]]
                \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${licences}\"
                COMMAND_ERROR_IS_FATAL ANY)" ${ARGN})
endfunction()
