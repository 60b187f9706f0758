#include "app/search/windows.hpp"

#include "app/align/cigar.hpp"
#include "app/call/session.hpp"
#include "app/search/profile_rows.hpp"
#include "app/search/trimming.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace softsw::search_detail {
namespace {

using align::Aligned;
using align::Detail;

/// A batch holds about so many letters, at 100 bytes each. So do the biases that are kept.
constexpr std::int64_t batch_letters = 1 << 17;

align::Method for_windows(align::Method method, bool only_locates) {
  if (method.hits || only_locates) method.decoder = Decoder::best;
  if (only_locates) method.wants_confidence = false;
  method.hits.reset();
  method.strand.reset();
  return method;
}

io::Record part_of(const io::Record& record, const Interval& part) {
  io::Record own{record.name,   record.letters.substr(part.begin, part.size()), {}, part.size(), 0,
                 record.profile};
  if (record.profile && part.size() < record.length) {
    const auto first = record.profile->positions.begin();
    own.profile =
        std::make_shared<io::Profile>(io::Profile{{first + part.begin, first + part.end}});
  }
  return own;
}

}  // namespace

/// Some windows as pairs of their own, with each stretch of letters once.
class WindowAligner::Batch {
 public:
  explicit Batch(const WindowAligner& owner)
      : owner_(owner), table_(*owner.aligner_.method().scoring.table) {}

  [[nodiscard]] bool is_full() const { return letters_ >= batch_letters; }
  [[nodiscard]] const std::vector<align::RecordPair>& pairs() const { return pairs_; }

  void add(const Window& window) {
    const Part& query = part(window.pair.query, window.rows, Side::query);
    const Part& target = part(window.pair.target, window.columns, Side::target);
    items_.push_back({&window, &query, &target});
    pairs_.push_back({&query.record, &target.record});
  }

  void find_biases() {
    std::vector<Part*> unknown;
    for (auto& [key, part] : parts_) {
      table_.encode(part.record.letters, part.codes);
      if (part.record.profile) continue;
      const bool is_kept = part.side == Side::query && part.record.length == part.whole->length &&
                           part.record.length < batch_letters / 16;
      if (is_kept) part.bias = owner_.kept_[part.record.letters];
      if (part.bias) continue;
      part.bias = std::make_shared<Bias>();
      unknown.push_back(&part);
      if (!is_kept) continue;
      owner_.kept_[part.record.letters] = part.bias;
      owner_.kept_letters_ += part.record.letters.size();
    }
    jobs::each_on_host(owner_.aligner_.method().backend, unknown.size(), [&](std::size_t nth) {
      const Part& part = *unknown[nth];
      *part.bias = owner_.model_.of(part.whole->letters, part.first, part.record.length, part.side);
    });
    if (owner_.kept_letters_ < 4 * batch_letters) return;
    owner_.kept_.clear();
    owner_.kept_letters_ = 0;
  }

  void fill(std::size_t nth, float* cells, std::int64_t pitch) const {
    const auto [window, query, target] = items_[nth];
    if (const auto& profile = query->record.profile) {
      ProfileRows rows(target->record.letters, *target->bias, 0, target->record.length);
      for (std::int64_t i = 0; i < query->record.length; ++i)
        rows.fill(profile->positions[i], cells + i * pitch);
    } else {
      fill_from_letters(*query, *target, cells, pitch);
    }
    if (window->taken != nullptr) mask(*window, cells, pitch);
  }

  [[nodiscard]] double score_at(std::size_t nth, std::int64_t i, std::int64_t j) const {
    const auto [window, query, target] = items_[nth];
    if (const auto& profile = query->record.profile) {
      float score = 0;
      ProfileRows(target->record.letters, *target->bias, j, j + 1)
          .fill(profile->positions[i], &score);
      return score;
    }
    const int a = query->codes[i];
    const int b = target->codes[j];
    return table_.score(a, b) - (query->bias->against(b)[i] + target->bias->against(a)[j]) / 2;
  }

  [[nodiscard]] align::StrandHit in_whole_pair(std::size_t nth, align::StrandHit hit) const {
    const Window& window = *items_[nth].window;
    hit.is_reverse = window.is_reverse;
    hit.row_begin += window.rows.begin;
    hit.row_end += window.rows.begin;
    hit.column_begin += window.columns.begin;
    hit.column_end += window.columns.begin;
    return hit;
  }

 private:
  struct Part {
    const io::Record* whole;
    std::int64_t first;
    Side side;
    io::Record record;
    std::vector<std::uint8_t> codes = {};
    std::shared_ptr<Bias> bias = {};
  };

  struct Item {
    const Window* window;
    const Part* query;
    const Part* target;
  };

