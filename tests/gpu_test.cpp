// Streams, threads and devices. These hold on a card, and the PTX interpreter makes them strict.

#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/views.hpp"
#include "sweep/strip/launch.hpp"

#include <softsw/softsw.hpp>

#include <KokkosKernels_config.h>
#include <gmock/gmock.h>

#include <chrono>
#include <future>

#ifdef KOKKOS_ENABLE_CUDA

namespace softsw::test {
namespace {

class Gpu : public testing::Test {
 protected:
  using Floats = Kokkos::View<float*>;

  static cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
  }

  /// Calls `work` with another GPU as the current one.
  template <class Work>
  static auto on_another_gpu(Work work) {
    const auto there = [&] {
      cudaSetDevice(Kokkos::Cuda().cuda_device() == 0 ? 1 : 0);
      return work();
    };
    return std::async(std::launch::async, there).get();
  }

  /// Whether `calls` waits for the stream, which is held up meanwhile.
  bool waits(const std::function<void()>& calls) const {
    struct Gate {
      std::promise<void> opened;
      bool was_waited_for = false;
    } gate;
    const auto hold = [](void* data) {
      auto& closed = *static_cast<Gate*>(data);
      closed.was_waited_for = closed.opened.get_future().wait_for(std::chrono::seconds(20)) ==
                              std::future_status::timeout;
    };
    cudaLaunchHostFunc(instance_.cuda_stream(), hold, &gate);
    calls();
    gate.opened.set_value();
    instance_.fence();
    return gate.was_waited_for;
  }

  static bool has_two_gpus() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 1;
  }

  static void expect_error(const char* cause, const std::function<void()>& call) {
    EXPECT_THAT(call, testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }

  const io::HostBatch<float> batch_ = noise<float>({{9, 14}, {5, 3}});
  const std::vector<float> expected_ = all_scorers().front()(batch_, -1, 1);
  const Kokkos::View<float***, Kokkos::LayoutRight> scores_ = view_of(batch_);
  const Floats results_{"results", 2};
  const Kokkos::Cuda instance_{new_stream()};
};

TEST_F(Gpu, CallsWaitForNothingAndEachKeepsItsOwnLengths) {
  // More pairs than one launch has room for.
  const auto many = noise<float>(std::vector<PairLengths>(300, {2, 3}));
  auto shorter = many;
  shorter.lengths[0] = shorter.lengths[299] = {1, 2};
  const auto scores = view_of(many);
  const auto posteriors = view_of(many);
  const Floats first("first", 300);
  const Floats second("second", 300);
  for (const auto& [name, schedule] : detail::schedule_names) {
    Plan<float> plan(instance_, many.shape, {{}, schedule}, Operations::gradients);
    plan.run({scores}, {-1}, {first, posteriors});  // Kokkos and CUDA set up at a first launch.
    Kokkos::fence();

    EXPECT_FALSE(waits([&] {
      plan.run({scores, shorter.lengths}, {-1}, {first});
      plan.run({scores, many.lengths}, {-1}, {second});
      plan.run({scores, shorter.lengths}, {-1}, {{}, posteriors});
    })) << name;
    EXPECT_EQ(to_vector(first), all_scorers().front()(shorter, -1, 1)) << name;
    EXPECT_EQ(to_vector(second), all_scorers().front()(many, -1, 1)) << name;
  }
}

TEST_F(Gpu, NoOtherCallOfAPlanWaitsOnAnySource) {
  const Floats gaps("gaps", 2);
  const Kokkos::View<Path**> paths("paths", 2, 1);
  const Kokkos::View<std::uint8_t*> codes("codes", 9);
  const std::vector<std::int64_t> offsets{0, 4, 9};
  const Kokkos::View<float**> table("table", 4, 4);
  const Kokkos::View<float***, Kokkos::LayoutRight> vectors("vectors", 2, 5, 8);
  const Plan<float>::Source sources[] = {
    {scores_, batch_.lengths},
    Sequences<float>{{codes, offsets}, {codes, offsets}, table},
#if KOKKOS_VERSION >= 30600 || !defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
    Embeddings<float>{vectors, vectors},
#endif
  };
  for (const auto& source : sources) {
    Plan<float> plan(instance_, source.capacity(), {},
                     Operations::gradients | Operations::hessian_product | Operations::paths |
                         Operations::accurate_paths);
    const auto call_each = [&] {
      plan.run(source, {-1}, {results_, {}, {per_pair(gaps)}});
      plan.hessian_product(source, {-1}, {0, 1}, {results_});
      for (const Decoder decoder : {Decoder::best, Decoder::accurate, Decoder::sample})
        plan.decode(source, {-1}, {decoder}, {paths});
    };
    call_each();
    Kokkos::fence();
    EXPECT_FALSE(waits(call_each)) << source.kind.index();
  }
}

TEST_F(Gpu, ACaptureIsRefusedAndLeavesThePlanWhole) {
  Plan<float> plan(instance_, batch_.shape);
  const auto call = [&] { plan.run({scores_, batch_.lengths}, {-1}, {results_}); };
  cudaStreamBeginCapture(instance_.cuda_stream(), cudaStreamCaptureModeGlobal);
  expect_error("captured into a CUDA graph", call);
  expect_error("captured into a CUDA graph", [&] { Plan<float>(instance_, batch_.shape); });
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(instance_.cuda_stream(), &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  call();
  EXPECT_EQ(to_vector(results_), expected_);
}

TEST_F(Gpu, PlansRunFromSeveralThreads) {
  std::vector<std::future<void>> workers;
  std::vector<Floats> results;
  for (const auto& named : detail::schedule_names) {
    const auto work = [&, instance = Kokkos::Cuda(new_stream()), schedule = named.second,
                       output = results.emplace_back("results", 2)] {
      Plan<float> plan(instance, batch_.shape, {{}, schedule});
      for (int call = 0; call < 5; ++call) plan.run({scores_, batch_.lengths}, {-1}, {output});
    };
    workers.push_back(std::async(std::launch::async, work));
  }
  for (auto& worker : workers) worker.get();
  for (const Floats& each : results) EXPECT_EQ(to_vector(each), expected_);
}

TEST_F(Gpu, ACallGoesToItsInstancesGpuAndLeavesTheThreadsAlone) {
  if (!has_two_gpus()) GTEST_SKIP() << "it needs two GPUs";
  const int afterwards = on_another_gpu([&] {
    Plan<float>(Kokkos::Cuda(), batch_.shape).run({scores_, batch_.lengths}, {-1}, {results_});
    int current = 0;
    cudaGetDevice(&current);
    return current;
  });
  EXPECT_NE(afterwards, Kokkos::Cuda().cuda_device());
  EXPECT_EQ(to_vector(results_), expected_);
}

/// As they do when the links of all would not fit.
TEST_F(Gpu, BlocksOfStripsThatTakeSeveralItemsGiveTheSameScores) {
  using detail::Span;
  constexpr int queries = 3;
  constexpr int targets = 20;
  constexpr int link_room = 1 << 16;
  std::vector<std::uint8_t> codes(600);
  for (std::size_t nth = 0; nth < codes.size(); ++nth) codes[nth] = nth * nth / 7 % 2;
  std::vector<Span> list{{0, 510, 0}, {5, 300, 1}, {9, 20, 2}};
  for (std::int64_t nth = 0; nth < targets; ++nth)
    list.push_back({nth, 3 + 4 * nth, nth * queries});
  list.resize(list.size() + queries);
  detail::Bundles bundles = detail::bundled(list.data(), queries, targets, link_room);
  const auto sent = [](const auto& values) {
    using Value = typename std::decay_t<decltype(values)>::value_type;
    return detail::copied_to<Kokkos::CudaSpace>(
        Kokkos::View<Value*, Kokkos::HostSpace>(const_cast<Value*>(values.data()), values.size()));
  };
  const auto on_gpu = std::tuple(sent(codes), sent(list), sent(std::vector<float>{0, -2, -3, -1}),
                                 sent(std::vector<detail::StoredLink>(link_room)));
  const auto scores_with = [&](std::int64_t blocks) {
    const auto& [letters, spans, table, links] = on_gpu;
    const auto scores = sent(std::vector<float>(std::size_t{queries} * targets));
    const detail::StripData data{
        {{table.data(), {0, 2, 1}, 0, false}, {letters.data(), letters.data(), nullptr, 2}},
        {nullptr, {}, -3},
        {nullptr, {}, -1},
        {nullptr, {}, 1},
        detail::Rules::of(preset("dedal"), true),
        false,
        2,
        scores.data()};
    bundles.blocks = blocks;
    detail::sweep_bundles(Kokkos::Cuda(), data, bundles, spans.data(), links.data());
    const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), scores);
    return std::vector<float>(found.data(), found.data() + found.size());
  };
  ASSERT_EQ(bundles.blocks, 2 * 3);
  const std::vector<float> expected = scores_with(6);
  EXPECT_THAT(expected, testing::Each(testing::Gt(1)));
  EXPECT_EQ(scores_with(3), expected);
  EXPECT_EQ(scores_with(1), expected);
}

