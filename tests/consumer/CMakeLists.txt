# A user's project. ./run beside it builds it in each way that a user may get softsw.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

if(HAS_OWN_KOKKOS)
  find_package(Kokkos REQUIRED)
endif()
add_executable(my_program reference.cpp)

if(SOFTSW_URL)
  include(FetchContent)
  FetchContent_Declare(SoftSW GIT_REPOSITORY ${SOFTSW_URL} GIT_TAG ${SOFTSW_COMMIT})
  FetchContent_MakeAvailable(SoftSW)
  target_link_libraries(my_program PRIVATE SoftSW::softsw)
else()
  find_package(SoftSW REQUIRED)
  target_link_libraries(my_program PRIVATE SoftSW::softsw)
endif()

if(NOT SOFTSW_URL AND NOT WITHOUT_MPI)
  add_executable(my_search search.cpp)
  find_package(SoftSW REQUIRED COMPONENTS search)
  target_link_libraries(my_search PRIVATE SoftSW::search)
endif()
