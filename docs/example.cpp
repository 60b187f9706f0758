#include <softsw/softsw.hpp>

#include <cmath>
#include <iostream>
#include <vector>

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace instance;

  // Two matrices of zeros. Only 2 x 2 cells of the second one count.
  const Kokkos::View<float***, Kokkos::LayoutRight> scores("scores", 2, 3, 3);
  const std::vector<softsw::PairLengths> lengths{{3, 3}, {2, 2}};

  // One call. With gap 0 and T = 1, every alignment weighs 1, so exp(score) counts them.
  const auto once = on_host(softsw::score(instance, scores, lengths, {0, 1}));
  for (int pair = 0; pair < 2; ++pair) std::cout << std::exp(once(pair)) << " alignments\n";

  // In a loop, a plan allocates nothing.
  softsw::Plan<float> plan(instance, softsw::shape_of(scores));
  const Kokkos::View<float*> result("result", 2);
  for (const double temperature : {1.0, 0.1, 0.01}) {
    plan.run({scores, lengths}, {-1, temperature}, {result});
    instance.fence();
    std::cout << "T = " << temperature << ": " << on_host(result)(0) << '\n';
  }
}
