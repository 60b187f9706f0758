#include "sweep/strip/on_cpu.hpp"

#include "base/blocks.hpp"
#include "base/subnormals.hpp"
#include "base/transpose.hpp"
#include "sweep/strip/strip.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

namespace softsw::detail {
namespace {

constexpr int vector_lanes = register_lanes<float>;
/// A position takes two registers, and AVX2 has sixteen.
constexpr int strip_size = vector_lanes == 8 ? 4 : 8;
constexpr int letters_at_once = vector_lanes == 8 ? 2 : 3;
constexpr int block_width = sum_block_columns<float>;
constexpr int word_positions = 4 * vector_lanes;
constexpr int row_vectors = row_letters / vector_lanes;

using InLanes = StripNumber<vector_lanes>;
using LaneFloats = InLanes::Values;
using LaneIntegers = Lanes<std::int32_t, vector_lanes>;
using LaneDoubles = Totals<InLanes>;
using LargestStrip = HeldStrip<PlainForm<InLanes, 3, Ending::any>, strip_size, true>;

}  // namespace

class VectorSweep::State {
 public:
  State(const StripData& data, bool holds_queries, const Scratch& scratch)
      : data_(data), holds_queries_(holds_queries), spare_(scratch) {
    for (int row = 0; data.profile == nullptr && row < row_letters; ++row) {
      for (int letter = 0; letter < row_letters; ++letter)
        rows_[row][letter / vector_lanes][letter % vector_lanes] = data.weight(row, letter);
    }
  }

  void score(const Group& group) {
    group_ = group;
    with_form<InLanes, 1>(data_, [&](auto* form) {
      using Form = std::remove_pointer_t<decltype(form)>;
      // A pair has the same total either way round, though not the same rounding.
      if constexpr (Form::sums_by_row) {
        if (holds_queries_) return sweep<Form, true>();
      }
      sweep<Form, false>();
    });
  }

 private:
  template <class Form, bool HoldsQuery>
  void sweep() {
    const FlushToZero in_padding(true);
    std::fill_n(totals_, group_.passing_count, LaneDoubles{});
    const std::int64_t length = group_.passing->length;
    LaneDoubles of_earlier_chunks{};
    for (std::int64_t first = 0;; first += chunk_letters) {
      read_chunk(first);
      const bool goes_on = first + chunk_letters < length;
      sweep_chunk<Form, HeldStrip<Form, strip_size, HoldsQuery>>(first > 0, goes_on);
      if (!goes_on) break;
      of_earlier_chunks.add(totals_[0]);
      totals_[0] = LaneDoubles{};
    }
    totals_[0].add(of_earlier_chunks);
    write_scores(Form::start_exponent);
  }

  template <class Form, class Held>
  SOFTSW_OUTLINE void sweep_chunk(bool resumes, bool goes_on) {
    using Link = typename Held::Flow;
    Form form(data_);
    const int steps = ends_[group_.passing_count - 1];
    std::fill_n(reinterpret_cast<Link*>(links_), steps, Link{});
    if (Held::passes_sums) std::fill_n(row_sums_, steps, InLanes::zero());
    const std::int64_t longest = group_.held->length;
    Held* saved =
        Scratch(spare_).take<Held>(resumes || goes_on ? divide_up(longest, strip_size) : 0);
    for (std::int64_t first = 0; first < longest; first += strip_size) {
      const LaneIntegers inside = make_profile(first);
      for (int nth = 0, step = 0; nth < group_.passing_count; ++nth) {
        Held strip = resumes ? saved[first / strip_size] : Held{};
        pass_through(form, strip, step, nth, inside);
        if (goes_on) saved[first / strip_size] = strip;
      }
      const std::int64_t end = first + strip_size;
      if (Held::passes_sums && (end % block_width == 0 || end >= longest)) take_row_sums();
    }
  }

