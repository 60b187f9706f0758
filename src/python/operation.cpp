#include "python/operation.hpp"

#include "plan/checks.hpp"
#include "plan/kernel_data.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace softsw::python {
namespace {

using jobs::Array;
using jobs::Call;

/// A Call has one table, so this makes one for each pair if they have their own.
class Splitter {
 public:
  explicit Splitter(const Operation& operation) : operation_(operation), call_(operation.call) {
    const Array codes = call_.query_codes;
    if (codes.given()) {
      call_.shape = {call_.stored_lengths.extents.pairs, codes.extents.columns,
                     codes.extents.columns};
      call_.shape.letters = call_.inputs.table.extents.rows;
    } else {
      if (call_.inputs.profile.given()) index_targets();
      call_.shape = detail::shape_of(call_);
    }
    if (call_.stored_lengths.given() && !operation.lengths_are_on_gpu) read_lengths();
    if (!is_on_gpu_) check_temperatures();
    if (codes.given()) index_codes(codes);
  }

  /// `use` takes a call, and the number of its first pair.
  template <class Use>
  void for_each_call(Use use) const {
    if (std::max(call_.inputs.table.extents.pairs, call_.gradients.table.extents.pairs) <= 1)
      return use(call_, 0);
    for (std::int64_t pair = 0; pair < call_.shape.pairs; ++pair) use(call_.piece(pair, 1), pair);
  }

 private:
  /// Where only a kernel reads them, a bad one gives NaN.
  void check_temperatures() const {
    const Array& temperatures = call_.inputs.temperature;
    for (std::int64_t pair = 0; pair < temperatures.extents.pairs; ++pair)
      detail::check_temperature(detail::reals_of(temperatures).read(pair));
  }

  /// For profiles.
  void index_targets() {
    const Array codes = call_.target_codes;
    for (std::int64_t nth = 0; nth <= codes.extents.pairs; ++nth)
      offsets_.push_back(nth * codes.extents.columns);
    call_.target_codes = Array::dense(codes.element, codes.data, {1, 1, codes.size()});
    call_.pairing = {{}, offsets_, {}, call_.inputs.profile.extents};
  }

  /// A call would check them too, but would count the pairs from the start of its run.
  void read_lengths() {
    const Array given = std::exchange(call_.stored_lengths, {});
    const std::int64_t width = given.extents.columns;
    const detail::StoredLengths copy = detail::integers_of(given);
    for (std::int64_t pair = 0; pair < given.extents.pairs; ++pair) {
      lengths_.push_back({copy.at(pair, 0), copy.at(pair, 1)});
      if (width == 4) pairs_.push_back({copy.at(pair, 2), copy.at(pair, 3)});
    }
    detail::check_lengths(call_.lengths = lengths_, call_.shape);
  }

  /// The padding after each sequence counts as one more, which no pair names. Pairs that have the
  /// same sequence name it alike, so that the plan sees it shared.
  void index_codes(const Array& codes) {
    if (!operation_.call.stored_lengths.given()) refuse("sequences need their lengths");
    const auto* letters = static_cast<const std::uint8_t*>(codes.data);
    if (call_.stored_lengths.given()) {
      name_padded_sequences(codes);
    } else {
      pairs_.empty() ? name_own_sequences(codes) : name_shared_sequences(codes);
    }
    offsets_.push_back(codes.size());
    call_.lengths = {};
    call_.query_codes = call_.target_codes = Array::dense(letters, {1, 1, codes.size()});
    call_.pairing = {offsets_, offsets_, pairs_};
  }

  std::int64_t add_sequence(std::int64_t start, std::int64_t length) {
    offsets_.insert(offsets_.end(), {start, start + length});
    return std::int64_t(offsets_.size()) - 2;
  }

  /// For lengths that only the kernels read.
  void name_padded_sequences(const Array& codes) {
    for (std::int64_t nth = 0; nth < codes.extents.pairs * codes.extents.rows; ++nth)
      offsets_.push_back(nth * codes.extents.columns);
    const bool are_shared = call_.stored_lengths.extents.columns == 4;
    for (std::int64_t pair = 0; pair < call_.shape.pairs; ++pair)
      pairs_.push_back(are_shared ? PairIndex{0, 0} : PairIndex{2 * pair, 2 * pair + 1});
    if (!are_shared) return;
    call_.stored_pairs = call_.stored_lengths;
    call_.stored_pairs.narrow(&Shape::columns, 2, 2);
    call_.stored_lengths.narrow(&Shape::columns, 0, 2);
  }

