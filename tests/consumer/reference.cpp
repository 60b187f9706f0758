// Scores the reference workload with nothing but the public interface.

#include "published.hpp"

#include <softsw/softsw.hpp>

#include <cmath>
#include <iostream>
#include <random>
#include <vector>

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  // The draws of NumPy's legacy generator, after those for one more pair.
  std::mt19937 engine(0);
  engine.discard(2 * 100 * 150);
  const Kokkos::View<float***, Kokkos::LayoutRight, Kokkos::HostSpace> scores("scores", 64, 100,
                                                                              150);
  for (std::size_t cell = 0; cell < scores.size(); ++cell) {
    const double high = double(engine() >> 5) * 0x1p-27;
    scores.data()[cell] = float(high + double(engine() >> 6) * 0x1p-53);
  }
  const auto one_of = [&](std::int64_t first, std::int64_t second, std::int64_t third) {
    auto draw = engine() & 3;
    while (draw == 3) draw = engine() & 3;
    return std::vector{first, second, third}[draw];
  };
  std::vector<softsw::PairLengths> lengths(64);
  for (auto& pair : lengths) pair = {one_of(80, 90, 100), one_of(95, 105, 120)};

  const auto result = softsw::score(softsw::DefaultHostExecutionSpace(), scores, lengths, {-1, 1});
  for (int pair = 0; pair < 64; ++pair) {
    if (!(std::abs(result(pair) - softsw::test::published_batch[pair]) < 2e-4)) return 1;
  }
  std::cout << "softsw " << softsw::version() << " gives the 64 published scores\n";
}
