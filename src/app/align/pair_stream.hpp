#pragma once

#include "app/io/record_set.hpp"
#include "base/text.hpp"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace softsw::align {

/// The pairs of two sets in order, holding few records at a time.
class PairStream {
 public:
  using Held = std::shared_ptr<const io::Record>;

  /// Each query against each target, or if `is_paired` the nth against the nth.
  PairStream(const io::RecordSet& queries, const io::RecordSet& targets, bool is_paired)
      : targets_(targets),
        is_paired_(is_paired),
        query_reader_(queries.reader()),
        target_reader_(targets.reader()),
        queries_left_(queries.census().records) {
    if (is_paired && queries_left_ != targets.census().records) {
      refuse("--paired needs as many targets as queries, but ", queries.name(), " has ",
             queries_left_, " and ", targets.name(), " has ", targets.census().records);
    }
  }

  static std::int64_t count(const io::RecordSet& queries, const io::RecordSet& targets,
                            bool is_paired) {
    return queries.census().records * (is_paired ? 1 : targets.census().records);
  }

  /// Nothing at the end.
  std::optional<std::pair<Held, Held>> next() {
    if (is_paired_ || target_ == 0) {
      if (queries_left_ == 0) return {};
      --queries_left_;
      query_ = read_from(query_reader_);
    }
    return std::pair(query_, is_paired_ ? read_from(target_reader_) : next_target());
  }

  /// Whether all pairs share one copy of each.
  [[nodiscard]] bool keeps_targets() const {
    return std::int64_t(kept_.size()) == targets_.census().records;
  }

 private:
  static constexpr std::int64_t max_kept_bytes = 8 << 20;

  static Held read_from(const io::RecordSet::Reader& reader) {
    return std::make_shared<const io::Record>(reader());
  }

  Held next_target() {
    const std::int64_t count = targets_.census().records;
    const std::int64_t nth = std::exchange(target_, (target_ + 1) % count);
    if (keeps_targets()) return kept_[nth];
    if (nth == 0) target_reader_ = targets_.reader();
    Held target = read_from(target_reader_);
    if (kept_bytes_ <= max_kept_bytes) {
      kept_bytes_ += target->bytes();
      kept_.push_back(target);
    }
    return target;
  }

  const io::RecordSet& targets_;
  bool is_paired_;
  io::RecordSet::Reader query_reader_;
  io::RecordSet::Reader target_reader_;
  Held query_;
  std::int64_t queries_left_;
  std::int64_t target_ = 0;
  /// A small file of targets is read only once.
  std::vector<Held> kept_;
  std::int64_t kept_bytes_ = 0;
};

}  // namespace softsw::align
