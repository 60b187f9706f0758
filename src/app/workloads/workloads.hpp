#pragma once

// The inputs that speed is measured on. They are generated, so there is no data file.

#include "app/io/host_batch.hpp"

namespace softsw::workloads {

inline constexpr float gap = -1;
inline constexpr float gap_open = -3;
inline constexpr float gap_extend = -1;
inline constexpr float temperature = 1;

/// The 64 pairs of shu65's "PyTorch vs JAX" notebook, bit for bit.
io::HostBatch<float> reference();

/// The single 100 x 150 pair of the same notebook.
io::HostBatch<float> reference_single();

/// Scores from normal(-0.5, 1), with no padding.
io::HostBatch<float> normal(const Shape& shape);

/// Scores from normal(-0.5, 1), with each side's length uniform in 20..600.
io::HostBatch<float> ragged();

/// Random proteins of a batch's lengths, scored by BLOSUM62 in nats.
template <class Real>
io::HostBatch<Real> proteins(const io::HostBatch<float>& like);

/// Random embeddings of a batch's lengths, whose products are near normal(-0.5, 1).
template <class Real>
io::HostBatch<Real> embeddings(const io::HostBatch<float>& like, std::int64_t features);

}  // namespace softsw::workloads
