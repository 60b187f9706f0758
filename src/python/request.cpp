#include "python/request.hpp"

#include "app/call/session.hpp"
#include "base/text.hpp"
#include "python/runtime.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace softsw::python {
namespace {

using jobs::Array;
using jobs::Call;
using jobs::Quantities;

/// Pairs [first, end) of a request.
struct Run {
  std::int64_t first;
  std::int64_t end;
};

/// A Call has one temperature and one table, so this makes one for each run of pairs that agree.
class Splitter {
 public:
  explicit Splitter(const Request& request) : request_(request), capacity_(capacity()) {
    if (has(slot::lengths) && (request.has_codes || !request.lengths_are_on_gpu)) read_lengths();
    if (request.has_codes) index_codes();
  }

  /// `use` takes a call, and the number of its first pair.
  template <class Use>
  void for_each_call(Use use) const {
    const std::vector<bool> starts = starts_of_runs();
    std::int64_t first = 0;
    for (std::int64_t end = 1; end < capacity_.pairs; ++end) {
      if (!starts[end]) continue;
      use(call_for({first, end}), first);
      first = end;
    }
    use(call_for({first, capacity_.pairs}), first);
  }

 private:
  [[nodiscard]] bool has(std::size_t place) const { return request_.arrays[place].has_value(); }
  [[nodiscard]] Array at(std::size_t place) const {
    return request_.arrays[place].value_or(Array());
  }
  [[nodiscard]] std::int64_t real_bytes() const { return request_.is_double ? 8 : 4; }

  [[nodiscard]] Capacity capacity() const {
    const Shape a = at(slot::first).extents;
    const Shape b = at(slot::second).extents;
    if (!has(slot::second)) return a;
    if (request_.has_codes) {
      Capacity needed(b.pairs, b.columns, b.columns);
      needed.letters = a.rows;
      return needed;
    }
    Capacity needed(a.pairs == 1 ? b.pairs : a.pairs, a.rows, b.rows);
    needed.features = a.columns;
    return needed;
  }

  [[nodiscard]] std::vector<char> fetch(const void* data, std::int64_t size, bool is_on_gpu) const {
    std::vector<char> copy(size);
    if (size > 0 && is_on_gpu) jobs::copy_to_host(copy.data(), data, size, request_.stream);
    if (size > 0 && !is_on_gpu) std::memcpy(copy.data(), data, size);
    return copy;
  }

  template <class Integer>
  void read_lengths_as() {
    const auto bytes = fetch(at(slot::lengths).data, 2 * capacity_.pairs * sizeof(Integer),
                             request_.lengths_are_on_gpu);
    for (std::int64_t pair = 0; pair < capacity_.pairs; ++pair) {
      std::array<Integer, 2> both{};
      std::memcpy(both.data(), &bytes[pair * sizeof both], sizeof both);
      lengths_.push_back({both[0], both[1]});
    }
  }

  /// A call would check them too, but would count the pairs from the start of its run.
  void read_lengths() {
    request_.lengths_have_64_bits ? read_lengths_as<std::int64_t>()
                                  : read_lengths_as<std::int32_t>();
    for (std::size_t pair = 0; pair < lengths_.size(); ++pair) {
      const auto [rows, columns] = lengths_[pair];
      if (std::min(rows, columns) >= 0 && rows <= capacity_.rows && columns <= capacity_.columns)
        continue;
      refuse("pair ", pair, " has lengths ", rows, " x ", columns,
             ", which must lie between 0 x 0 and the padded ", capacity_.rows, " x ",
             capacity_.columns);
    }
  }

  /// The padding after each sequence counts as one more, which no pair names.
  void index_codes() {
    if (!has(slot::lengths)) refuse("sequences need their lengths");
    for (std::int64_t pair = 0; pair < capacity_.pairs; ++pair) {
      const std::int64_t query = 2 * pair * capacity_.columns;
      const std::int64_t target = query + capacity_.columns;
      offsets_.insert(offsets_.end(), {query, query + lengths_[pair].rows, target,
                                       target + lengths_[pair].columns});
      pairs_.push_back({4 * pair, 4 * pair + 2});
    }
    offsets_.push_back(at(slot::second).size());
  }

  [[nodiscard]] std::vector<bool> starts_of_runs() const {
    const bool has_many_tables =
        request_.has_codes &&
        std::max(at(slot::first).extents.pairs, at(slot::gradient).extents.pairs) > 1;
    std::vector<bool> starts(capacity_.pairs, has_many_tables);
    for (const std::size_t place : {slot::temperature, slot::direction + slot::temperature}) {
      const Array array = at(place);
      const std::int64_t stride = array.strides.pairs * real_bytes();
      if (array.extents.pairs <= 1 || stride == 0) continue;
      const auto bytes =
          fetch(array.data, (capacity_.pairs - 1) * stride + real_bytes(), request_.gpu >= 0);
      for (std::int64_t pair = 1; pair < capacity_.pairs; ++pair) {
        if (std::memcmp(&bytes[pair * stride], &bytes[(pair - 1) * stride], real_bytes()) != 0)
          starts[pair] = true;
      }
    }
    return starts;
  }

