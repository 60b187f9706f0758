// Streams, threads and devices. These hold on a card, and the PTX interpreter makes them strict.

#include "app/call/session.hpp"
#include "support/batches.hpp"
#include "support/views.hpp"
#include "sweep/strip/launch.hpp"

#include <softsw/softsw.hpp>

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

  /// What replays the calls.
  std::function<void()> captured(const std::function<void()>& calls) const {
    cudaStreamBeginCapture(instance_.cuda_stream(), cudaStreamCaptureModeGlobal);
    calls();
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(instance_.cuda_stream(), &graph), cudaSuccess);
    cudaGraphExec_t replay = nullptr;
    cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0);
    cudaGraphDestroy(graph);
    return [this, held = std::shared_ptr<CUgraphExec_st>(replay, cudaGraphExecDestroy)] {
      Kokkos::fence();
      cudaGraphLaunch(held.get(), instance_.cuda_stream());
      instance_.fence();
    };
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
    Plan<float> plan(instance_, many.shape, exactly({}, schedule), Operations::gradients);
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

TEST_F(Gpu, NoOtherCallOfAPlanWaitsOnAnySourceAndAllCanBeCaptured) {
  const Floats gaps("gaps", 2);
  const Kokkos::View<Path**> paths("paths", 2, 1);
  const Kokkos::View<std::uint8_t*> codes("codes", 9);
  const std::vector<std::int64_t> offsets{0, 4, 9};
  const Kokkos::View<float**> table("table", 4, 4);
  const Kokkos::View<float***, Kokkos::LayoutRight> vectors("vectors", 2, 5, 8);
  const Plan<float>::Source sources[] = {
      {scores_, batch_.lengths},
      Sequences<float>{{codes, offsets}, {codes, offsets}, table},
      Embeddings<float>{vectors, vectors},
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
    const std::vector<float> expected = to_vector(gaps);
    const auto replay = captured(call_each);
    Kokkos::deep_copy(gaps, -1);
    replay();
    EXPECT_EQ(to_vector(gaps), expected) << source.kind.index();
  }
}

TEST_F(Gpu, AReplayReadsNewScoresLengthsAndParameters) {
  auto inputs = noisy_inputs<float>({{40, 300}, {40, 300}}, scalar, {});
  const auto scores = view_of(inputs.batch);
  const auto posterior = view_of(inputs.batch);
  const Kokkos::View<int* [2], Kokkos::LayoutRight> lengths("lengths", 2);
  const Kokkos::View<float> gap("gap");
  const Kokkos::View<float> temperature("temperature");
  const Floats d_gap("d_gap", 2);
  Plan<float> plan(instance_, inputs.batch.shape, {}, Operations::gradients);
  const auto call = [&] {
    plan.run(Matrices<float>{scores, {}, lengths}, {gap, temperature},
             {results_, posterior, {per_pair(d_gap)}});
  };
  call();
  const auto replay = captured(call);

  for (const auto& [t, rows, columns] :
       {std::tuple(1.0F, 40, 300), std::tuple(0.0F, 35, 290), std::tuple(0.5F, 0, 7)}) {
    inputs.batch.lengths = {{rows, columns}, {33, 70}};
    inputs.temperature = t;
    inputs.gap = jobs::GapArrays<float>::linear(-1 - t);
    for (float& score : inputs.batch.values) score = std::sin(3 * score) - 0.5F;
    int on_host[] = {rows, columns, 33, 70};
    Kokkos::deep_copy(lengths, Kokkos::View<int* [2], Kokkos::HostSpace>(on_host, 2));
    Kokkos::deep_copy(scores, view_of(inputs.batch));
    Kokkos::deep_copy(gap, -1 - t);
    Kokkos::deep_copy(temperature, t);
    replay();
    jobs::Job<float> job{
        &inputs, exactly(), jobs::backend_names().back(), {inputs.batch.shape, Shape{2, 1, 1}}};
    const auto expected = jobs::run(job);
    EXPECT_TRUE(are_close(to_vector(results_), expected.score, 1e-4, 3e-6)) << t;
    EXPECT_TRUE(are_close(to_vector(posterior), expected.posterior.values, 2e-5, 0)) << t;
    EXPECT_TRUE(are_close(to_vector(d_gap), expected.d_open.values, 2e-5, 2e-5)) << t;
  }
}

TEST_F(Gpu, ReplaysAndOtherCallsOfAPlanEachKeepTheirLengthsFromTheHost) {
  auto shorter = batch_;
  shorter.lengths = {{4, 14}, {2, 2}};
  for (const auto& [name, schedule] : detail::schedule_names) {
    Plan<float> plan(instance_, batch_.shape, exactly({}, schedule));
    const auto call_with = [&](const io::HostBatch<float>& batch) {
      plan.run({scores_, batch.lengths}, {-1}, {results_});
    };
    call_with(batch_);
    const auto replay = captured([&] { call_with(batch_); });
    for (int turn = 0; turn < 2; ++turn) {
      call_with(shorter);
      EXPECT_EQ(to_vector(results_), all_scorers().front()(shorter, -1, 1)) << name;
      replay();
      EXPECT_EQ(to_vector(results_), expected_) << name;
    }
  }
}

TEST_F(Gpu, WhatAllocatesOrWaitsIsRefusedInACapture) {
  captured([&] {
    expect_error("make the plan outside the capture", [&] { score(instance_, scores_); });
    expect_error("find hits outside the capture",
                 [&] { hits(instance_, Matrices<float>{scores_}); });
  });
}

TEST_F(Gpu, PlansRunFromSeveralThreads) {
  std::vector<std::future<void>> workers;
  std::vector<Floats> results;
  for (const auto& named : detail::schedule_names) {
    const auto work = [&, instance = Kokkos::Cuda(new_stream()), schedule = named.second,
                       output = results.emplace_back("results", 2)] {
      Plan<float> plan(instance, batch_.shape, exactly({}, schedule));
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
    Plan<float>(Kokkos::Cuda(), batch_.shape, exactly())
        .run({scores_, batch_.lengths}, {-1}, {results_});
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
