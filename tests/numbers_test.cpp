#include "numbers/temperature.hpp"
#include "support/batches.hpp"

namespace softsw::test {
namespace {

using detail::held_as;
using detail::Narrow;
using detail::Temperature;
using detail::Wide;

/// In units of epsilon.
template <class Real>
long double worst_exp2_error() {
  long double worst = 0;
  for (int step = -5000; step <= 5000; ++step) {
    const Real x = Real(step) / 10000;
    const long double exact = 2 * std::exp2(static_cast<long double>(x));
    Real power[] = {x};
    detail::exp2_of_fraction<Real, 2>(power);
    worst = std::max(worst, std::abs(power[0] / exact - 1));
  }
  return worst / std::numeric_limits<Real>::epsilon();
}

TEST(Numbers, Exp2IsWithinOneEpsilon) {
  EXPECT_LT(worst_exp2_error<float>(), 1);
  EXPECT_LT(worst_exp2_error<double>(), 1);
}

TEST(Numbers, PathsWithEqualScoresWeighTheSameAtLowTemperatures) {
  for (const float cold : {1e-4F, 1e-7F}) {
    const Temperature<float> temperature(cold);
    const auto weight = [&](float score) { return temperature.weight<Wide<float>>(score); };
    const auto one_way = weight(5) * weight(-4);
    const auto other_way = weight(1);
    const auto shift = int(one_way.exponent - other_way.exponent);
    EXPECT_NEAR(std::ldexp(one_way.mantissa / other_way.mantissa, shift), 1, 1e-6) << cold;
  }
}

TEST(Numbers, NormalisingKeepsZeroAndNan) {
  const auto zero = (Narrow<float>::zero() * Narrow<float>::zero()).normalised();
  EXPECT_EQ(zero.mantissa, 0);
  EXPECT_EQ(zero.exponent, Narrow<float>::zero().exponent);
  EXPECT_TRUE(std::isnan(Narrow<float>{float(not_a_number), 3}.normalised().mantissa));
}

TEST(Numbers, ATinyAddendTipsAHalfwayProductInScaledNumbersAsInBlockFloats) {
  // The square is 1 + 2^-11 + 2^-24, which by itself rounds down.
  const float root = 1 + 0x1p-12F;
  const float plain = std::fma(root * 0x1p50F, root * 0x1p50F, 0x1p-90F);
  const Narrow<float> factor{root, 50};
  const auto scaled = multiply_add(factor, factor, Narrow<float>{1, -90});
  EXPECT_GT(plain, root * root * 0x1p100F);
  EXPECT_EQ(std::ldexp(scaled.mantissa, scaled.exponent), plain);
}

TEST(Numbers, ASharedScaleDropsTheStartingOneOnlyWhenNoZeroEnters) {
  const Narrow<float> huge{1.5F, 300};
  const auto one = Narrow<float>::one();
  detail::SharedScale<detail::BlockFloat<float, 1>> scale;
  scale.admit(huge, one, true);
  EXPECT_EQ(scale.start().mantissa, 0);
  EXPECT_EQ(scale.restore(scale.remove(huge)).exponent, 300);

  scale.admit(Narrow<float>::zero(), one, true);
  EXPECT_GT(scale.start().mantissa, std::ldexp(1.0F, detail::BlockLimits<float>::floor));
  EXPECT_FALSE(detail::is_held(scale.remove(huge)));
}

TEST(Numbers, AnExponentThatDoesNotFitGivesNanRatherThanWrapping) {
  for (const std::int64_t exponent : {std::int64_t{1} << 32, -(std::int64_t{1} << 32)}) {
    EXPECT_TRUE(std::isnan(held_as<Narrow<float>>(Wide<float>{1, exponent}).mantissa));
  }
  EXPECT_EQ(held_as<Narrow<float>>(Wide<float>::zero()).mantissa, 0);
}

}  // namespace
}  // namespace softsw::test