  /// On the CPU, it compares each with that of the pair before.
  void name_own_sequences(const Array& codes) {
    const auto* letters = static_cast<const char*>(codes.data);
    std::int64_t next = 0;
    const auto name = [&](std::int64_t length, std::int64_t earlier) {
      const std::int64_t start = next++ * codes.extents.columns;
      const bool repeats = earlier >= 0 && !is_on_gpu_ &&
                           std::equal(letters + start, letters + start + length,
                                      letters + offsets_[earlier], letters + offsets_[earlier + 1]);
      return repeats ? earlier : add_sequence(start, length);
    };
    PairIndex last{-1, -1};
    for (const auto& [rows, columns] : lengths_)
      pairs_.push_back(last = {name(rows, last.query), name(columns, last.target)});
  }

  /// Pairs may have different parts of one.
  void name_shared_sequences(const Array& codes) {
    std::vector<std::int64_t> names(codes.extents.rows, -1);
    const auto name = [&](std::int64_t row, std::int64_t length) {
      std::int64_t& last = names.at(row);
      if (last < 0 || offsets_[last + 1] - offsets_[last] != length)
        last = add_sequence(row * codes.extents.columns, length);
      return last;
    };
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      pairs_[pair] = {name(pairs_[pair].query, lengths_[pair].rows),
                      name(pairs_[pair].target, lengths_[pair].columns)};
    }
  }

  const Operation& operation_;
  bool is_on_gpu_ = operation_.place.gpu >= 0;
  Call call_;
  std::vector<PairLengths> lengths_;
  std::vector<std::int64_t> offsets_;
  std::vector<PairIndex> pairs_;
};

bool is_brief(const Call& call) {
  const auto letters = double(call.query_codes.extents.columns);
  if (!call.query_codes.given())
    return call.inputs.scores.given() && jobs::is_brief(double(call.inputs.scores.size()));
  return jobs::is_brief(double(call.stored_lengths.extents.pairs) * letters * letters);
}

template <class Use>
void for_each_call(const Operation& operation, Use use) {
  at_place(operation.place, is_brief(operation.call),
           [&] { Splitter(operation).for_each_call(use); });
}

/// For what has the number of its pair.
template <class Found, class Find>
std::vector<Found> found_by(const Operation& operation, Find find) {
  std::vector<Found> all;
  for_each_call(operation, [&](const Call& call, std::int64_t first) {
    const auto caller = own_caller(call, operation.place);
    caller->take(call, 0);
    for (Found& each : find(*caller)) all.emplace_back(std::move(each)).pair += first;
  });
  return all;
}

}  // namespace

void Operation::set(std::string_view name, const Array& array) {
  if (name == "scores" || name == "table" || name == "queries" || name == "profile")
    call.is_double = array.element == detail::Element::float64;
  Array* slot = nullptr;
  detail::for_each_array(call, [&](Array& each, const detail::ArrayRole& role) {
    if (name == role.name) slot = &each;
  });
  if (slot == nullptr) refuse("a call has no array named ", name);
  *slot = array;
  if (slot != &call.given_steps) return;
  call.given_extents = array;
  call.given_extents.narrow(&Shape::columns, 0, 3);
  call.given_steps.narrow(&Shape::columns, 3, array.extents.columns - 3);
}

void evaluate(const Operation& operation) {
  for_each_call(operation,
                [&](const Call& call, std::int64_t /*first*/) { queue(call, operation.place); });
}

std::vector<Alignment> decode(const Operation& operation, std::int64_t paths_per_pair) {
  std::vector<Alignment> all;
  for_each_call(operation, [&](const Call& call, std::int64_t /*first*/) {
    const auto caller = own_caller(call, operation.place);
    caller->take(call, paths_per_pair);
    caller->run();
    std::vector<Alignment> found = caller->finish();
    std::move(found.begin(), found.end(), std::back_inserter(all));
  });
  return all;
}

std::vector<Hit> find_hits(const Operation& operation, const HitLimits& limits) {
  return found_by<Hit>(operation,
                       [&](const jobs::Caller& caller) { return caller.find_hits(limits); });
}

std::vector<Match> find_matches(const Operation& operation, double least) {
  return found_by<Match>(operation,
                         [&](const jobs::Caller& caller) { return caller.find_matches(least); });
}

}  // namespace softsw::python
