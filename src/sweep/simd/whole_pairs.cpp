#include "sweep/simd/whole_pairs.hpp"

#include "base/transpose.hpp"
#include "model/recurrence.hpp"
#include "tile/step_weights.hpp"

#include <array>

namespace softsw::detail {
namespace {

constexpr int vector_lanes = register_lanes<float>;
constexpr int block_width = sum_block_columns<float>;

/// An infinite state spoils every sum that it has a part in, so the sums need not see the others.
struct Unwatched : PlainLimits<float> {
  static constexpr bool is_watched_by_sums = false;
};

using Number = Plain<float, vector_lanes, false, Unwatched>;
using Values = Number::Values;
using Integers = Lanes<std::int32_t, vector_lanes>;

/// No product is less than the start times two steps, and that is still a normal float.
constexpr int start_exponent = 2 * Unwatched::step + 2 - Format<float>::bias;

/// Each row that joins a sweep spares the loads and stores of a row of nodes. AVX-512 has the
/// registers for four.
constexpr int rows_at_once = vector_lanes == 16 ? 4 : 2;

/// It leaves them unset, so that only the pages that are used cost memory.
template <class T>
std::unique_ptr<T[]> new_array(std::int64_t size) {
  return std::unique_ptr<T[]>(new T[size]);
}

Number weight_of(const LetterScoring& scoring, Values scores) {
  return Temperature<float>(scoring.temperature).weight<Number>(scores);
}

}  // namespace

class WholePairs::Sweep {
 public:
  Sweep(const LetterScoring& scoring, bool has_queries_in_lanes, std::int64_t longest_in_lanes,
        std::int64_t longest_shared)
      : scoring_(scoring),
        has_queries_(has_queries_in_lanes),
        chunks_(int(divide_up(scoring.letters, vector_lanes))),
        table_(new_array<Values>(scoring.letters * chunks_)),
        profile_(new_array<Number>(scoring.letters * longest_in_lanes)),
        rows_(new_array<Row<Number, 3>>((has_queries_ ? longest_in_lanes : longest_shared) +
                                        rows_at_once)),
        block_sums_(divide_up(has_queries_ ? longest_shared : longest_in_lanes, block_width)) {
    const int letters = scoring.letters;
    for (int own = 0; own < letters; ++own) {
      for (int chunk = 0; chunk < chunks_; ++chunk) {
        Values scores{};
        for (int other = chunk * vector_lanes; other < smaller(letters, (chunk + 1) * vector_lanes);
             ++other) {
          scores[other % vector_lanes] =
              scoring.table[has_queries_ ? own * letters + other : other * letters + own];
        }
        table_[own * chunks_ + chunk] = weight_of(scoring, scores).mantissa;
      }
    }
  }