TEST_F(Gpu, AnArrayOnAnotherGpuIsRefused) {
  if (!has_two_gpus()) GTEST_SKIP() << "it needs two GPUs";
  float* elsewhere = nullptr;
  on_another_gpu([&] { return cudaMalloc(&elsewhere, scores_.size() * sizeof(float)); });
  Plan<float> plan(instance_, batch_.shape);
  expect_error("the array scores is on GPU",
               [&] { plan.run({Kokkos::View<float***>(elsewhere, 2, 9, 14)}, {}, {results_}); });
  expect_error("the array score is on GPU",
               [&] { plan.run({scores_}, {}, {Floats(elsewhere, 2)}); });
  cudaFree(elsewhere);
}

// Later releases of Kokkos ask a stream for its GPU.
#if KOKKOS_VERSION < 40000
TEST_F(Gpu, ALaunchThatFailsIsAnError) {
  if (!has_two_gpus()) GTEST_SKIP() << "it needs two GPUs";
  const Kokkos::Cuda astray(on_another_gpu(new_stream));
  for (const auto& [name, schedule] : detail::schedule_names) {
    Plan<float> plan(astray, batch_.shape, {{}, schedule});
    expect_error("the GPU refused the launch", [&] { plan.run({scores_}, {}, {results_}); });
  }
}
#endif

TEST_F(Gpu, AnErrorFromBeforeACallIsNotLost) {
  Plan<float> plan(instance_, batch_.shape);
  cudaSetDevice(1000);
  expect_error("from before this call", [&] { plan.run({scores_}, {}, {results_}); });
}

TEST_F(Gpu, GivesTheBitsOfTheCpu) {
  const auto inputs = noisy_inputs<float>({{40, 140}, {17, 31}}, scalar, scalar);
  const auto direction = noisy_direction(inputs);
  const Scorer gpu{"", "cuda"};
  const Scorer cpu{"", jobs::backend_names().back()};
  for (const auto* along : {decltype(&direction)(), &direction}) {
    EXPECT_EQ(gpu.derivatives(inputs, {}, along).posterior.values,
              cpu.derivatives(inputs, {}, along).posterior.values);
  }
}

}  // namespace
}  // namespace softsw::test

#endif
