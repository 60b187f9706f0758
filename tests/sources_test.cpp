// Sequences and Embeddings through the public interface.

#include "support/batches.hpp"
#include "support/views.hpp"
#include "tool_events.hpp"

#include <softsw/softsw.hpp>

#include <gmock/gmock.h>

namespace softsw::test {
namespace {

using Device = DefaultExecutionSpace;
using Offsets = std::vector<std::int64_t>;

template <class Call>
void expect_refusal(const char* cause, Call call) {
  EXPECT_THAT(call, testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
}

class SequenceViews : public testing::Test {
 protected:
  SequenceViews() {
    const auto blosum = SubstitutionTable::built_in("blosum62");
    std::vector<std::uint8_t> codes;
    for (const char* sequence : {"WW", "wcw", "C"}) blosum.encode(sequence, codes);
    Kokkos::deep_copy(letters_, Kokkos::View<std::uint8_t*, Kokkos::HostSpace>(codes.data(), 6));
    Kokkos::deep_copy(table_, Kokkos::View<const double**, Kokkos::LayoutRight, Kokkos::HostSpace>(
                                  blosum.scores().data(), 25, 25));
  }

  static std::vector<double> best_scores(const Sequences<double>& sequences) {
    return to_vector(score(Device(), sequences, {-1, 0}));
  }

  const Kokkos::View<std::uint8_t*> letters_{"letters", 6};
  const Kokkos::View<double**, Kokkos::LayoutRight> table_{"table", 25, 25};
  const Offsets all_{0, 2, 5, 6};
  const Offsets first_{0, 2};
};

TEST_F(SequenceViews, PairByAListInOrderOrOneAgainstMany) {
  using testing::ElementsAre;
  const std::vector<PairIndex> pairs{{2, 1}, {0, 1}};
  EXPECT_THAT(best_scores({{letters_, all_}, {letters_, all_}, table_, pairs}), ElementsAre(9, 21));
  EXPECT_THAT(best_scores({{letters_, all_}, {letters_, all_}, table_}), ElementsAre(22, 31, 9));
  EXPECT_THAT(best_scores({{letters_, first_}, {letters_, all_}, table_}), ElementsAre(22, 21, -2));
  EXPECT_THAT(best_scores({{letters_, all_}, {letters_, first_}, table_}), ElementsAre(22, 21, -2));
  const Sequences<double> listed{{letters_, all_}, {letters_, all_}, table_, pairs};
  EXPECT_EQ(decode(Device(), listed, {-1})[1].cigar, "1M1D1M");
  EXPECT_EQ(posterior(Device(), listed).size(), 2 * 2 * 3);
}

TEST_F(SequenceViews, AreRefusedWhereTheyPointOutside) {
  const auto refuses = [&](const char* cause, const Offsets& offsets,
                           HostList<PairIndex> pairs = {}) {
    expect_refusal(cause, [&] {
      best_scores({{letters_, offsets}, {letters_, all_}, table_, pairs});
    });
  };
  refuses("2 queries and 3 targets", {0, 1, 2});
  refuses("query 0 ends at the offset 7", {0, 7});
  refuses("query 0 has the offsets 3 and 2", {3, 2});
  refuses("query 0 has the offsets -1 and 2", {-1, 2});
  refuses("names target 3", all_, std::vector<PairIndex>{{0, 3}});
  refuses("names query -1", all_, std::vector<PairIndex>{{-1, 0}});
  using Table = Kokkos::View<double**>;
  expect_refusal("square", [&] {
    best_scores({{letters_, all_}, {letters_, all_}, Table("t", 25, 24)});
  });
  expect_refusal("at most 256", [&] {
    best_scores({{letters_, all_}, {letters_, all_}, Table("t", 257, 257)});
  });
  expect_refusal("capacity has 0", [&] {
    Plan<double>(Device(), {3, 3, 3})
        .run(Sequences<double>{{letters_, all_}, {letters_, all_}, table_}, {}, {});
  });
}

TEST_F(SequenceViews, NeedNoAllocationInACallAndGiveZerosForNoPairs) {
  Sequences<double> sequences{{letters_, all_}, {letters_, all_}, table_};
  Plan<double> plan(Device(), sequences.capacity(), {}, Operations::gradients);
  const Kokkos::View<double**, Kokkos::LayoutRight> counts("counts", 25, 25);
  Plan<double>::Outputs outputs;
  outputs.d_table = counts;
  EXPECT_EQ(profiling::count_events([&] { plan.run(sequences, {-1, 0}, outputs); }).allocations, 0);
  EXPECT_EQ(to_vector(counts)[17 * 25 + 17], 4);  // W against W.
  sequences.pairs = {nullptr, 0};
  plan.run(sequences, {}, outputs);
  EXPECT_THAT(to_vector(counts), testing::Each(0));
}

TEST(SequenceWorkspace, IsMegabytesForTheScoreOfAHundredThousandSquared) {
  Capacity capacity(1, 100000, 100000);
  capacity.letters = 25;
  EXPECT_LT(Plan<float>::workspace_bytes(capacity), 32 << 20);
}

TEST(EmbeddingViews, WorkInAnyLayout) {
  const jobs::Inputs<double> inputs{embedded<double>({{7, 9}, {7, 9}}, 6, true)};
  const auto expected = all_scorers().front().derivatives(inputs, {});
  const auto queries = view_of(inputs.batch.embeddings->queries);
  const auto target =
      Kokkos::subview(view_of(inputs.batch.embeddings->targets), 0, Kokkos::ALL, Kokkos::ALL);
  // A BLAS takes the shared target's layout as a transpose, and does not take the queries'.
  const Kokkos::View<double***, Kokkos::LayoutLeft> left_queries("queries", 2, 7, 6);
  const Kokkos::View<double**, Kokkos::LayoutLeft> left_target("target", 9, 6);
  Kokkos::deep_copy(left_queries, queries);
  Kokkos::deep_copy(left_target, target);
  for (const Embeddings<double>& embeddings :
       {Embeddings<double>{queries, left_target}, Embeddings<double>{left_queries, target}}) {
    const Kokkos::View<double***, Kokkos::LayoutLeft> d_queries("d_queries", 2, 7, 6);
    const Kokkos::View<double**, Kokkos::LayoutLeft> d_target("d_target", 9, 6);
    Plan<double> plan(Device(), embeddings.capacity(), {}, Operations::gradients);
    Plan<double>::Outputs outputs;
    outputs.d_queries = d_queries;
    outputs.d_targets = d_target;
    EXPECT_EQ(profiling::count_events([&] { plan.run(embeddings, {}, outputs); }).allocations, 0);
    const Kokkos::View<double***, Kokkos::LayoutRight> ordered_queries("ordered", 2, 7, 6);
    const Kokkos::View<double**, Kokkos::LayoutRight> ordered_target("ordered", 9, 6);
    Kokkos::deep_copy(ordered_queries, d_queries);
    Kokkos::deep_copy(ordered_target, d_target);
    EXPECT_TRUE(are_close(to_vector(ordered_queries), expected.d_queries.values, 1e-12, 0));
    EXPECT_TRUE(are_close(to_vector(ordered_target), expected.d_targets.values, 1e-12, 0));
  }
}

TEST(EmbeddingViews, AreRefusedWhereTheirShapesDisagree) {
  using Vectors = Kokkos::View<float***>;
  const Vectors queries("queries", 2, 3, 4);
  expect_refusal("4 features and the targets 5", [&] {
    score(Device(), Embeddings<float>{queries, Vectors("t", 2, 3, 5)});
  });
  expect_refusal("2 queries and 3 targets", [&] {
    score(Device(), Embeddings<float>{queries, Vectors("t", 3, 3, 4)});
  });
  const Embeddings<float> embeddings{queries, queries};
  Plan<float>::Outputs outputs;
  outputs.d_targets = queries;
  expect_refusal("capacity has 0", [&] {
    Plan<float>(Device(), {2, 3, 3}).run(embeddings, {}, {});
  });
  Plan<float> plan(Device(), embeddings.capacity(), {}, Operations::gradients);
  expect_refusal("overwrite", [&] { plan.run(embeddings, {}, outputs); });
  expect_refusal("only embeddings", [&] { plan.run({Vectors("scores", 2, 3, 3)}, {}, outputs); });
}

}  // namespace
}  // namespace softsw::test