  /// The profile has, for each position and each shared letter, the weight in every lane.
  void put_in_lanes(const Codes* sequences, int given) {
    std::array<Codes, vector_lanes> in_lanes;
    Integers lengths{};
    longest_ = 0;
    for (int lane = 0; lane < vector_lanes; ++lane) {
      in_lanes[lane] = sequences[smaller(lane, given - 1)];
      lengths[lane] = int(in_lanes[lane].length);
      longest_ = bigger(longest_, in_lanes[lane].length);
    }
    lengths_ = lengths;
    // The nodes of a row read neighbouring weights.
    const std::int64_t position_stride = has_queries_ ? scoring_.letters : 1;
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
        for (int k = 0; k < smaller(vector_lanes, scoring_.letters - chunk * vector_lanes); ++k)
          weights[k * letter_stride] = {square[k]};
      }
    }
  }

  std::array<float, max_lanes> score(const Codes& shared) {
    shared_ = shared;
    scoring_.rules.states == 1 ? sweep_by_ending<1>() : sweep_by_ending<3>();
    std::array<float, max_lanes> scores{};
    for (int lane = 0; lane < vector_lanes; ++lane) scores[lane] = conclude(lane);
    return scores;
  }

 private:
  using Sums = std::array<double, vector_lanes>;

  template <int States>
  void sweep_by_ending() {
    const Ending ending = scoring_.rules.ending;
    if constexpr (States == 3) {
      // The model of a search.
      if (ending == Ending::match && !scoring_.rules.turns_across)
        return sweep<States, Ending::match, NoTurn<Number>>();
    }
    if (ending == Ending::any) return sweep<States, Ending::any>();
    ending == Ending::match ? sweep<States, Ending::match>() : sweep<States, Ending::later_match>();
  }

  /// One sum block after the other, so that the nodes above a row stay in the nearest cache.
  template <int States, Ending End, class Across = Node<Number, States>>
  SOFTSW_OUTLINE void sweep() {
    using Cell = Node<Number, States>;
    const std::int64_t height = has_queries_ ? longest_ : shared_.length;
    const std::int64_t width = has_queries_ ? shared_.length : longest_;
    const Integers heights = has_queries_ ? lengths_ : splat<Integers>(int(height));
    const GapWeights<Number> gap{weight_of(scoring_, splat<Values>(scoring_.open)),
                                 weight_of(scoring_, splat<Values>(scoring_.extend))};
    Steps<Number, States, Across> steps;
    assign(steps.down, gap.steps<States>(down, scoring_.rules));
    if constexpr (std::is_same_v<Across, Cell>) {
      assign(steps.across, gap.steps<States>(across, scoring_.rules));
    } else {
      steps.across = {gap.open, gap.extend};
    }
    const Number start{splat<Values>(power_of_two<float>(start_exponent))};
    const Cell nothing = Cell::all(Number::zero());
    auto* edge = reinterpret_cast<Row<Number, States>*>(rows_.get());

    for (std::int64_t first = 0; first < width; first += block_width) {
      const int columns = int(smaller<std::int64_t>(block_width, width - first));
      const Integers widths = has_queries_ ? splat<Integers>(columns) : lengths_ - int(first);
      int unpadded = columns;
      for (int lane = 0; lane < vector_lanes; ++lane)
        unpadded = smaller(unpadded, bigger(widths[lane], 0));
      Cell above[block_width];
      std::ptrdiff_t offsets[block_width];
      for (int j = 0; j < columns; ++j) {
        above[j] = nothing;
        offsets[j] = (has_queries_ ? shared_.data[first + j] : first + j) * sizeof(Number);
      }

      Sums sums{};
      for (std::int64_t top = 0; top < height; top += rows_at_once) {
        Row<Number, States> rows[rows_at_once];
        const std::byte* weights[rows_at_once];
        SOFTSW_UNROLL
        for (int k = 0; k < rows_at_once; ++k) {
          rows[k] = {nothing, Number::zero(), Number::zero()};
          if (first > 0) rows[k] = {edge[top + k].left, edge[top + k].diagonal, Number::zero()};
          weights[k] = weights_of_row(smaller(top + k, height - 1));
        }
        const auto advance = [&](int j, auto is_inside) SOFTSW_LAMBDA {
          Cell node;
          assign(node, above[j]);
          SOFTSW_UNROLL
          for (int k = 0; k < rows_at_once; ++k) {
            steps.match = *reinterpret_cast<const Number*>(weights[k] + offsets[j]);
            node = rows[k].advance(steps, node, start, End, is_inside);
          }
          assign(above[j], node);
        };
        // Two steps at a time spare the moves between registers.
#pragma GCC unroll 2
        for (int j = 0; j < unpadded; ++j) advance(j, true);
        for (int j = unpadded; j < columns; ++j) advance(j, widths > j);
        SOFTSW_UNROLL
        for (int k = 0; k < rows_at_once; ++k) {
          if (first + columns < width) assign(edge[top + k], rows[k]);
          const Values sum = rows[k].sum.where(heights > int(top + k), Number::zero()).mantissa;
          for (int lane = 0; lane < vector_lanes; ++lane) sums[lane] += sum[lane];
        }
      }
      block_sums_[first / block_width] = sums;
    }
  }

  [[nodiscard]] SOFTSW_INLINE const std::byte* weights_of_row(std::int64_t i) const {
    return reinterpret_cast<const std::byte*>(
        &profile_[has_queries_ ? i * scoring_.letters : shared_.data[i] * longest_]);
  }

  /// It adds in the order of `end_sum_block`.
  [[nodiscard]] float conclude(int lane) const {
    const std::int64_t last = ((has_queries_ ? shared_.length : lengths_[lane]) - 1) / block_width;
    double total = block_sums_[last][lane];
    for (std::int64_t block = 0; block < last; ++block) total += block_sums_[block][lane];
    if (scoring_.rules.counts_empty) total += power_of_two<double>(start_exponent);
    if (!(total > 0 && total < Format<double>::infinity)) return Format<float>::nan;
    const Wide<double> weight = Wide<double>{total, -start_exponent}.normalised();
    return float(Temperature<float>(scoring_.temperature).score(weight));
  }

  LetterScoring scoring_;
  bool has_queries_;
  /// The vectors in a row of the table.
  int chunks_;
  /// Of weights, with a row for each letter of the lanes.
  std::unique_ptr<Values[]> table_;
  std::unique_ptr<Number[]> profile_;
  /// The right edge of the last sum block.
  std::unique_ptr<Row<Number, 3>[]> rows_;
  std::vector<Sums> block_sums_;
  Integers lengths_{};
  std::int64_t longest_ = 0;
  Codes shared_;
};

int WholePairs::lanes() { return vector_lanes; }

bool WholePairs::serves(const LetterScoring& scoring) {
  const Computation how{Goal::score, false, {nullptr, {}, scoring.temperature}};
  const auto fits = [&](float gap) {
    return !is_nan(weight_of(scoring, splat<Values>(gap)).mantissa[0]);
  };
  return scoring.rules.border == 0 && !scoring.rules.band.is_bounded() &&
         how.arithmetic() == Arithmetic::single_precision && fits(scoring.open) &&
         fits(scoring.extend);
}

WholePairs::WholePairs(const LetterScoring& scoring, bool has_queries_in_lanes,
                       std::int64_t longest_in_lanes, std::int64_t longest_shared)
    : sweep_(std::make_unique<Sweep>(scoring, has_queries_in_lanes, longest_in_lanes,
                                     longest_shared)) {}
WholePairs::WholePairs(WholePairs&& other) noexcept = default;
WholePairs& WholePairs::operator=(WholePairs&& other) noexcept = default;
WholePairs::~WholePairs() = default;

void WholePairs::put_in_lanes(const Codes* sequences, int count) {
  sweep_->put_in_lanes(sequences, count);
}

std::array<float, WholePairs::max_lanes> WholePairs::score(const Codes& shared) {
  return sweep_->score(shared);
}

}  // namespace softsw::detail
