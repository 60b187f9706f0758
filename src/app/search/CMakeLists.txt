set(MPI_CXX_SKIP_MPICXX ON)
if(SOFTSW_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS CXX)
elseif(SOFTSW_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
set(SOFTSW_HAS_MPI false CACHE INTERNAL "")

set(sources alignment_text.cpp bias.cpp chance_scores.cpp checkpoint.cpp collection.cpp driver.cpp
            evalues.cpp family.cpp hmmer_text.cpp iterating.cpp locating.cpp patterns.cpp
            profile_math.cpp profile_reader.cpp resumption.cpp screening.cpp setup.cpp
            shared_reading.cpp state.cpp target_scan.cpp trimming.cpp windows.cpp)
add_library(softsw_search STATIC ${sources})
add_library(SoftSW::search ALIAS softsw_search)
target_link_libraries(softsw_search PUBLIC softsw PRIVATE softsw_tools)
set_target_properties(softsw_search PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME search)
target_compile_options(softsw_search PRIVATE ${softsw_host_only})
softsw_compile_in_batches(softsw_search)
# Only a program that calls it needs MPI.
set_property(SOURCE search_mpi.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

if(SOFTSW_MPI AND MPI_CXX_FOUND)
  set(SOFTSW_HAS_MPI true CACHE INTERNAL "")
  target_sources(softsw_search PRIVATE search_mpi.cpp)
  target_link_libraries(softsw_search PUBLIC MPI::MPI_CXX)
elseif(SOFTSW_MPI)
  softsw_say_lacking(MPI "a search runs in one process")
endif()
