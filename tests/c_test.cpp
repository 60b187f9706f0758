// The interface for C. This program links nothing else of softsw, and never starts Kokkos.

#include <softsw/softsw.h>

#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <vector>

#ifdef SOFTSW_TEST_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Extents = std::vector<std::int64_t>;

template <class T>
softsw_array array_of(T* data, const Extents& extents) {
  const std::int32_t type = std::is_same_v<T, double>  ? SOFTSW_FLOAT64
                            : std::is_same_v<T, float> ? SOFTSW_FLOAT32
                            : sizeof(T) == 1           ? SOFTSW_UINT8
                            : sizeof(T) == 4           ? SOFTSW_INT32
                                                       : SOFTSW_INT64;
  softsw_array array{sizeof array, data, type, std::int32_t(extents.size()), {}, {}};
  std::copy(extents.begin(), extents.end(), array.extents);
  return array;
}

void expect_ok(softsw_status status) { EXPECT_EQ(status, SOFTSW_OK) << softsw_message(); }

void expect_refusal(softsw_status status, const char* cause) {
  EXPECT_EQ(status, SOFTSW_REFUSED) << cause;
  EXPECT_THAT(softsw_message(), testing::HasSubstr(cause));
}

class Plan {
 public:
  explicit Plan(int device = SOFTSW_HOST) { expect_ok(softsw_plan_create(device, &plan_)); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { softsw_plan_destroy(plan_); }

  operator softsw_plan*() const { return plan_; }  // NOLINT(google-explicit-constructor)

  template <class T>
  void set(const char* name, T* data, const Extents& extents) const {
    const softsw_array array = array_of(data, extents);
    expect_ok(softsw_set_array(plan_, name, &array));
  }

  [[nodiscard]] std::string best_cigar() const {
    softsw_alignment found{};
    found.struct_size = sizeof found;
    expect_ok(softsw_decode(plan_, "best", 1, 0));
    expect_ok(softsw_get_alignment(plan_, 0, 0, &found));
    return found.cigar != nullptr ? found.cigar : "";
  }

 private:
  softsw_plan* plan_ = nullptr;
};

/// Of a matrix of zeros.
double alignments_of(int side, const char* preset) {
  std::vector<double> zeros(std::size_t(side) * side);
  double score = 0;
  const Plan plan;
  expect_ok(softsw_set_option(plan, "preset", preset));
  plan.set("scores", zeros.data(), {side, side});
  plan.set("score", &score, {});
  expect_ok(softsw_run(plan));
  return std::exp(score);
}

TEST(InC, CountsTheAlignments) {
  EXPECT_NEAR(alignments_of(3, "default"), 72, 1e-9);
  EXPECT_NEAR(alignments_of(3, "dedal"), 19, 1e-9);
  EXPECT_STREQ(softsw_message(), "");
}

TEST(InC, WorksFromManyThreadsAtOnce) {
  std::vector<std::future<double>> counts;
  counts.reserve(4);
  for (int nth = 0; nth < 4; ++nth)
    counts.push_back(std::async(std::launch::async, alignments_of, 370, "dedal"));
  const double expected = alignments_of(370, "dedal");
  EXPECT_TRUE(std::isfinite(expected));
  for (auto& count : counts) EXPECT_EQ(count.get(), expected);
}

TEST(InC, EverySourceGivesTheSameScoreGradientsAndPath) {
  std::uint8_t query[] = {0, 1, 1};
  std::uint8_t target[] = {0, 0, 1, 1};
  std::int64_t query_offsets[] = {0, 3};
  std::int64_t target_offsets[] = {0, 4};
  double table[2][2] = {{2, -1}, {-3, 4}};
  double profile[3][2] = {{2, -1}, {-3, 4}, {-3, 4}};
  double one_hot[4][2] = {{1, 0}, {1, 0}, {0, 1}, {0, 1}};
  double transposed[4][3] = {{2, -3, -3}, {2, -3, -3}, {-1, 4, 4}, {-1, 4, 4}};

  const Plan matrices;
  softsw_array strided = array_of(&transposed[0][0], {3, 4});
  strided.strides[0] = 1;
  strided.strides[1] = 3;
  expect_ok(softsw_set_array(matrices, "scores", &strided));
  const Plan sequences;
  sequences.set("table", &table[0][0], {2, 2});
  sequences.set("query_codes", query, {3});
  sequences.set("query_offsets", query_offsets, {2});
  const Plan profiles;
  profiles.set("profile", &profile[0][0], {3, 2});
  for (const Plan* plan : {&sequences, &profiles}) {
    plan->set("target_codes", target, {4});
    plan->set("target_offsets", target_offsets, {2});
  }
  const Plan embeddings;
  embeddings.set("queries", &profile[0][0], {3, 2});
  embeddings.set("targets", &one_hot[0][0], {4, 2});

  std::vector<std::vector<double>> results;
  for (const Plan* plan : {&matrices, &sequences, &profiles, &embeddings}) {
    std::vector<double>& all = results.emplace_back(15);
    expect_ok(softsw_set_number(*plan, "gap_open", -2));
    expect_ok(softsw_set_number(*plan, "mm", 0.5));
    plan->set("score", all.data(), {1});
    plan->set("d_gap_open", &all[1], {});
    plan->set("d_mm", &all[2], {});
    plan->set("posterior", &all[3], {3, 4});
    expect_ok(softsw_run(*plan));
    EXPECT_THAT(all, Pointwise(DoubleNear(1e-12), results.front()));
    EXPECT_EQ(plan->best_cigar(), "3M");
  }
  EXPECT_GT(results.front()[0], 11);
}

TEST(InC, GivesSecondDerivativesSparsePosteriorsAndProbabilities) {
  double scores[] = {0, std::log(3.0)};
  double posterior[2] = {};
  const Plan plan;
  expect_ok(softsw_set_number(plan, "gap_open", -HUGE_VAL));
  plan.set("scores", scores, {1, 2});
  plan.set("posterior", posterior, {1, 2});
  double direction[] = {1, 0};
  plan.set("scores_direction", direction, {1, 2});
  expect_ok(softsw_run(plan));
  EXPECT_THAT(posterior, ElementsAre(DoubleNear(3.0 / 16, 1e-12), DoubleNear(-3.0 / 16, 1e-12)));
  expect_ok(softsw_set_array(plan, "scores_direction", nullptr));

  std::int64_t room = 0;
  expect_ok(softsw_room_for_matches(0.6, 2, &room));
  ASSERT_EQ(room, 1);
  std::int32_t count = 0;
  std::int32_t column = 0;
  double probability = 0;
  expect_ok(softsw_set_number(plan, "least_probability", 0.6));
  plan.set("match_counts", &count, {1, 1});
  plan.set("match_columns", &column, {1, 1, 1});
  plan.set("match_probabilities", &probability, {1, 1, 1});
  expect_ok(softsw_run(plan));
  EXPECT_THAT((std::vector<double>{double(count), double(column), probability}),
              ElementsAre(1, 1, DoubleNear(0.75, 1e-12)));
  for (const char* name : {"match_counts", "match_columns", "match_probabilities"})
    expect_ok(softsw_set_array(plan, name, nullptr));

  plan.set("given_columns", &column, {1, 1});
  plan.set("score", &probability, {1});
  expect_ok(softsw_run(plan));
  EXPECT_NEAR(probability, std::log(0.75), 1e-12);
}

TEST(InC, RefusesNullAndUnknownNames) {
  const Plan plan;
  softsw_plan* none = plan;
  expect_refusal(softsw_plan_create(-2, &none), "no device");
  EXPECT_EQ(none, nullptr);
  softsw_plan_destroy(nullptr);
  expect_refusal(softsw_plan_create(SOFTSW_HOST, nullptr), "plan is NULL");
  expect_refusal(softsw_run(nullptr), "plan is NULL");
  expect_refusal(softsw_set_option(plan, nullptr, "x"), "name is NULL");
  expect_refusal(softsw_set_option(plan, "mode", nullptr), "value is NULL");
  expect_refusal(softsw_set_option(plan, "mood", "x"), "no option named 'mood'");
  expect_refusal(softsw_set_option(plan, "mode", "x"), "one of local");
  expect_refusal(softsw_set_number(plan, "scores", 1), "cannot be a number");
  expect_refusal(softsw_set_array(plan, "paths", nullptr), "nothing named 'paths'");
  expect_refusal(softsw_set_stream(plan, &none), "no stream");
  expect_refusal(softsw_decode(plan, "worst", 1, 0), "one of best");
  expect_refusal(softsw_decode(plan, "best", -1, 0), "-1 alignments");
  expect_refusal(softsw_run(plan), "needs one of scores");
  softsw_alignment alignment{};
  expect_refusal(softsw_get_alignment(plan, 0, 0, &alignment), "struct_size");
  alignment.struct_size = sizeof alignment;
  expect_refusal(softsw_get_alignment(plan, 0, 0, &alignment), "no alignment 0 of pair 0");
}

TEST(InC, RefusesBadArraysAndThenGoesOn) {
  float values[6] = {};
  const Plan plan;
  const auto expect_refused_with = [&](const char* cause, auto change) {
    softsw_array array = array_of(values, {2, 3});
    change(array);
    expect_refusal(softsw_set_array(plan, "scores", &array), cause);
  };
  expect_refused_with("struct_size", [](auto& array) { array.struct_size = 8; });
  expect_refused_with("type 0", [](auto& array) { array.type = 0; });
  expect_refused_with("4 axes", [](auto& array) { array.rank = 4; });
  expect_refused_with("extent -1", [](auto& array) { array.extents[0] = -1; });
  expect_refused_with("cannot have the extent", [](auto& array) { array.extents[1] = INT64_MAX; });
  expect_refused_with("no memory", [](auto& array) { array.data = nullptr; });
  expect_refused_with("not aligned",
                      [&](auto& array) { array.data = reinterpret_cast<char*>(values) + 1; });

  float score = 0;
  plan.set("scores", values, {2, 3});
  plan.set("score", &score, {});
  const auto expect_run_refused = [&](const char* cause, const char* name, auto* data,
                                      const Extents& extents) {
    plan.set(name, data, extents);
    expect_refusal(softsw_run(plan), cause);
    expect_ok(softsw_set_array(plan, name, nullptr));
  };
  std::uint8_t byte = 0;
  std::int32_t lengths[] = {2, 4};
  expect_run_refused("wrong type", "temperature", &byte, {});
  expect_run_refused("must be 1 x 2 x 3", "posterior", &score, {1});
  expect_run_refused("overwrite an input", "posterior", values, {2, 3});
  expect_run_refused("lengths 2 x 4", "lengths", lengths, {1, 2});
  expect_run_refused("two values for each pair", "lengths", lengths, {1});
  expect_run_refused("this one has 2", "table", values, {2, 2});
  expect_ok(softsw_run(plan));
  EXPECT_GT(score, 0);
}

TEST(InC, TakesTheStructsOfALaterVersionUnlessTheyUseMore) {
  float zero = 0;
  struct {
    softsw_array known;
    std::int64_t later;
  } array{array_of(&zero, {1, 1}), 1};
  array.known.struct_size = sizeof array;
  const Plan plan;
  expect_refusal(softsw_set_array(plan, "scores", &array.known), "later version");
  array.later = 0;
  expect_ok(softsw_set_array(plan, "scores", &array.known));
  EXPECT_EQ(plan.best_cigar(), "1M");
}

#ifdef SOFTSW_TEST_CUDA
TEST(InC, QueuesInAStreamOfAGpu) {
  const Plan plan(0);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  void* memory = nullptr;
  cudaMalloc(&memory, 10 * sizeof(float));
  cudaMemsetAsync(memory, 0, 10 * sizeof(float), stream);
  auto* floats = static_cast<float*>(memory);
  expect_ok(softsw_set_stream(plan, stream));
  plan.set("scores", floats, {3, 3});
  plan.set("score", floats + 9, {});
  expect_ok(softsw_run(plan));
  float score = 0;
  cudaMemcpyAsync(&score, floats + 9, sizeof score, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  EXPECT_NEAR(std::exp(score), 72, 1e-3);
  EXPECT_EQ(plan.best_cigar(), "1M");
  cudaFree(memory);
}
#else
TEST(InC, RefusesAGpuThatTheBuildLacks) {
  softsw_plan* plan = nullptr;
  expect_refusal(softsw_plan_create(0, &plan), "no CUDA");
}
#endif

}  // namespace
