#pragma once

// One pair, on one thread, inside a kernel of your own. It is also the plainest use of the
// recurrence: read this, then detail/recurrence.hpp and detail/adjoint.hpp.

#include <softsw/detail/adjoint.hpp>
#include <softsw/detail/weight.hpp>

namespace softsw {

/// It allocates nothing, and a KOKKOS_LAMBDA may capture it. A functor gives each `score(i, j)`.
/// Gaps are affine, and the model is the default one but for `is_global`. A temperature that is not
/// positive gives NaN.
template <class Real>
struct PairAligner {
  Real gap_open = 0;
  Real gap_extend = gap_open;
  Real temperature = 1;
  bool is_global = false;

  /// The caller lends an array of these. It need not be cleared.
  using Scratch = detail::Weight<Real>;

  SOFTSW_FUNCTION static constexpr std::int64_t scratch_for_score(std::int64_t columns) {
    return 3 * (columns + 1);
  }
  SOFTSW_FUNCTION static constexpr std::int64_t scratch_for_posterior(std::int64_t rows,
                                                                      std::int64_t columns) {
    return scratch_for_score(columns) + rows * columns;
  }

  template <class Score>
  SOFTSW_FUNCTION Real score(int rows, int columns, const Score& score, Scratch* scratch) const {
    return score_of(forward(rows, columns, score, scratch, nullptr));
  }

  /// Calls `visit(i, j, probability)` for each cell, from the last to the first. Returns the score.
  template <class Score, class Visit>
  SOFTSW_FUNCTION Real posterior(int rows, int columns, const Score& score, Scratch* scratch,
                                 Visit&& visit) const {
    Weight* diagonals = scratch + scratch_for_score(columns);
    const Weight total = forward(rows, columns, score, scratch, diagonals);
    backward(rows, columns, score, scratch, diagonals, total, visit);
    return score_of(total);
  }

 private:
  using Weight = Scratch;
  /// A weight for each last step: a match, a step down, and a step across.
  using Node = detail::Node<Weight, 3>;
  using Row = detail::Row<Weight, 3>;
  using Steps = detail::Steps<Weight, 3>;

  /// Returns the weight of all alignments. Row -1 and column -1 are the border, along which a
  /// global one may begin. `diagonals` gets what each cell's match extends.
  template <class Score>
  SOFTSW_FUNCTION Weight forward(int rows, int columns, const Score& score, Weight* scratch,
                                 Weight* diagonals) const {
    Node* above = reinterpret_cast<Node*>(scratch) + 1;
    for (int j = -1; j < columns; ++j) above[j] = Node::all(Weight::zero());
    const double scale = bits_per_score();
    Steps steps = gap_steps();
    Weight total = Weight::zero();
    for (int i = -1; i < rows; ++i) {
      Row row{Node::all(Weight::zero()), Weight::zero(), Weight::zero()};
      row.diagonal = is_global && i < 0 ? Weight::one() : Weight::zero();
      steps.match = i < 0 ? Weight::one() : Weight::zero();
      above[-1] = row.advance(steps, above[-1], Weight::zero(), ending(), true);
      for (int j = 0; j < columns; ++j) {
        steps.match = i < 0 ? Weight::zero() : Weight::of(score(i, j) * scale);
        if (diagonals != nullptr && i >= 0) *diagonals++ = row.diagonal;
        above[j] = row.advance(steps, above[j], start(), ending(), true);
      }
      total = (is_global ? row.sum : total + row.sum).normalised();
    }
    return total;
  }

  /// Goes the other way, with the weight of all that can follow each node, over the total.
  template <class Score, class Visit>
  SOFTSW_FUNCTION void backward(int rows, int columns, const Score& score, Weight* scratch,
                                const Weight* diagonals, const Weight& total, Visit& visit) const {
    const Node none = Node::all(Weight::zero());
    Node* below = reinterpret_cast<Node*>(scratch) + 1;
    for (int j = 0; j < columns; ++j) below[j] = none;
    // A global alignment ends in the last node, and a local one in any.
    if (is_global) below[columns - 1] = Node::all(total.inverse());
    const Weight end = is_global ? Weight::zero() : total.inverse();
    const double scale = bits_per_score();
    Steps steps = gap_steps();
    diagonals += std::int64_t{rows} * columns;
    for (int i = rows - 1; i >= 0; --i) {
      detail::AdjointRow<Weight, 3> row{none, Weight::zero()};
      for (int j = columns - 1; j >= 0; --j) {
        steps.match = Weight::of(score(i, j) * scale);
        const Row before{none, *--diagonals, Weight::zero()};
        const auto back =
            row.step_back(before, steps, none, start(), ending(), end, true, below[j]);
        below[j] = back.column;
        visit(i, j, back.uses.match.at(0));
      }
    }
  }

  [[nodiscard]] SOFTSW_FUNCTION Steps gap_steps() const {
    const Weight open = Weight::of(gap_open * bits_per_score());
    const Weight extend = Weight::of(gap_extend * bits_per_score());
    return {Weight::zero(), {{open, extend, open}}, {{open, open, extend}}};
  }
  [[nodiscard]] SOFTSW_FUNCTION Weight start() const {
    return is_global ? Weight::zero() : Weight::one();
  }
  [[nodiscard]] SOFTSW_FUNCTION detail::Ending ending() const {
    return is_global ? detail::Ending::corner : detail::Ending::any;
  }
  [[nodiscard]] SOFTSW_FUNCTION double bits_per_score() const {
    return temperature > 0 ? 1.4426950408889634 / temperature : double(NAN);
  }
  [[nodiscard]] SOFTSW_FUNCTION Real score_of(const Weight& total) const {
    return Real(total.bits() / bits_per_score());
  }
};

}  // namespace softsw
