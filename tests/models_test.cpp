// Every model against the list of its alignments.

#include "support/batches.hpp"
#include "support/definition.hpp"

#include <map>

namespace softsw::test {
namespace {

const std::vector<PairLengths> tiny{{3, 4}, {4, 2}, {1, 1}, {0, 3}, {2, 0}, {0, 0}};
constexpr Shape per_cell{6, 4, 4};

TEST(PlainLoop, GivesTheEnumeratedScores) {
  const auto inputs = noisy_inputs<double>(tiny, per_cell, per_cell);
  for (const Model& model : all_models()) {
    EXPECT_TRUE(are_close(plain_loop(inputs, model), enumerated(inputs, model).score, 1e-13, 0))
        << describe(model);
  }
}

class Models : public EachScorer {
 protected:
  /// The score, the gradient and the Hessian's product.
  template <class Real>
  void expect_enumerated(const jobs::Inputs<Real>& inputs, const jobs::Inputs<double>& in_double,
                         const Model& model) {
    SCOPED_TRACE(describe(model));
    const double tolerance = sizeof(Real) == 4 ? 1e-6 : 1e-12;
    const auto expected = enumerated(in_double, model);
    EXPECT_TRUE(are_close(GetParam().scores(inputs, model), expected.score, tolerance, tolerance));
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model), expected, tolerance));
    const auto direction = noisy_direction(inputs);
    const auto direction_in_double = noisy_direction(in_double);
    EXPECT_TRUE(are_close(GetParam().derivatives(inputs, model, &direction),
                          enumerated(in_double, model, &direction_in_double), tolerance));
  }
};

SOFTSW_FOR_EACH_SCORER(Models);

TEST_P(Models, HaveThePublishedCounts) {
  const jobs::Inputs<double> zeros{constant_batch<double>({{3, 3}}, 0)};
  const auto count = [&](const Model& model) {
    return std::exp(GetParam().scores(zeros, model)[0]);
  };
  const std::map<std::string, int> counts{
      {"default", 72},    {"smurf", 11},   {"smurf-affine", 10},    {"dedal", 19},
      {"saigo-vert", 20}, {"orihime", 73}, {"needleman-wunsch", 63}};
  for (const std::string& name : preset_names()) {
    EXPECT_NEAR(count(preset(name)), counts.at(name), 1e-12) << name;
  }
  Model orihime_affine = preset("orihime");
  orihime_affine.turns = Turns::none;
  EXPECT_NEAR(count(orihime_affine), 43, 1e-12);
}

TEST_P(Models, MatchTheEnumerationWithLinearGaps) {
  const auto inputs = noisy_inputs<double>(tiny, scalar, {});
  const auto floats = noisy_inputs<float>(tiny, scalar, {});
  for (const Model& model : all_models()) {
    expect_enumerated(inputs, inputs, model);
    expect_enumerated(floats, inputs, model);
  }
}

TEST_P(Models, MatchTheEnumerationWithAffineGapsForEachCell) {
  const auto inputs = noisy_inputs<double>(tiny, per_cell, per_cell);
  const auto floats = noisy_inputs<float>(tiny, per_cell, per_cell);
  for (const Model& model : all_models()) {
    expect_enumerated(inputs, inputs, model);
    expect_enumerated(floats, inputs, model);
  }
}

TEST_P(Models, MatchTheEnumerationWithFreeEndsAndBands) {
  const auto linear = noisy_inputs<double>(tiny, scalar, {});
  const auto affine = noisy_inputs<double>(tiny, per_cell, Shape{1, 1, 4});
  for (const Model& model : restricted_models()) {
    expect_enumerated(noisy_inputs<float>(tiny, scalar, {}), linear, model);
    expect_enumerated(affine, affine, model);
  }
}

TEST_P(Models, TakeGapsOfEveryShapeAndWeights) {
  const auto shape = [](int axes) {
    return Shape{(axes & 1) != 0 ? 6 : 1, (axes & 2) != 0 ? 4 : 1, (axes & 4) != 0 ? 4 : 1};
  };
  for (int axes = 0; axes < 8; ++axes) {
    for (const auto& extend : {std::optional<Shape>(), std::optional(shape(7 - axes))}) {
      SCOPED_TRACE(axes);
      auto inputs = noisy_inputs<double>(tiny, shape(axes), extend);
      inputs.weights = {2, -1, 0.5, 3, 1.5, 1};
      for (const Mode mode : {Mode::local, Mode::global, Mode::fit}) {
        expect_enumerated(inputs, inputs, {mode});
      }
    }
  }
}

TEST_P(Models, LeaveOutMaskedMatchesAndGaps) {
  auto inputs = noisy_inputs<double>({{4, 4}, {3, 4}, {2, 2}}, {3, 4, 4}, Shape{3, 1, 1});
  for (int nth = 0; nth < 3 * 16; ++nth) {
    // The last pair has nothing left.
    if (nth % 3 == 1 || nth >= 32) inputs.batch.values[nth] = -infinity;
    if (nth % 5 == 2 || nth >= 32) inputs.gap.open.values[nth] = -infinity;
  }
  inputs.gap.extend->values[1] = -infinity;
  for (const Model& model : all_models()) expect_enumerated(inputs, inputs, model);
}

TEST_P(Models, TakeMatricesWithNoCells) {
  for (const PairLengths lengths : std::vector<PairLengths>{{0, 0}, {0, 5}, {5, 0}}) {
    const auto inputs = noisy_inputs<double>({lengths}, scalar, scalar);
    for (const Model& model : {Model{}, preset("orihime"), Model{Mode::global}, Model{Mode::fit}}) {
      expect_enumerated(inputs, inputs, model);
    }
  }
}

TEST_P(Models, MatchThePlainLoopAcrossTiles) {
  const std::vector<PairLengths> lengths{{130, 9}, {7, 260}, {33, 34}};
  const auto models = all_models();
  // A step that is prime to every option's period meets all of their values.
  for (std::size_t nth = 0; nth < models.size(); nth += 3) {
    const auto extend = nth % 2 == 0 ? std::optional(Shape{3, 130, 1}) : std::nullopt;
    for (const double temperature : {1.0, 0.0}) {
      const auto inputs = noisy_inputs<float>(lengths, scalar, extend, temperature);
      EXPECT_TRUE(are_close(GetParam().scores(inputs, models[nth]), plain_loop(inputs, models[nth]),
                            1e-5, 2e-6))
          << describe(models[nth]) << ", T " << temperature;
    }
  }
}

}  // namespace
}  // namespace softsw::test
