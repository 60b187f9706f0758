#include "scorer.hpp"

#include "app/call/session.hpp"
#include "plan/choice.hpp"

namespace softsw::test {

std::vector<Scorer> all_scorers() {
  std::vector<Scorer> scorers;
  for (const std::string& backend : jobs::backend_names()) {
    const std::string prefix = backend + "_";
    for (const auto& [name, schedule] : detail::schedule_names) {
      scorers.push_back({prefix + name, backend, schedule});
    }
    if (backend == jobs::backend_names().back()) {
      scorers.push_back({prefix + "warps", backend, detail::warps_schedule});
    }
  }
  return scorers;
}

Scorer baseline_of(const Scorer& scorer) {
  const std::string backend =
      jobs::is_gpu(scorer.backend) ? scorer.backend : jobs::backend_names().back();
  const bool is_itself = backend == scorer.backend && scorer.schedule == Schedule::diagonal;
  return {"baseline", backend, is_itself ? Schedule::tiled : Schedule::diagonal};
}

}  // namespace softsw::test
