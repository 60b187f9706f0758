#pragma once

// From records to a batch for the library.

#include "app/align/aligner.hpp"

namespace softsw::align {

/// Each record is encoded once, however many pairs it is in.
io::HostBatch<float> pack_sequences(const std::vector<RecordPair>& pairs,
                                    const SubstitutionTable& table);

/// A record that is in every pair is shared, and the others are padded.
io::HostBatch<float> pack_embeddings(const std::vector<RecordPair>& pairs, std::int64_t features);

}  // namespace softsw::align
