#include "sweep/simd/whole_pairs.hpp"

#include "base/transpose.hpp"
#include "model/recurrence.hpp"
#include "tile/step_weights.hpp"

#include <algorithm>
#include <array>
#include <new>

namespace softsw::detail {
namespace {

constexpr int vector_lanes = register_lanes<float>;
constexpr int block_width = sum_block_columns<float>;

/// An infinite state shows in every sum that it has a part in, so the sums need not see the others.
struct Unwatched : BlockLimits<float> {
  static constexpr bool is_watched_by_sums = false;
};

using Number = BlockFloat<float, vector_lanes, false, Unwatched>;
using Values = Number::Values;
using Integers = Lanes<std::int32_t, vector_lanes>;

/// No product is less than the start times two steps, and that is still a normal float.
constexpr int start_exponent = 2 * Unwatched::step + 2 - Format<float>::bias;

/// Each row that joins a sweep spares the loads and stores of a row of nodes. AVX-512 has the
/// registers for four.
constexpr int rows_at_once = vector_lanes == 16 ? 4 : 2;

Number weight_of(const ForwardData& data, Values scores) {
  return Temperature<float>(data.how.temperature.read<float>()).weight<Number>(scores);
}

GapWeights<Number> gap_weights_of(const ForwardData& data) {
  return {weight_of(data, splat<Values>(data.inputs.open.read<float>())),
          weight_of(data, splat<Values>(data.inputs.extend.read<float>()))};
}

/// Any other code makes its pair NaN, which is left to the tiles.
bool is_within(const Codes& sequence, int letters) {
  std::uint8_t greatest = 0;
  for (std::int64_t nth = 0; nth < sequence.length; ++nth)
    greatest = std::max(greatest, sequence.data[nth]);
  return greatest < letters;
}

using Sums = std::array<double, vector_lanes>;

}  // namespace

class WholePairs::Sweep {
 public:
  Sweep(const ForwardData& data, bool has_queries_in_lanes, std::int64_t longest_in_lanes,
        std::int64_t longest_shared, Scratch& scratch)
      : data_(data),
        rules_(data.pairs.rules),
        letters_(data.inputs.matches.letters.count),
        gap_(gap_weights_of(data)),
        has_queries_(has_queries_in_lanes),
        chunks_(int(divide_up(letters_, vector_lanes))),
        profile_(scratch.take<Number>(letters_ * longest_in_lanes)),
        rows_(scratch.take<Row<Number, 3>>((has_queries_ ? longest_in_lanes : longest_shared) +
                                           rows_at_once)),
        block_sums_(scratch.take<Sums>(
            divide_up(has_queries_ ? longest_shared : longest_in_lanes, block_width))) {
    const ArrayRef& table = data.inputs.matches.array;
    for (int own = 0; own < letters_; ++own) {
      for (int chunk = 0; chunk < chunks_; ++chunk) {
        Values scores{};
        for (int other = chunk * vector_lanes;
             other < smaller(letters_, (chunk + 1) * vector_lanes); ++other) {
          const auto [query, target] = has_queries_ ? PairIndex{own, other} : PairIndex{other, own};
          scores[other % vector_lanes] = table.read<float>(0, query, target);
        }
        table_[own * chunks_ + chunk] = weight_of(data, scores).mantissa;
      }
    }
  }

  /// The profile has, for each position and each shared letter, the weight in every lane.
  void put_in_lanes(const Codes* sequences) {
    static constexpr std::uint8_t stand_in = 0;
    std::array<Codes, vector_lanes> in_lanes;
    Integers lengths{};
    longest_ = 0;
    for (int lane = 0; lane < vector_lanes; ++lane) {
      is_valid_[lane] = is_within(sequences[lane], letters_);
      in_lanes[lane] = is_valid_[lane] ? sequences[lane] : Codes{&stand_in, 1};
      lengths[lane] = int(in_lanes[lane].length);
      longest_ = bigger(longest_, in_lanes[lane].length);
    }
    lengths_ = lengths;
    // The nodes of a row read neighbouring weights.
    const std::int64_t position_stride = has_queries_ ? letters_ : 1;
    const std::int64_t letter_stride = has_queries_ ? 1 : longest_;
    for (std::int64_t position = 0; position < longest_; ++position) {
      for (int chunk = 0; chunk < chunks_; ++chunk) {
        Values square[vector_lanes];
        SOFTSW_UNROLL
        for (int lane = 0; lane < vector_lanes; ++lane) {
          const auto& [codes, length] = in_lanes[lane];
          square[lane] = table_[codes[smaller(position, length - 1)] * chunks_ + chunk];
        }
        transpose<vector_lanes>(square);
        Number* weights =
            &profile_[position * position_stride + chunk * vector_lanes * letter_stride];
        for (int k = 0; k < smaller(vector_lanes, letters_ - chunk * vector_lanes); ++k)
          weights[k * letter_stride] = {square[k]};
      }
    }
  }

