#include "app/io/batch_files.hpp"

#include "app/io/errors.hpp"
#include "app/io/npy.hpp"
#include "plan/checks.hpp"

#include <algorithm>
#include <cmath>

namespace softsw::io {
namespace {

bool holds_doubles(const NpyHeader& header) { return header.kind == 'f' && header.item_bytes == 8; }

Shape batch_shape(const NpyHeader& header, const std::string& form) {
  const auto& extents = header.shape;
  if (extents.size() != 2 && extents.size() != 3) {
    refuse("its shape is ", header.shape_text(), ", but must be (pairs, ", form, ") or (", form,
           ")");
  }
  // Kokkos 3 would silently cut such an extent short.
  if (*std::max_element(extents.begin(), extents.end()) > UINT32_MAX) {
    refuse("its shape ", header.shape_text(), " has an axis longer than 2^32 - 1");
  }
  const Shape shape{extents.size() == 2 ? 1 : extents[0], extents[extents.size() - 2],
                    extents.back()};
  if (shape.rows > 0 && shape.columns > 0) return shape;
  // Nothing in such a file bounds the time, memory and output that its pairs would take.
  if (shape.pairs > 1 << 20) {
    refuse("its shape ", header.shape_text(), " has over a million pairs, but no values");
  }
  if (shape.pairs * (shape.rows + shape.columns) > 1 << 24) {
    refuse("its shape ", header.shape_text(), " has over 2^24 positions, but no values");
  }
  return shape;
}

std::int64_t to_length(double value, std::size_t pair) {
  if (std::abs(value) < 0x1p62 && value == std::floor(value)) return std::int64_t(value);
  refuse("pair ", pair, " has the length ", value, ", which is not a count");
}

std::vector<PairLengths> read_lengths(const std::string& path, const Shape& shape) {
  NpyReader reader(path);
  const auto& extents = reader.header().shape;
  const bool is_one_pair = shape.pairs == 1 && extents == std::vector<std::int64_t>{2};
  if (!is_one_pair && extents != std::vector<std::int64_t>{shape.pairs, 2}) {
    refuse("its shape is ", reader.header().shape_text(), ", but the lengths must be (",
           shape.pairs, ", 2): rows and columns for each pair");
  }
  if (reader.header().kind == 'b') refuse("it holds booleans, not lengths");

  const auto values = reader.read_values<double>();
  std::vector<PairLengths> lengths(shape.pairs);
  for (std::size_t pair = 0; pair < lengths.size(); ++pair) {
    lengths[pair] = {to_length(values[2 * pair], pair), to_length(values[2 * pair + 1], pair)};
  }
  detail::check_lengths(lengths, shape);
  return lengths;
}

std::vector<PairLengths> read_lengths_file(const std::string& path, const Shape& shape) {
  return about_file(path, [&] { return read_lengths(path, shape); });
}

template <class Real>
void check_values(const HostArray<Real>& array, const std::vector<PairLengths>& lengths,
                  const std::string& what, bool takes_masks) {
  const auto used = [](std::int64_t length, std::int64_t extent) {
    return std::min(length, extent);
  };
  for (std::int64_t pair = 0; pair < std::int64_t(lengths.size()); ++pair) {
    const std::int64_t columns = used(lengths[pair].columns, array.shape.columns);
    for (std::int64_t row = 0; row < used(lengths[pair].rows, array.shape.rows) && columns > 0;
         ++row) {
      for (std::int64_t column = 0; column < columns; ++column) {
        const Real value = array.at(pair, row, column);
        if (std::isfinite(value) || (takes_masks && value < 0)) continue;
        const char* name = value < 0 ? "-inf" : "+inf";
        refuse("the ", what, " at pair ", pair, ", row ", row, ", column ", column, " is ",
               (std::isnan(value) ? "NaN" : name), ". Within a pair's lengths, it must be finite",
               (takes_masks ? " or -inf" : ""));
      }
    }
  }
}

template <class Real>
AnyBatch read_scores(NpyReader& reader) {
  const Shape shape = batch_shape(reader.header(), "rows, columns");
  auto scores = reader.read_values<Real>();
  return HostBatch<Real>{{shape, std::move(scores)},
                         std::vector<PairLengths>(shape.pairs, {shape.rows, shape.columns})};
}

template <class Real>
HostArray<Real> read_vectors(const std::string& path, NpyReader& reader) {
  return about_file(path, [&] {
    const Shape shape = batch_shape(reader.header(), "length, features");
    return HostArray<Real>{shape, reader.read_values<Real>()};
  });
}

/// `side` picks the length that belongs to these embeddings.
template <class Real>
void check_vectors(const HostArray<Real>& vectors, const std::vector<PairLengths>& lengths,
                   std::int64_t PairLengths::*side) {
  std::vector<PairLengths> used(vectors.shape.pairs, {0, vectors.shape.columns});
  for (std::size_t pair = 0; pair < lengths.size(); ++pair) {
    std::int64_t& rows = used[used.size() == 1 ? 0 : pair].rows;
    rows = std::max(rows, lengths[pair].*side);
  }
  check_values(vectors, used, "embedding", false);
}

template <class Real>
AnyBatch read_embeddings_as(const std::string& queries_path, NpyReader& queries_file,
                            const std::string& targets_path, NpyReader& targets_file,
                            const std::optional<std::string>& lengths_path) {
  HostBatch<Real> batch;
  auto& [queries, targets] = batch.embeddings.emplace(
      HostEmbeddings<Real>{read_vectors<Real>(queries_path, queries_file),
                           read_vectors<Real>(targets_path, targets_file)});
  about_file(queries_path + " and " + targets_path, [&batch] {
    detail::check_embeddings(batch.embeddings->queries.shape, batch.embeddings->targets.shape);
  });
  const std::int64_t pairs = queries.shape.pairs == 1 ? targets.shape.pairs : queries.shape.pairs;
  batch.shape = {pairs, queries.shape.rows, targets.shape.rows};
  batch.lengths.assign(pairs, {batch.shape.rows, batch.shape.columns});
  if (lengths_path) batch.lengths = read_lengths_file(*lengths_path, batch.shape);
  about_file(queries_path, [&batch] {
    check_vectors(batch.embeddings->queries, batch.lengths, &PairLengths::rows);
  });
  about_file(targets_path, [&batch] {
    check_vectors(batch.embeddings->targets, batch.lengths, &PairLengths::columns);
  });
  return batch;
}

}  // namespace

AnyBatch read_batch(const std::string& scores_path, const std::optional<std::string>& lengths_path,
                    BatchExtents* extents) {
  AnyBatch any = about_file(scores_path, [&] {
    NpyReader reader(scores_path);
    if (extents != nullptr) *extents = {reader.header().shape};
    return holds_doubles(reader.header()) ? read_scores<double>(reader)
                                          : read_scores<float>(reader);
  });
  std::visit(
      [&](auto& batch) {
        if (lengths_path) batch.lengths = read_lengths_file(*lengths_path, batch.shape);
        about_file(scores_path, [&] { check_values(batch, batch.lengths, "score", true); });
      },
      any);
  return any;
}

AnyBatch read_embeddings(const std::string& queries_path, const std::string& targets_path,
                         const std::optional<std::string>& lengths_path, BatchExtents* extents) {
  NpyReader queries = about_file(queries_path, [&] { return NpyReader(queries_path); });
  NpyReader targets = about_file(targets_path, [&] { return NpyReader(targets_path); });
  const bool is_double = holds_doubles(queries.header()) || holds_doubles(targets.header());
  AnyBatch any = (is_double ? read_embeddings_as<double>
                            : read_embeddings_as<float>)(queries_path, queries, targets_path,
                                                         targets, lengths_path);
  const Shape shape = std::visit([](const auto& batch) { return batch.shape; }, any);
  *extents = {
      {shape.pairs, shape.rows, shape.columns}, queries.header().shape, targets.header().shape};
  if (extents->queries.size() + extents->targets.size() == 4)
    extents->scores = {shape.rows, shape.columns};
  return any;
}

template <class Real>
HostArray<Real> read_broadcast(const std::string& path, const std::string& what,
                               const HostBatch<Real>& batch, bool takes_masks,
                               std::vector<std::int64_t>& extents) {
  return about_file(path, [&] {
    NpyReader reader(path);
    extents = reader.header().shape;
    if (extents.size() > 3) {
      refuse("its shape ", reader.header().shape_text(), " has more than three axes");
    }
    auto padded = extents;
    padded.insert(padded.begin(), 3 - extents.size(), 1);
    const Shape shape{padded[0], padded[1], padded[2]};
    detail::check_broadcasts(what.c_str(), shape, batch.shape);
    HostArray<Real> array{shape, reader.read_values<Real>()};
    check_values(array, batch.lengths, what, takes_masks);
    return array;
  });
}

template <class Real>
std::vector<Real> read_weights(const std::string& path, std::int64_t pairs) {
  return about_file(path, [&] {
    NpyReader reader(path);
    if (reader.header().shape != std::vector{pairs}) {
      refuse("its shape is ", reader.header().shape_text(), ", but the weights must be (", pairs,
             ",): one for each pair");
    }
    auto weights = reader.read_values<Real>();
    for (std::size_t pair = 0; pair < weights.size(); ++pair) {
      if (std::isfinite(weights[pair])) continue;
      refuse("the weight of pair ", pair, " is NaN or infinite");
    }
    return weights;
  });
}

#define SOFTSW_INSTANTIATE(Real)                                                  \
  template HostArray<Real> read_broadcast(const std::string&, const std::string&, \
                                          const HostBatch<Real>&, bool,           \
                                          std::vector<std::int64_t>&);            \
  template std::vector<Real> read_weights(const std::string&, std::int64_t);
SOFTSW_INSTANTIATE(float)
SOFTSW_INSTANTIATE(double)

}  // namespace softsw::io