  /// The letters of the nth passing sequence.
  template <class Form, class Held>
  SOFTSW_INLINE void pass_through(Form& form, Held& strip, int& step, int nth,
                                  LaneIntegers inside) {
    while (step < ends_[nth]) {
      const int end = smaller(step + block_width, ends_[nth]);
      // A profile's transitions leave the registers for no more.
      constexpr int at_once = is_of_profile<Form> ? 1 : letters_at_once;
      for (; at_once > 1 && step + at_once <= end; step += at_once)
        advance<at_once>(form, strip, step, inside);
      for (; step < end; ++step) advance<1>(form, strip, step, inside);
      if (!Held::passes_sums) strip.move_sums_to(totals_[nth]);
    }
  }

  template <int Count, class Form, class Held>
  SOFTSW_INLINE void advance(Form& form, Held& strip, int step, LaneIntegers inside) {
    auto* links = reinterpret_cast<typename Held::Flow*>(links_) + step;
    typename Held::Letter letters[Count];
    SOFTSW_UNROLL
    for (int nth = 0; nth < Count; ++nth) {
      if (!is_of_profile<Form>) letters[nth].weights = weights_[step + nth];
      assign(letters[nth].link, links[nth]);
      if (Held::passes_sums) letters[nth].sum = row_sums_[step + nth];
    }
    InLanes looked_up[strip_size];
    if constexpr (is_of_profile<Form>) {
      const ProfileRow& row = chunk_rows_[step];
      form.set(0, row);
      SOFTSW_UNROLL
      for (int k = 0; k < strip_size; ++k)
        looked_up[k] = {look_up_32(reinterpret_cast<const LaneFloats*>(row.letters), letters_[k])};
      letters[0].weights = looked_up;
    }
    strip.advance(form, letters, [&](int k) SOFTSW_LAMBDA { return inside > k; });
    SOFTSW_UNROLL
    for (int nth = 0; nth < Count; ++nth) {
      assign(links[nth], letters[nth].link);
      if (Held::passes_sums) row_sums_[step + nth] = letters[nth].sum;
    }
  }

  void take_row_sums() {
    for (int nth = 0, step = 0; nth < group_.passing_count; ++nth) {
      LaneDoubles total{};
      for (; step < ends_[nth]; ++step) {
        total.add(row_sums_[step]);
        row_sums_[step] = InLanes::zero();
      }
      totals_[nth].add(total);
    }
  }

  /// Lays the passing sequences end to end, from this position of each.
  void read_chunk(std::int64_t first) {
    if (data_.profile != nullptr) {
      chunk_rows_ = data_.profile + first;
      ends_[0] = int(smaller(group_.passing->length - first, chunk_letters));
      return;
    }
    int step = 0;
    std::uint32_t used = 0;
    for (int nth = 0; nth < group_.passing_count; ++nth) {
      const Span& passing = group_.passing[nth];
      for (std::int64_t at = first; at < smaller(passing.length, first + chunk_letters); ++at) {
        const int own = holds_queries_ ? data_.letter_at(passing, at) : data_.row_at(passing, at);
        used |= 1U << own;
        weights_[step++] = profile_[own];
      }
      ends_[nth] = step;
    }
    used_ = used;
  }

  /// For the strip from this position on. Returns how many positions each lane has left.
  SOFTSW_OUTLINE LaneIntegers make_profile(std::int64_t first) {
    if (first % word_positions == 0) read_held(first);
    const LaneIntegers inside = inside_ - int(first % word_positions);
    holds_queries_ ? transpose_rows(first) : look_up_letters(first, inside);
    return inside;
  }

  SOFTSW_INLINE void transpose_rows(std::int64_t first) {
    for (int k = 0; k < strip_size; ++k) {
      std::array<int, vector_lanes> own;
      for (int lane = 0; lane < vector_lanes; ++lane)
        own[lane] =
            lane < group_.held_count ? data_.row_at(group_.held[lane], first + k) : blank_code;
      for (int part = 0; part < row_vectors && used_ >> (part * vector_lanes) != 0; ++part) {
        LaneFloats square[vector_lanes];
        SOFTSW_UNROLL
        for (int lane = 0; lane < vector_lanes; ++lane) square[lane] = rows_[own[lane]][part];
        transpose<vector_lanes>(square);
        SOFTSW_UNROLL
        for (int nth = 0; nth < vector_lanes; ++nth)
          profile_[part * vector_lanes + nth][k] = {square[nth]};
      }
    }
  }

