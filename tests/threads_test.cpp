#include "support/batches.hpp"
#include "support/views.hpp"

#include <softsw/softsw.hpp>

#include <gmock/gmock.h>

#include <future>

namespace softsw::test {
namespace {

#ifdef KOKKOS_ENABLE_SERIAL
TEST(Threads, SerialPlansRunAtOnceOnSharedInput) {
  const auto batch = noise<float>({{140, 150}, {60, 200}});
  const auto scores = view_of<Kokkos::HostSpace>(batch);
  std::vector<std::future<void>> workers;
  for (const Schedule schedule :
       {Schedule::automatic, Schedule::diagonal, Schedule::graph, Schedule::tiled}) {
    const int gap = -int(workers.size());
    const auto expected = Scorer{"", "serial"}(batch, gap, 1);
    workers.push_back(std::async(std::launch::async, [&, schedule, gap, expected] {
      Plan<float, Kokkos::Serial> plan(Kokkos::Serial(), batch.shape, exactly({}, schedule));
      std::vector<float> results(2);
      const Kokkos::View<float*, Kokkos::HostSpace> output(results.data(), results.size());
      for (int call = 0; call < 10; ++call) {
        plan.run({scores, batch.lengths}, {gap, 1}, {output});
        EXPECT_EQ(results, expected);
      }
    }));
  }
  for (auto& worker : workers) worker.get();
}
#endif

#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 30700
TEST(Threads, OldOpenMpIsRefusedOnAnotherThreadWhereKokkosWouldAbort) {
  Plan<float, Kokkos::OpenMP> plan(Kokkos::OpenMP(), {1, 1, 1});
  EXPECT_THAT([&] { std::async(std::launch::async, [&] { plan.run({}, {}, {}); }).get(); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("Kokkos::Serial")));
}
#endif

}  // namespace
}  // namespace softsw::test
