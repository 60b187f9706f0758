// Learns a substitution table and affine gap scores by gradient descent, through the posterior.
// The targets are the posteriors under known parameters, so the right answer is known too.

#include <softsw/softsw.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr int pairs = 8;
constexpr int length = 24;
constexpr int letters = 4;
constexpr int cells = pairs * length * length;

// The table's entries, and then the two gap scores.
constexpr int gap_open = letters * letters;
constexpr int gap_extend = gap_open + 1;
using Weights = std::array<float, gap_extend + 1>;

// Everything is on the host, so that the network around the layer can be plain loops.
using Space = softsw::DefaultHostExecutionSpace;
using Matrices = Kokkos::View<float***, Kokkos::LayoutRight, Space>;

/// Random DNA against a copy with changes, as the table entry that each cell looks up.
std::vector<int> make_data() {
  std::mt19937 random(0);
  std::vector<int> entries;
  for (int pair = 0; pair < pairs; ++pair) {
    std::array<int, length> query{};
    std::array<int, length> target{};
    for (int& letter : query) letter = int(random() % letters);
    for (int j = 0; j < length; ++j) {
      const int source = j < length / 2 ? j : (j + pair % 4) % length;
      target[j] = random() % 5 == 0 ? int(random() % letters) : query[source];
    }
    for (const int a : query) {
      for (const int b : target) entries.push_back(a * letters + b);
    }
  }
  return entries;
}

class Layer {
 public:
  const Matrices& posterior(const Weights& weights) {
    for (int cell = 0; cell < cells; ++cell) scores_.data()[cell] = weights[entries_[cell]];
    parameters_ = {{weights[gap_open], weights[gap_extend]}};
    plan_.run({scores_}, parameters_, {{}, posterior_});
    Space().fence();
    return posterior_;
  }

  /// From a loss's derivative by the last posterior to its derivative by the weights.
  Weights backward(const Matrices& d_posterior) {
    Weights gradient{};
    const Kokkos::View<float, Space> d_open(&gradient[gap_open]);
    const Kokkos::View<float, Space> d_extend(&gradient[gap_extend]);
    plan_.hessian_product({scores_}, parameters_, {d_posterior},
                          {{}, d_scores_, {d_open, d_extend}});
    Space().fence();
    for (int cell = 0; cell < cells; ++cell) gradient[entries_[cell]] += d_scores_.data()[cell];
    return gradient;
  }

 private:
  std::vector<int> entries_ = make_data();
  Matrices scores_{"scores", pairs, length, length};
  Matrices posterior_{"posterior", pairs, length, length};
  Matrices d_scores_{"d_scores", pairs, length, length};
  softsw::Plan<float, Space>::Parameters parameters_;
  softsw::Plan<float, Space> plan_{
      Space(),
      softsw::shape_of(scores_),
      {softsw::preset("dedal")},
      softsw::Operations::gradients | softsw::Operations::hessian_product};
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Weights truth{};
  for (int entry = 0; entry < gap_open; ++entry) truth[entry] = entry % (letters + 1) == 0 ? 1 : -1;
  truth[gap_open] = -3;
  truth[gap_extend] = -0.5;

  Layer layer;
  const Matrices target("target", pairs, length, length);
  const Matrices error("error", pairs, length, length);
  Kokkos::deep_copy(target, layer.posterior(truth));

  Weights weights{};
  Weights velocity{};
  weights[gap_open] = weights[gap_extend] = -2;
  for (int step = 0; step <= 1500; ++step) {
    const Matrices& posterior = layer.posterior(weights);
    double loss = 0;
    for (int cell = 0; cell < cells; ++cell) {
      error.data()[cell] = posterior.data()[cell] - target.data()[cell];
      loss += error.data()[cell] * error.data()[cell] / 2;
    }
    if (step % 300 == 0) {
      std::printf("step %3d  loss %.1e  match %5.2f  mismatch %5.2f  open %5.2f  extend %5.2f\n",
                  step, loss, weights[0], weights[1], weights[gap_open], weights[gap_extend]);
    }
    const Weights gradient = layer.backward(error);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      velocity[k] = 0.9F * velocity[k] - 0.01F * gradient[k];
      weights[k] += velocity[k];
    }
  }

  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (!(std::abs(weights[k] - truth[k]) < 0.01F)) return 1;
  }
  std::puts("every weight is within 0.01 of the truth");
}