  /// A word has the codes of four positions, so a square of words is turned as one.
  void read_held(std::int64_t first) {
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    for (int lane = 0; lane < vector_lanes; ++lane) {
      const std::int64_t left = lane < group_.held_count ? group_.held[lane].length - first : 0;
      inside_[lane] = int(std::clamp<std::int64_t>(left, 0, word_positions));
      if (holds_queries_ || left <= 0) continue;
      const std::uint8_t* codes = data_.matches.letters.targets + group_.held[lane].start + first;
      left >= word_positions ? std::memcpy(&words_[lane], codes, word_positions)
                             : std::memcpy(&words_[lane], codes, left);
      __builtin_prefetch(codes + smaller<std::int64_t>(left, 2 * word_positions) - 1);
    }
    transpose<vector_lanes>(words_);
  }

  SOFTSW_INLINE void look_up_letters(std::int64_t first, LaneIntegers inside) {
    const LaneIntegers* words = words_ + first % word_positions / 4;
    const auto beyond = splat<LaneIntegers>(data_.matches.letters.count);
    LaneIntegers letters[strip_size];
    SOFTSW_UNROLL
    for (int k = 0; k < strip_size; ++k) {
      letters[k] = select(inside > k, smaller(words[k / 4] >> (k % 4 * 8) & 255, beyond),
                          splat<LaneIntegers>(blank_code));
    }
    if (data_.profile != nullptr) std::copy_n(letters, strip_size, letters_);
    for (std::uint32_t left = used_; left != 0; left &= left - 1) {
      const int row = __builtin_ctz(left);
      LaneFloats own[row_vectors];
      std::copy_n(rows_[row], row_vectors, own);
      SOFTSW_UNROLL
      for (int k = 0; k < strip_size; ++k) profile_[row][k] = {look_up_32(own, letters[k])};
    }
  }

  void write_scores(int start_exponent) const {
    for (int nth = 0; nth < group_.passing_count; ++nth) {
      const Span& passing = group_.passing[nth];
      for (int lane = 0; lane < group_.held_count; ++lane) {
        const Span& held = group_.held[lane];
        const PairLengths lengths = holds_queries_ ? PairLengths{held.length, passing.length}
                                                   : PairLengths{passing.length, held.length};
        data_.scores[held.place + passing.place] =
            data_.score(totals_[nth].of_lane[lane], start_exponent, lengths);
      }
    }
  }

  const StripData& data_;
  bool holds_queries_;
  Scratch spare_;
  Group group_;
  LaneFloats rows_[row_letters][row_vectors];
  /// The strip's weights against each letter or row that passes, and a bit for each that does.
  InLanes profile_[row_letters][strip_size];
  std::uint32_t used_ = 0;
  /// The next codes of the held targets, and how many of those positions each lane has.
  LaneIntegers words_[vector_lanes] = {};
  LaneIntegers inside_{};
  /// For a profile: the strip's letters, and the rows that pass.
  LaneIntegers letters_[strip_size];
  const ProfileRow* chunk_rows_ = nullptr;
  /// Of each step.
  const InLanes* weights_[chunk_letters];
  InLanes links_[2 * chunk_letters];
  InLanes row_sums_[chunk_letters];
  /// Of each passing sequence: the step after its last, and the weight of its pairs' alignments.
  int ends_[most_passing];
  LaneDoubles totals_[most_passing];
};

std::int64_t VectorSweep::scratch_bytes(std::int64_t longest) {
  const std::int64_t saved =
      longest > chunk_letters ? smaller(longest, longest_held) / strip_size + 2 : 1;
  return std::int64_t(sizeof(State) + alignof(State) + saved * sizeof(LargestStrip));
}

VectorSweep::VectorSweep(const StripData& data, bool holds_queries, Scratch scratch)
    : state_(scratch.take<State>(1)) {
  new (state_) State(data, holds_queries, scratch);
}

void VectorSweep::score(const Group& group) { state_->score(group); }

}  // namespace softsw::detail
