#include "app/align/strands.hpp"

#include "sources/alphabets.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace softsw::align {
namespace {

void put_on_strand(Aligned& aligned, bool is_reverse, const PairLengths& lengths) {
  aligned.is_reverse = is_reverse;
  for (StrandHit& hit : aligned.hits) hit.is_reverse = is_reverse;
  if (!is_reverse) return;
  for (Match& match : aligned.matches) match.row = lengths.rows - 1 - match.row;
  std::stable_sort(aligned.matches.begin(), aligned.matches.end(),
                   [](const Match& a, const Match& b) { return a.row < b.row; });
  if (aligned.posterior.empty()) return;
  const auto row = [&](std::int64_t nth) {
    return aligned.posterior.begin() + nth * lengths.columns;
  };
  for (std::int64_t nth = 0; nth < lengths.rows / 2; ++nth)
    std::swap_ranges(row(nth), row(nth + 1), row(lengths.rows - 1 - nth));
}

/// Each strand has a first hit, whatever that scores, but the pair has only one.
void merge_hits(std::vector<StrandHit>& hits, const std::vector<StrandHit>& others,
                std::int64_t most) {
  hits.insert(hits.end(), others.begin(), others.end());
  std::stable_sort(hits.begin(), hits.end(),
                   [](const Hit& a, const Hit& b) { return a.score > b.score; });
  const auto is_chance = [](const Hit& hit) { return !(hit.score > hit.least_score); };
  hits.erase(std::remove_if(hits.begin() + 1, hits.end(), is_chance), hits.end());
  hits.resize(std::min<std::size_t>(hits.size(), most));
}

/// In one call, so that both fill the same lanes. Pairs that are a grid stay one.
std::vector<Aligned> score_both_strands(
    const std::vector<RecordPair>& pairs,
    const std::unordered_map<const io::Record*, io::Record>& complements,
    const AlignAsGiven& align) {
  const bool is_by_query = pairs.size() > 1 && pairs[0].query == pairs[1].query;
  const std::size_t stride = is_by_query ? 1 : 2;
  const std::size_t to_reverse = is_by_query ? pairs.size() : 1;
  std::vector<RecordPair> both(2 * pairs.size());
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    both[nth * stride] = pairs[nth];
    both[nth * stride + to_reverse] = {&complements.at(pairs[nth].query), pairs[nth].target};
  }
  const std::vector<Aligned> scored = align(both, Detail::score);
  std::vector<Aligned> better(pairs.size());
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
    const float forward = scored[nth * stride].score;
    const float reverse = scored[nth * stride + to_reverse].score;
    better[nth] = {std::max(forward, reverse), reverse > forward};
  }
  return better;
}

}  // namespace

io::Record reverse_complement(const io::Record& record) {
  using detail::contains;
  constexpr std::string_view complements = "TGCAAYRSWMKVHDBNX";
  std::array<char, 256> complement{};
  for (std::size_t nth = 0; nth < complements.size(); ++nth)
    complement[std::uint8_t(detail::nucleotide_letters[nth])] = complements[nth];
  if (contains(record.letters, 'U') && !contains(record.letters, 'T')) complement['A'] = 'U';

  io::Record other = record;
  std::transform(
      record.letters.rbegin(), record.letters.rend(), other.letters.begin(), [&](char letter) {
        return complement[std::uint8_t(letter)] != 0 ? complement[std::uint8_t(letter)] : letter;
      });
  return other;
}

std::vector<Aligned> run_on_strands(const Method& method, const std::vector<RecordPair>& pairs,
                                    Detail detail, const AlignAsGiven& align) {
  if (method.strand.value_or(Strand::forward) == Strand::forward) return align(pairs, detail);
  std::unordered_map<const io::Record*, io::Record> complements;
  for (const RecordPair& pair : pairs) {
    if (complements.count(pair.query) == 0)
      complements[pair.query] = reverse_complement(*pair.query);
  }
  const auto align_on = [&](auto is_reverse, Detail wanted) {
    std::vector<RecordPair> turned = pairs;
    for (std::size_t nth = 0; nth < pairs.size(); ++nth) {
      if (is_reverse(nth)) turned[nth].query = &complements[pairs[nth].query];
    }
    std::vector<Aligned> results = align(turned, wanted);
    for (std::size_t nth = 0; nth < pairs.size(); ++nth)
      put_on_strand(results[nth], is_reverse(nth), pairs[nth].lengths());
    return results;
  };
  if (method.strand == Strand::reverse)
    return align_on([](std::size_t /*nth*/) { return true; }, detail);

  std::vector<Aligned> better = score_both_strands(pairs, complements, align);
  if (detail == Detail::score) return better;

  std::vector<Aligned> results = align_on([&](std::size_t nth) { return better[nth].is_reverse; },
                                          detail == Detail::alignment ? Detail::path : detail);
  for (std::size_t nth = 0; nth < pairs.size(); ++nth) results[nth].score = better[nth].score;
  if (!method.hits) return results;
  const auto others =
      align_on([&](std::size_t nth) { return !better[nth].is_reverse; }, Detail::path);
  for (std::size_t nth = 0; nth < pairs.size(); ++nth)
    merge_hits(results[nth].hits, others[nth].hits, *method.hits);
  return results;
}

}  // namespace softsw::align
