#pragma once

#include "plan/backends.hpp"

#include <Kokkos_Core.hpp>

#include <string>

namespace softsw::cli {

/// Keeps Kokkos running. It throws an Error, where Kokkos would abort, if a CUDA build finds no
/// GPU.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
};

/// Starts Kokkos, and calls `work` with an instance of the back end that has this name.
template <class Work>
void on_backend(const std::string& backend, Work work) {
  const Session session;
#define SOFTSW_TRY_BACKEND(Space, name) \
  if (backend == (name)) work(Space());
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_TRY_BACKEND)
#undef SOFTSW_TRY_BACKEND
}

}  // namespace softsw::cli