  std::array<float, max_lanes> score(const Codes& shared) {
    shared_ = shared;
    std::array<float, max_lanes> scores{};
    scores.fill(Format<float>::nan);
    if (!is_within(shared, letters_)) return scores;
    rules_.states == 1 ? sweep_by_ending<1>() : sweep_by_ending<3>();
    for (int lane = 0; lane < vector_lanes; ++lane) {
      if (is_valid_[lane]) scores[lane] = conclude(lane);
    }
    return scores;
  }

 private:
  template <int States>
  void sweep_by_ending() {
    const Ending ending = rules_.ending;
    if constexpr (States == 3) {
      // The model of a search.
      if (ending == Ending::match && !rules_.turns_across)
        return sweep<States, Ending::match, NoTurn<Number>>();
    }
    if (ending == Ending::any) return sweep<States, Ending::any>();
    ending == Ending::match ? sweep<States, Ending::match>() : sweep<States, Ending::later_match>();
  }

  /// The columns of one sum block.
  template <int States>
  struct Block {
    std::int64_t first;
    int columns;
    /// Those that no lane has in its padding, and those that each has.
    int unpadded;
    Integers widths;
    Node<Number, States> above[block_width];
    /// In bytes, within a row of the profile.
    std::ptrdiff_t offsets[block_width];
  };

  [[nodiscard]] std::int64_t height() const { return has_queries_ ? longest_ : shared_.length; }
  [[nodiscard]] std::int64_t width() const { return has_queries_ ? shared_.length : longest_; }

  template <int States>
  SOFTSW_INLINE void enter(Block<States>& block, std::int64_t first) const {
    block.first = first;
    block.unpadded = block.columns = int(smaller<std::int64_t>(block_width, width() - first));
    block.widths = has_queries_ ? splat<Integers>(block.columns) : lengths_ - int(first);
    for (int lane = 0; lane < vector_lanes; ++lane)
      block.unpadded = smaller(block.unpadded, bigger(block.widths[lane], 0));
    for (int j = 0; j < block.columns; ++j) {
      block.above[j] = Node<Number, States>::all(Number::zero());
      block.offsets[j] = (has_queries_ ? shared_.data[first + j] : first + j) * sizeof(Number);
    }
  }

  /// One sum block after the other, so that the nodes above a row stay in the nearest cache.
  template <int States, Ending End, class Across = Node<Number, States>>
  SOFTSW_OUTLINE void sweep() {
    Steps<Number, States, Across> steps;
    assign(steps.down, gap_.steps<States>(down, rules_));
    if constexpr (std::is_same_v<Across, Node<Number, States>>) {
      assign(steps.across, gap_.steps<States>(across, rules_));
    } else {
      steps.across = {gap_.open, gap_.extend};
    }
    Block<States> block;
    for (std::int64_t first = 0; first < width(); first += block_width) {
      enter(block, first);
      Sums sums{};
      for (std::int64_t top = 0; top < height(); top += rows_at_once)
        sweep_rows<End>(block, top, steps, sums);
      block_sums_[first / block_width] = sums;
    }
  }

