// With all scores 0 and T = 1 every alignment weighs 1, so exp(score) counts them.
// NOLINTBEGIN(bugprone-exception-escape)

#include <softsw/softsw.hpp>

#include <cmath>
#include <iostream>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const softsw::DefaultHostExecutionSpace host;
  const Kokkos::View<float***, Kokkos::HostSpace> scores("scores", 1, 3, 3);  // pairs x n x m
  const auto v = softsw::score(host, scores, {}, {/*gap*/ 0, /*temperature*/ 1});
  const auto p = softsw::posterior(host, scores);
  std::cout << std::exp(v(0)) << " alignments\n" << p(0, 1, 1) << " match the centre\n";
}
// NOLINTEND(bugprone-exception-escape)
