#pragma once

#include <Python.h>
#include <unistd.h>

#include <exception>

namespace softsw::python {

/// When Python exits, it ends a daemon thread that asks for the GIL by unwinding it, which would
/// abort the process. Such a thread waits for the end here.
template <class Work>
void without_gil(Work work) {
  PyThreadState* state = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    while (true) pause();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace softsw::python
