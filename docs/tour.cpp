// The examples of library.md, with the arrays that they need.

#include <softsw/softsw.hpp>

#include <iostream>
#include <vector>

namespace {

using Space = softsw::DefaultHostExecutionSpace;
template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;
using Plan = softsw::Plan<float, Space>;
using softsw::Operations;

constexpr int pairs = 2;
constexpr int n = 3;
constexpr int m = 4;

void call_once(const Space& instance, const View<float***>& scores,
               const softsw::Lengths& lengths) {
  auto v = softsw::score(instance, scores, lengths, {-1, 0.5});
  auto p = softsw::posterior(instance, scores, lengths, {{-3, -1}}, {softsw::preset("dedal")});
  auto best = softsw::decode(instance, scores, lengths, {-1});
  auto ten = softsw::decode(instance, scores, lengths, {-1}, {}, {softsw::Decoder::sample, 7}, 10);
  auto copies = softsw::hits(instance, scores, lengths, {-1}, {}, {/*most*/ 5});

  std::cout << v(0) << ' ' << p(0, 0, 0) << ' ' << best[0].cigar << ' ' << ten[9].cigar << '\n';
  std::cout << copies[0].confidence << '\n';
}

void use_a_plan(const Space& instance, const View<float***>& scores,
                const softsw::Lengths& lengths) {
  const View<float*> v("v", pairs);
  const View<float***> p("p", pairs, n, m);
  const View<float***> vjp("vjp", pairs, n, m);
  const View<float> d_open("d_open");
  const View<float> d_extend("d_extend");
  const auto& cotangent = p;

  Plan plan(instance, {pairs, n, m}, {}, Operations::gradients | Operations::hessian_product);
  const Plan::Parameters parameters{{-3, -1}, 0.5};
  plan.run({scores, lengths}, parameters, {v, p, {d_open, d_extend}});
  plan.hessian_product({scores, lengths}, parameters, {cotangent}, {{}, vjp});
  instance.fence();

  std::cout << d_open() << ' ' << vjp(0, 0, 0) << '\n';
}

void align_sequences(const Space& instance) {
  const auto blosum = softsw::SubstitutionTable::built_in("BLOSUM62");
  std::vector<std::uint8_t> codes;
  std::vector<std::int64_t> offsets{0};
  for (const char* sequence : {"WWWWCCCC", "WWWWAACCCC"}) {
    blosum.encode(sequence, codes);
    offsets.push_back(std::int64_t(codes.size()));
  }
  const softsw::Packed<Kokkos::HostSpace> packed{View<std::uint8_t*>(codes.data(), codes.size()),
                                                 offsets};
  const View<const double**> table(blosum.scores().data(), 25, 25);
  const std::vector<softsw::PairIndex> list{{0, 1}};
  const softsw::Sequences<double, Kokkos::HostSpace> sequences{packed, packed, table, list};
  auto best = softsw::decode(instance, sequences, {{-11, -1}});

  std::cout << best[0].cigar << '\n';
}

void align_embeddings(const Space& instance, const softsw::Lengths& lengths) {
  const View<float***> a("a", pairs, n, 8);
  const View<float***> d_a("d_a", pairs, n, 8);
  const View<float**> b("b", m, 8);
  const View<float**> d_b("d_b", m, 8);

  const softsw::Embeddings<float, Kokkos::HostSpace> embeddings{a, b, lengths};
  Plan plan(instance, embeddings.capacity(), {}, Operations::gradients);
  Plan::Outputs outputs;
  outputs.d_queries = d_a;
  outputs.d_targets = d_b;
  plan.run(embeddings, {-1}, outputs);
}

void align_in_a_kernel(const View<float*>& v, const View<float***>& p) {
  using Aligner = softsw::PairAligner<float>;
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(0, pairs), KOKKOS_LAMBDA(int pair) {
        const Aligner aligner{/*open*/ -3, /*extend*/ -1};
        const auto score = [=](int i, int j) { return i + pair == j ? 2.0F : -1.0F; };
        Aligner::Scratch scratch[Aligner::scratch_for_posterior(n, m)];
        v(pair) = aligner.posterior(n, m, score, scratch,
                                    [=](int i, int j, float own) { p(pair, i, j) = own; });
      });

  std::cout << v(1) << ' ' << p(1, 0, 1) << '\n';
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const View<float***> scores("scores", pairs, n, m);
  const std::vector<softsw::PairLengths> lengths{{3, 4}, {2, 2}};
  call_once(Space(), scores, lengths);
  use_a_plan(Space(), scores, lengths);
  align_embeddings(Space(), lengths);
  align_in_a_kernel(View<float*>("v", pairs), View<float***>("p", pairs, n, m));
  align_sequences(Space());
}
