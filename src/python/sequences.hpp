#pragma once

#include <nanobind/nanobind.h>

namespace softsw::python {

/// Adds what `softsw.align`, `softsw.search` and `softsw.embed` call.
void bind_sequences(nanobind::module_& module);

}  // namespace softsw::python
