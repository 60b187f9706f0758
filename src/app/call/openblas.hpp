#pragma once

namespace softsw::jobs {

/// Has OpenBLAS, if that is the BLAS, map a buffer for each thread now. It is an Error if there are
/// not enough addresses, where OpenBLAS would try again for ever.
void reserve_blas_buffers(int threads);

}  // namespace softsw::jobs