  const Part& part(const io::Record* whole, const Interval& interval, Side side) {
    const std::tuple key(whole, interval.begin, interval.end, side);
    auto found = parts_.find(key);
    if (found == parts_.end()) {
      found =
          parts_.emplace(key, Part{whole, interval.begin, side, part_of(*whole, interval)}).first;
      letters_ += interval.size();
    }
    return found->second;
  }

  /// Each side's bias accounts for all of the gain if the two are alike, so each counts half.
  void fill_from_letters(const Part& query, const Part& target, float* cells,
                         std::int64_t pitch) const {
    const std::int64_t columns = target.record.length;
    // The query's usual positions differ only by their letters, so their rows are copies.
    std::array<const float*, 256> usual_rows{};
    std::array<float, 256> by_code{};
    for (std::int64_t i = 0; i < query.record.length; ++i) {
      const int own = query.codes[i];
      float* row = cells + i * pitch;
      if (query.bias->is_usual[i] && usual_rows[own] != nullptr) {
        std::copy_n(usual_rows[own], columns, row);
        continue;
      }
      if (query.bias->is_usual[i]) usual_rows[own] = row;
      for (int code = 0; code < int(table_.letters().size()); ++code)
        by_code[code] = float(table_.score(own, code)) - query.bias->against(code)[i] / 2;
      const float* gains = target.bias->against(own);
      for (std::int64_t j = 0; j < columns; ++j) row[j] = by_code[target.codes[j]] - gains[j] / 2;
    }
  }

  static void mask(const Window& window, float* cells, std::int64_t pitch) {
    for (const align::StrandHit& hit : *window.taken) {
      if (!window.meets(hit)) continue;
      align::for_each_step(hit, [&](char step, std::int64_t i, std::int64_t j) {
        if (step == 'M' && window.rows.meets({i, i + 1}) && window.columns.meets({j, j + 1}))
          cells[(i - window.rows.begin) * pitch + j - window.columns.begin] = -INFINITY;
      });
    }
  }

  const WindowAligner& owner_;
  const SubstitutionTable& table_;
  std::map<std::tuple<const io::Record*, std::int64_t, std::int64_t, Side>, Part> parts_;
  std::int64_t letters_ = 0;
  std::vector<Item> items_;
  std::vector<align::RecordPair> pairs_;
};

WindowAligner::WindowAligner(const align::Method& method)
    : aligner_(for_windows(method, false)),
      locator_(for_windows(method, true)),
      model_(*method.scoring.table) {}

std::vector<float> WindowAligner::plain_scores(const std::vector<Window>& windows) const {
  std::vector<float> scores;
  for (auto next = windows.begin(); next != windows.end();) {
    Batch batch(*this);
    while (next != windows.end() && !batch.is_full()) batch.add(*next++);
    for (const Aligned& each : aligner_.run_whole(batch.pairs(), Detail::score))
      scores.push_back(each.score);
  }
  return scores;
}

template <class Take>
void WindowAligner::run(const align::Aligner& aligner, const std::vector<Window>& windows,
                        Detail detail, Take take) const {
  for (auto next = windows.begin(); next != windows.end();) {
    const bool has_matrices = fits_a_matrix(*next);
    Batch batch(*this);
    do {
      batch.add(*next++);
    } while (next != windows.end() && !batch.is_full() && fits_a_matrix(*next) == has_matrices);
    batch.find_biases();
    const auto fill = [&](std::size_t nth, float* cells, std::int64_t pitch) {
      batch.fill(nth, cells, pitch);
    };
    auto found = has_matrices ? aligner.run_filled(batch.pairs(), detail, fill)
                              : aligner.run_whole(batch.pairs(), detail);
    for (std::size_t nth = 0; nth < found.size(); ++nth) take(batch, nth, found[nth]);
  }
}

std::vector<float> WindowAligner::scores(const std::vector<Window>& windows) const {
  std::vector<float> scores;
  run(aligner_, windows, Detail::score,
      [&](const Batch& /*batch*/, std::size_t /*nth*/, const Aligned& found) {
        scores.push_back(found.score);
      });
  return scores;
}

std::vector<align::StrandHit> WindowAligner::best_paths(const std::vector<Window>& windows) const {
  std::vector<align::StrandHit> paths;
  run(locator_, windows, Detail::path, [&](const Batch& batch, std::size_t nth, Aligned& found) {
    paths.push_back(batch.in_whole_pair(nth, std::move(found.hits.front())));
  });
  return paths;
}

std::vector<align::StrandHit> WindowAligner::paths(const std::vector<Window>& windows) const {
  std::vector<align::StrandHit> paths;
  run(aligner_, windows, Detail::path, [&](const Batch& batch, std::size_t nth, Aligned& found) {
    trim(found.hits.front(), batch.pairs()[nth], aligner_.method().scoring,
         [&](std::int64_t i, std::int64_t j) { return batch.score_at(nth, i, j); });
    paths.push_back(batch.in_whole_pair(nth, std::move(found.hits.front())));
  });
  return paths;
}

}  // namespace softsw::search_detail
