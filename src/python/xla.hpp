#pragma once

namespace softsw::python {

/// The function that XLA calls. Its arrays are those of a Request.
void* xla_handler(bool for_gpu);

}  // namespace softsw::python