  static Array slice(Array array, Run run, std::int64_t element_bytes) {
    if (array.extents.pairs <= 1) return array;
    array.data = static_cast<char*>(array.data) + run.first * array.strides.pairs * element_bytes;
    array.extents.pairs = run.end - run.first;
    return array;
  }

  [[nodiscard]] Array part(std::size_t place, Run run) const {
    return slice(at(place), run, real_bytes());
  }

  /// A Call has one number for each pair along the last axis.
  [[nodiscard]] Array list(std::size_t place, Run run) const {
    const Array array = part(place, run);
    return {array.data, {1, 1, array.extents.pairs}, {0, 0, array.strides.pairs}};
  }

  /// The inputs, or their directions.
  [[nodiscard]] Quantities quantities(std::size_t base, Run run) const {
    return {part(base + slot::first, run), part(base + slot::open, run),
            has(slot::extend) ? std::optional(part(base + slot::extend, run)) : std::nullopt,
            Array::dense(part(base + slot::temperature, run).data, {1, 1, 1})};
  }

  void add_lengths(Call& call, Run run) const {
    const std::int64_t count = run.end - run.first;
    if (request_.lengths_are_on_gpu) {
      const Array stored = slice(at(slot::lengths), run, request_.lengths_have_64_bits ? 8 : 4);
      call.stored_lengths = Array::dense(stored.data, {1, count, 2});
      call.lengths_have_64_bits = request_.lengths_have_64_bits;
    } else {
      call.lengths = {lengths_.data() + run.first, count};
    }
  }

  [[nodiscard]] Call call_for(Run run) const {
    Call call;
    call.is_double = request_.is_double;
    if (request_.gpu >= 0) call.stream = request_.stream;
    call.options = request_.options;
    call.capacity = capacity_;
    call.capacity.pairs = run.end - run.first;
    call.inputs = quantities(0, run);
    if (has(slot::direction)) call.direction = quantities(slot::direction, run);
    call.weights = list(slot::weights, run);
    call.score = list(slot::score, run);
    call.gradients = quantities(slot::gradient, run);
    call.gradients.temperature = list(slot::gradient + slot::temperature, run);
    if (request_.has_codes) {
      call.codes = at(slot::second);
      call.offsets = offsets_;
      call.pairs = {pairs_.data() + run.first, call.capacity.pairs};
      std::swap(call.d_table, call.gradients.scores);
      return call;
    }
    if (has(slot::lengths)) add_lengths(call, run);
    if (has(slot::second)) {
      std::swap(call.queries, call.inputs.scores);
      std::swap(call.d_queries, call.gradients.scores);
      call.targets = part(slot::second, run);
      call.d_targets = part(slot::gradient + slot::second, run);
    }
    return call;
  }

  const Request& request_;
  Capacity capacity_;
  std::vector<PairLengths> lengths_;
  std::vector<std::int64_t> offsets_;
  std::vector<PairIndex> pairs_;
};

}  // namespace

void evaluate(const Request& request) {
  Splitter(request).for_each_call([&](const Call& call, std::int64_t /*first*/) {
    with_caller(call, request.gpu, [](jobs::Caller& caller) { caller.run(); });
  });
}

std::vector<Alignment> decode(const Request& request, const Decoding& decoding,
                              std::int64_t paths_per_pair) {
  std::vector<Alignment> all;
  Splitter(request).for_each_call([&](Call call, std::int64_t first) {
    call.decoding.emplace(decoding).first_pair += first;
    call.paths_per_pair = paths_per_pair;
    with_caller(call, request.gpu, [&](jobs::Caller& caller) {
      caller.run();
      std::vector<Alignment> found = caller.finish();
      std::move(found.begin(), found.end(), std::back_inserter(all));
    });
  });
  return all;
}

std::vector<Hit> find_hits(const Request& request, const HitLimits& limits) {
  std::vector<Hit> all;
  Splitter(request).for_each_call([&](const Call& call, std::int64_t first) {
    with_caller(call, request.gpu, [&](jobs::Caller& caller) {
      for (Hit& hit : caller.find_hits(limits)) all.emplace_back(std::move(hit)).pair += first;
    });
  });
  return all;
}

}  // namespace softsw::python
