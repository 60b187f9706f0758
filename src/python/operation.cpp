#include "python/operation.hpp"

#include "app/call/session.hpp"
#include "plan/checks.hpp"
#include "sources/stored_lengths.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace softsw::python {
namespace {

using jobs::Array;
using jobs::Call;

/// A Call has one temperature and one table, so this makes one for each run of pairs that agree.
class Splitter {
 public:
  explicit Splitter(const Operation& operation) : operation_(operation), call_(operation.call) {
    const Array codes = call_.query_codes;
    if (codes.given()) {
      call_.shape = {call_.stored_lengths.extents.pairs, codes.extents.columns,
                     codes.extents.columns};
      call_.shape.letters = call_.inputs.table.extents.rows;
    } else {
      call_.shape = detail::shape_of(call_);
    }
    const bool suits_strips = call_.stored_lengths.extents.columns == 4 && !call_.has_gradients();
    if (call_.stored_lengths.given() &&
        (!operation.lengths_are_on_gpu || (suits_strips && !is_captured_)))
      read_lengths();
    if (codes.given()) index_codes(codes);
  }

  /// `use` takes a call, and the number of its first pair.
  template <class Use>
  void for_each_call(Use use) const {
    const std::vector<bool> starts = starts_of_runs();
    const std::int64_t pairs = call_.shape.pairs;
    for (std::int64_t first = 0, end = 1; first < pairs; ++end) {
      if (end < pairs && !starts[end]) continue;
      Call run = call_.piece(first, end - first);
      run.inputs.temperature.extents.pairs = 1;
      if (run.direction.temperature.given()) run.direction.temperature.extents.pairs = 1;
      use(run, first);
      first = end;
    }
  }

 private:
  [[nodiscard]] std::vector<char> fetch(const void* data, std::int64_t size, bool is_on_gpu) const {
    std::vector<char> copy(size);
    if (size > 0 && is_on_gpu) jobs::copy_to_host(copy.data(), data, size, operation_.place.stream);
    if (size > 0 && !is_on_gpu) std::memcpy(copy.data(), data, size);
    return copy;
  }

  /// A call would check them too, but would count the pairs from the start of its run.
  void read_lengths() {
    const Array given = std::exchange(call_.stored_lengths, {});
    const auto bytes =
        fetch(given.data, given.size() * given.element_bytes(), operation_.lengths_are_on_gpu);
    const std::int64_t width = given.extents.columns;
    const detail::StoredLengths copy{bytes.data(), width, 1,
                                     given.element == detail::Element::int64};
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

  [[nodiscard]] std::vector<bool> starts_of_runs() const {
    const std::int64_t pairs = call_.shape.pairs;
    const bool has_many_tables =
        std::max(call_.inputs.table.extents.pairs, call_.gradients.table.extents.pairs) > 1;
    std::vector<bool> starts(pairs, has_many_tables);
    for (const Array& array : {call_.inputs.temperature, call_.direction.temperature}) {
      const std::int64_t size = array.element_bytes();
      const std::int64_t stride = array.strides.pairs * size;
      if (array.extents.pairs <= 1 || stride == 0) continue;
      if (is_captured_) {
        starts.assign(pairs, true);
        break;
      }
      const auto bytes = fetch(array.data, (pairs - 1) * stride + size, is_on_gpu_);
      for (std::int64_t pair = 1; pair < pairs; ++pair) {
        if (std::memcmp(&bytes[pair * stride], &bytes[(pair - 1) * stride], size) != 0)
          starts[pair] = true;
      }
    }
    return starts;
  }

  const Operation& operation_;
  bool is_on_gpu_ = operation_.place.gpu >= 0;
  bool is_captured_ = is_on_gpu_ && jobs::is_captured(operation_.place.stream);
  Call call_;
  std::vector<PairLengths> lengths_;
  std::vector<std::int64_t> offsets_;
  std::vector<PairIndex> pairs_;
};

/// Whether one thread would be done before it had woken another.
bool is_brief(const Call& call) {
  constexpr std::int64_t most_cells = 1 << 17;
  const Shape& codes = call.query_codes.extents;
  if (!call.query_codes.given())
    return call.inputs.scores.given() && call.inputs.scores.size() <= most_cells;
  return double(call.stored_lengths.extents.pairs) * double(codes.columns) *
             double(codes.columns) <=
         most_cells;
}

template <class Use>
void for_each_call(const Operation& operation, Use use) {
  at_place(operation.place, is_brief(operation.call),
           [&] { Splitter(operation).for_each_call(use); });
}

}  // namespace

void Operation::set(std::string_view name, const Array& array) {
  if (name == "scores" || name == "table" || name == "queries")
    call.is_double = array.element == detail::Element::float64;
  Array* slot = nullptr;
  detail::for_each_array(call, [&](Array& each, const detail::ArrayRole& role) {
    if (name == role.name) slot = &each;
  });
  if (slot == nullptr) refuse("a call has no array named ", name);
  *slot = array;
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
  std::vector<Hit> all;
  for_each_call(operation, [&](const Call& call, std::int64_t first) {
    const auto caller = own_caller(call, operation.place);
    caller->take(call, 0);
    for (Hit& hit : caller->find_hits(limits)) all.emplace_back(std::move(hit)).pair += first;
  });
  return all;
}

}  // namespace softsw::python
