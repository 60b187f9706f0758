#include "app/align/pair_stream.hpp"

#include <softsw/error.hpp>

namespace softsw::align {
namespace {

constexpr std::int64_t max_kept_bytes = 1 << 20;

PairStream::Held read_from(io::SequenceReader& reader) {
  return std::make_shared<const io::Record>(reader.next_expected());
}

}  // namespace

PairStream::PairStream(const io::SequenceFile& queries, const io::SequenceFile& targets,
                       bool is_paired)
    : targets_(targets),
      is_paired_(is_paired),
      query_reader_(queries.file),
      target_reader_(targets.file),
      queries_left_(queries.census.records) {
  if (is_paired && queries.census.records != targets.census.records) {
    throw Error("--paired needs as many targets as queries, but " + queries.file.name() + " has " +
                std::to_string(queries.census.records) + " and " + targets.file.name() + " has " +
                std::to_string(targets.census.records));
  }
}

std::optional<std::pair<PairStream::Held, PairStream::Held>> PairStream::next() {
  if (is_paired_ || target_ == 0) {
    if (queries_left_ == 0) return {};
    --queries_left_;
    query_ = read_from(query_reader_);
  }
  return std::pair(query_, is_paired_ ? read_from(target_reader_) : next_target());
}

PairStream::Held PairStream::next_target() {
  const std::int64_t count = targets_.census.records;
  const std::int64_t nth = std::exchange(target_, (target_ + 1) % count);
  if (std::int64_t(kept_.size()) == count) return kept_[nth];
  if (nth == 0) target_reader_ = io::SequenceReader(targets_.file);
  Held target = read_from(target_reader_);
  if (kept_bytes_ <= max_kept_bytes) {
    kept_bytes_ += target->bytes();
    kept_.push_back(target);
  }
  return target;
}

}  // namespace softsw::align
