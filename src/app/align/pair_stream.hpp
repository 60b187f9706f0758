#pragma once

#include "app/io/sequence_file.hpp"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace softsw::align {

/// The pairs of two files in order, holding few records at a time.
class PairStream {
 public:
  using Held = std::shared_ptr<const io::Record>;

  /// Each query against each target, or if `is_paired` the nth against the nth.
  PairStream(const io::SequenceFile& queries, const io::SequenceFile& targets, bool is_paired);

  /// Nothing at the end.
  std::optional<std::pair<Held, Held>> next();

 private:
  Held next_target();

  const io::SequenceFile& targets_;
  bool is_paired_;
  io::SequenceReader query_reader_;
  io::SequenceReader target_reader_;
  Held query_;
  std::int64_t queries_left_;
  std::int64_t target_ = 0;
  /// A small file of targets is read only once.
  std::vector<Held> kept_;
  std::int64_t kept_bytes_ = 0;
};

}  // namespace softsw::align
