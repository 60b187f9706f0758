#include "plain_loop.hpp"

#include "definition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace softsw::test {
namespace {

constexpr double nothing = -std::numeric_limits<double>::infinity();

template <class Values = std::initializer_list<double>>
double softmax(const Values& values, double temperature) {
  double top = nothing;
  for (const double value : values) top = std::max(top, value);
  if (top == nothing || temperature == 0) return top;
  long double sum = 0;
  for (const double value : values) sum += std::exp((value - top) / temperature);
  return top + temperature * std::log(double(sum));
}

/// The smooth score of the alignments that reach a node, by their last step.
struct Reached {
  double match = nothing;
  double down = nothing;
  double across = nothing;
};

template <class Real>
class Table {
 public:
  Table(const jobs::Inputs<Real>& inputs, const Model& model, std::int64_t pair)
      : inputs_(inputs), model_(model), pair_(pair), lengths_(inputs.batch.lengths[pair]) {}

  double score() {
    const auto [n, m] = lengths_;
    std::vector<Reached> above(m + 1);
    std::vector<Reached> row(m + 1);
    for (std::int64_t i = 0; i <= n; ++i, above = row) {
      for (std::int64_t j = 0; j <= m; ++j) row[j] = reach(i, j, above, row);
    }
    if (model_.min_matches == 0) ends_.push_back(0);
    return model_.mode == Mode::local ? softmax(ends_, inputs_.temperature) : total(row[m]);
  }

 private:
  Reached reach(std::int64_t i, std::int64_t j, const std::vector<Reached>& above,
                const std::vector<Reached>& row) {
    const bool is_local = model_.mode == Mode::local;
    Reached here;
    if ((is_local && (i == 0 || j == 0)) || !is_in_band(model_, lengths_, i, j)) return here;
    if (i == 0 && j == 0) here.match = 0;
    if (i > 0) here.down = gap_step(i, j, true, above[j]);
    if (j > 0) here.across = gap_step(i, j, false, row[j - 1]);
    if (i == 0 || j == 0) return here;

    const double s = inputs_.batch.at(pair_, i - 1, j - 1);
    const double extended = s + total(above[j - 1]);
    here.match = is_local ? softmax({s, extended}, inputs_.temperature) : extended;
    const double by_match = model_.min_matches == 2 ? extended : here.match;
    ends_.push_back(model_.end == End::any ? total(here) : by_match);
    return here;
  }

  [[nodiscard]] double total(const Reached& node) const {
    return softmax({node.match, node.down, node.across}, inputs_.temperature);
  }

  [[nodiscard]] double gap_step(std::int64_t i, std::int64_t j, bool is_down,
                                const Reached& from) const {
    if (is_free(model_, lengths_, is_down ? 'I' : 'D', i, j)) return total(from);
    const auto read = [&](const io::HostArray<Real>& gap) -> double {
      return gap.at(pair_, std::max<std::int64_t>(i - 1, 0), std::max<std::int64_t>(j - 1, 0));
    };
    const double open = read(inputs_.gap.open);
    const double extend = inputs_.gap.extend ? read(*inputs_.gap.extend) : open;
    double turn = model_.turn_cost == TurnCost::open ? open : extend;
    if (model_.turns == Turns::none || (model_.turns == Turns::one && !is_down)) turn = nothing;
    if (is_down ? is_free(model_, lengths_, 'D', i - 1, j)
                : is_free(model_, lengths_, 'I', i, j - 1))
      turn = open;
    return softmax({from.match + open, from.down + (is_down ? extend : turn),
                    from.across + (is_down ? turn : extend)},
                   inputs_.temperature);
  }

  const jobs::Inputs<Real>& inputs_;
  Model model_;
  std::int64_t pair_;
  PairLengths lengths_;
  std::vector<double> ends_;
};

}  // namespace

template <class Real>
std::vector<double> plain_loop(const jobs::Inputs<Real>& inputs, const Model& model) {
  std::vector<double> scores(inputs.batch.shape.pairs);
  for (std::size_t pair = 0; pair < scores.size(); ++pair) {
    scores[pair] = Table<Real>(inputs, model, pair).score();
  }
  return scores;
}

template std::vector<double> plain_loop(const jobs::Inputs<float>&, const Model&);
template std::vector<double> plain_loop(const jobs::Inputs<double>&, const Model&);

}  // namespace softsw::test
