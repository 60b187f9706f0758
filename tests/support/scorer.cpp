#include "scorer.hpp"

#include "cli/commands.hpp"
#include "plan/backends.hpp"
#include "plan/engine.hpp"

#include <softsw/softsw.hpp>

#include <stdexcept>

namespace softsw::test {
namespace {

template <class Space, class Real>
std::vector<Real> score_on(const Scorer& scorer, const io::HostBatch<Real>& batch, double gap,
                           double temperature) {
  const Space instance;
  const auto scores = batch.scores_on(instance);
  if (scorer.team_size == 0) {
    return io::to_vector(
        score(instance, scores, batch.lengths, {gap, temperature}, {scorer.schedule}));
  }
  if (instance.concurrency() < scorer.team_size) throw std::runtime_error("too few threads");
  auto strategy = detail::choose_strategy(Schedule::tiled, /*on_host=*/false);
  strategy.largest.rows = scorer.team_size;
  const Kokkos::View<Real*, typename Space::memory_space> results("results", batch.shape.pairs);
  detail::Engine<Real, Space> engine(instance, batch.shape, strategy);
  engine.run({scores, batch.lengths}, {gap, temperature}, {results});
  return io::to_vector(results);
}

}  // namespace

template <class Real>
std::vector<Real> Scorer::operator()(const io::HostBatch<Real>& batch, double gap,
                                     double temperature) const {
#define SOFTSW_TRY_BACKEND(Space, its_name) \
  if (backend == (its_name)) return score_on<Space>(*this, batch, gap, temperature);
  SOFTSW_FOR_EACH_BACKEND(SOFTSW_TRY_BACKEND)
  throw std::logic_error("no back end is named " + backend);
}

template std::vector<float> Scorer::operator()(const io::HostBatch<float>&, double, double) const;
template std::vector<double> Scorer::operator()(const io::HostBatch<double>&, double, double) const;

std::vector<Scorer> all_scorers() {
  std::vector<Scorer> scorers;
  for (const std::string& backend : cli::backend_names()) {
    const std::string prefix = backend + "_";
    for (const auto& [name, schedule] : cli::schedule_names) {
      scorers.push_back({prefix + name, backend, schedule});
    }
    if (backend == "openmp") scorers.push_back({prefix + "teams_of_4", backend, {}, 4});
  }
  return scorers;
}

}  // namespace softsw::test
