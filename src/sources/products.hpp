#pragma once

// The matrix products that turn embeddings into scores, and a posterior into their gradients.

#include "base/array_ref.hpp"
#include "sources/due_blocks.hpp"
#include "sources/pair_nodes.hpp"

#include <cstdint>

namespace softsw::detail {

enum class Axis { query, target, feature };

/// For each pair, result = left * right, within the pair's lengths. A result that pairs share gets
/// their sum.
struct Products {
  ArrayRef left;
  ArrayRef right;
  ArrayRef result;
  /// What the result's rows and columns run along, and what is summed over.
  Axis rows;
  Axis columns;
  Axis depth;
};

/// The extents of one piece of a batch of embeddings.
struct ProductExtents {
  Shape shape;
  std::int64_t features;
  /// As kernels, and as the host if it can, read them.
  PairNodes nodes;
  const PairNodes* nodes_on_host;
  /// Of a square pair. Scores outside it are not needed, and a posterior is 0 there.
  Band band;
  bool is_first_piece;
  /// The blocks of scores to make, or of a posterior to add in.
  DueBlocks due;
};

inline ArrayRef transposed(ArrayRef array) {
  array.strides = {array.strides.pairs, array.strides.columns, array.strides.rows};
  return array;
}

template <class ExecutionSpace>
void multiply(const ExecutionSpace& instance, const Products& products,
              const ProductExtents& extents);

}  // namespace softsw::detail
