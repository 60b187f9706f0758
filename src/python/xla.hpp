#pragma once

namespace softsw::python {

/// The function that XLA calls. softsw/jax.py has the order of its arrays.
void* xla_handler(bool for_gpu);

}  // namespace softsw::python