  template <Ending End, int States, class Across>
  SOFTSW_INLINE void sweep_rows(Block<States>& block, std::int64_t top,
                                Steps<Number, States, Across>& steps, Sums& sums) {
    using Cell = Node<Number, States>;
    const Number start{splat<Values>(power_of_two<float>(start_exponent))};
    auto* edge = reinterpret_cast<Row<Number, States>*>(rows_) + top;
    Row<Number, States> rows[rows_at_once];
    const std::byte* weights[rows_at_once];
    SOFTSW_UNROLL
    for (int k = 0; k < rows_at_once; ++k) {
      rows[k] = {Cell::all(Number::zero()), Number::zero(), Number::zero()};
      if (block.first > 0) rows[k] = {edge[k].left, edge[k].diagonal, Number::zero()};
      weights[k] = weights_of_row(smaller(top + k, height() - 1));
    }
    const auto advance = [&](int j, auto is_inside) SOFTSW_LAMBDA {
      Cell node;
      assign(node, block.above[j]);
      SOFTSW_UNROLL
      for (int k = 0; k < rows_at_once; ++k) {
        steps.match = *reinterpret_cast<const Number*>(weights[k] + block.offsets[j]);
        node = rows[k].advance(steps, node, start, End, is_inside);
      }
      assign(block.above[j], node);
    };
    // Two steps at a time spare the moves between registers.
#pragma GCC unroll 2
    for (int j = 0; j < block.unpadded; ++j) advance(j, true);
    for (int j = block.unpadded; j < block.columns; ++j) advance(j, block.widths > j);

    const Integers heights = has_queries_ ? lengths_ : splat<Integers>(int(height()));
    SOFTSW_UNROLL
    for (int k = 0; k < rows_at_once; ++k) {
      if (block.first + block.columns < width()) assign(edge[k], rows[k]);
      const Values sum = rows[k].sum.where(heights > int(top + k), Number::zero()).mantissa;
      for (int lane = 0; lane < vector_lanes; ++lane) sums[lane] += sum[lane];
    }
  }

  [[nodiscard]] SOFTSW_INLINE const std::byte* weights_of_row(std::int64_t i) const {
    return reinterpret_cast<const std::byte*>(
        &profile_[has_queries_ ? i * letters_ : shared_.data[i] * longest_]);
  }

  /// It adds in the order of `end_sum_block`.
  [[nodiscard]] float conclude(int lane) const {
    const std::int64_t last = ((has_queries_ ? shared_.length : lengths_[lane]) - 1) / block_width;
    double total = block_sums_[last][lane];
    for (std::int64_t block = 0; block < last; ++block) total += block_sums_[block][lane];
    if (rules_.counts_empty) total += power_of_two<double>(start_exponent);
    if (!(total > 0 && total < Format<double>::infinity)) return Format<float>::nan;
    const Wide<double> weight = Wide<double>{total, -start_exponent}.normalised();
    return float(Temperature<float>(data_.how.temperature.read<float>()).score(weight));
  }

  const ForwardData& data_;
  Rules rules_;
  int letters_;
  GapWeights<Number> gap_;
  bool has_queries_;
  /// The vectors in a row of the table.
  int chunks_;
  /// Of weights, with a row for each letter of the lanes.
  Values table_[max_letters * max_letters / vector_lanes];
  Number* profile_;
  /// The right edge of the last sum block.
  Row<Number, 3>* rows_;
  Sums* block_sums_;
  std::array<bool, vector_lanes> is_valid_{};
  Integers lengths_{};
  std::int64_t longest_ = 0;
  Codes shared_;
};

std::int64_t WholePairs::scratch_bytes(const Capacity& capacity) {
  const std::int64_t in_lanes = smaller(bigger(capacity.rows, capacity.columns), max_length);
  return std::int64_t(sizeof(Sweep) + capacity.letters * in_lanes * sizeof(Number) +
                      (smaller(capacity.rows, max_length) + rows_at_once) * sizeof(Row<Number, 3>) +
                      divide_up(capacity.columns, block_width) * sizeof(Sums) + 4 * sizeof(Number));
}

bool WholePairs::takes_gaps(const ForwardData& data) {
  const auto [open, extend] = gap_weights_of(data);
  return !is_nan(open.mantissa[0] + extend.mantissa[0]);
}

WholePairs::WholePairs(const ForwardData& data, bool has_queries_in_lanes,
                       std::int64_t longest_in_lanes, std::int64_t longest_shared, Scratch& scratch)
    : sweep_(scratch.take<Sweep>(1)) {
  new (sweep_) Sweep(data, has_queries_in_lanes, longest_in_lanes, longest_shared, scratch);
}

void WholePairs::put_in_lanes(const Codes* sequences) { sweep_->put_in_lanes(sequences); }

std::array<float, WholePairs::max_lanes> WholePairs::score(const Codes& shared) {
  return sweep_->score(shared);
}

}  // namespace softsw::detail
