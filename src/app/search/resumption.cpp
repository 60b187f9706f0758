#include "app/search/resumption.hpp"

#include "app/align/report.hpp"
#include "base/text.hpp"
#include "model/rules.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace softsw::search_detail {

Resumption::Resumption(State stored, const Search& request)
    : state_(std::move(stored)),
      columns_(request.columns),
      has_evalues_(request.evalue.has_value()),
      names_strand_(request.strand.has_value()) {
  const bool had_evalues = value_in(state_.identity, "E-value") != nullptr;
  if (has_evalues_ && !had_evalues)
    refuse("it is of a search by score, which --rank score resumes");
  if (had_evalues && !has_evalues_) {
    refuse("it is of a search by E-value, which --evalue ", *value_in(state_.identity, "E-value"),
           " resumes");
  }
  // E-values and free ends have been corrected since format 1.
  if (state_.version == 1 &&
      (has_evalues_ || detail::Rules::of(request.options.model, false).has_free_ends)) {
    state_.forget_block();
    notes_.push_back(joined("the checkpoint is from an earlier release. The rows of its ",
                            state_.queries_done,
                            " finished queries are kept as they are, and the others start again"));
  }
  if (has("columns", "blast") && columns_ == HitColumns::alignment) {
    columns_ = align::checkpointed_blast_columns;
    notes_.emplace_back("the table goes on in BLAST's columns with the score, as it was begun");
  }
}

std::optional<Strand> Resumption::usual_strand() const {
  const bool is_of_one_strand = has_work() && value_in(state_.identity, "strand") == nullptr;
  return is_of_one_strand ? std::nullopt : std::optional(Strand::both);
}

std::optional<std::int64_t> Resumption::keep_self_hits(Search& request) const {
  if (!request.exclude_self || !request.top || !has("self hits", "kept") ||
      !has("top", std::to_string(std::uint64_t(*request.top) + 1)))
    return {};
  request.exclude_self = false;
  return (*request.top)++;
}

bool SelfHitFilter::keeps(const std::string& row) {
  std::string query;
  std::string target;
  std::istringstream(row) >> query >> target;
  if (query == target) return false;
  if (query != query_ || target != target_) targets_ = query == query_ ? targets_ + 1 : 1;
  query_ = query;
  target_ = target;
  return targets_ <= top_;
}

State Resumption::state_for(const Identity& identity) {
  if (state_.version == 1) {
    // Its defaults were 10 hits and one strand.
    if (has_evalues_ && has("top", "10") && *value_in(identity, "top") == "all") {
      adopt(identity, "top");
      if (has_work()) notes_.emplace_back("the finished queries have at most 10 hits each");
    }
    if (!has_work() && !names_strand_ && value_in(state_.identity, "strand") == nullptr)
      adopt(identity, "strand");
  }
  const std::string changed = difference(state_.identity, identity);
  if (!changed.empty()) refuse("it was made with other ", changed);
  return state_;
}

bool Resumption::has(const std::string& label, const std::string& value) const {
  const std::string* stored = value_in(state_.identity, label);
  return stored != nullptr && *stored == value;
}

void Resumption::adopt(const Identity& identity, const std::string& label) {
  Identity& own = state_.identity;
  own.erase(
      std::remove_if(own.begin(), own.end(), [&](const auto& each) { return each.first == label; }),
      own.end());
  if (const std::string* value = value_in(identity, label)) own.emplace_back(label, *value);
}

}  // namespace softsw::search_detail
