# Where downloaded and built dependencies live. All the builds of one checkout share them.
if(DEFINED ENV{SOFTSW_DEPS_DIR})
  get_filename_component(softsw_default_deps "$ENV{SOFTSW_DEPS_DIR}" ABSOLUTE)
else()
  get_filename_component(softsw_default_deps "${CMAKE_CURRENT_LIST_DIR}/../.deps" ABSOLUTE)
endif()
set(SOFTSW_DEPS_DIR "${softsw_default_deps}" CACHE PATH "Where Kokkos and CUDA 11.8 are set up")
