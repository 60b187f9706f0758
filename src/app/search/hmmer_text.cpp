#include "app/search/hmmer_text.hpp"

#include "app/search/profile_math.hpp"
#include "app/search/words.hpp"
#include "base/text.hpp"

#include <charconv>
#include <cmath>
#include <iomanip>
#include <locale>
#include <numeric>
#include <sstream>
#include <tuple>

namespace softsw::search_detail {
namespace {

/// Enough to recognise it in a message.
std::string_view start_of(std::string_view word) { return word.substr(0, 40); }

class HmmerParser {
 public:
  explicit HmmerParser(io::LineReader& lines) : lines_(lines) {}

  io::Record read() {
    read_header();
    next();
    if (next() == "COMPO") next();
    // A local path neither begins nor ends in a gap, and insertions score as the background.
    std::ignore = probabilities<Shares>(0);
    next();
    std::ignore = probabilities<StepShares>(0);
    std::vector<Profile::Position> positions;
    while (next() != "//") positions.push_back(read_position());
    if (std::int64_t(positions.size()) != record_.length)
      refuse("the model ends after ", positions.size(), " positions, but its LENG is ",
             record_.length);
    record_.profile = std::make_shared<Profile>(profile_of(std::move(positions)));
    return std::move(record_);
  }

 private:
  /// Moves to the next line that is not blank, and returns its first word.
  std::string_view next() {
    do {
      if (!lines_.next(line_)) refuse("the file ends inside a model, before its //");
      split(line_, words_);
    } while (words_.empty());
    return words_.front();
  }

  void read_header() {
    std::string alphabet;
    for (std::string_view tag; (tag = next()) != "HMM";) {
      const std::string_view value = words_.size() > 1 ? words_[1] : "";
      if (tag == "//" || tag.substr(0, 5) == "HMMER")
        refuse("the model has no line that begins with HMM");
      if (tag == "NAME") record_.name = detail::plain_text(std::string(value));
      if (tag == "ALPH")
        std::transform(value.begin(), value.end(), std::back_inserter(alphabet), detail::to_upper);
      if (tag == "CONS") has_consensus_ = value == "yes";
      if (tag != "LENG") continue;
      const char* end = std::from_chars(value.begin(), value.end(), record_.length).ptr;
      if (end != value.end() || record_.length < 1 || record_.length > most_profile_positions)
        refuse("LENG is '", start_of(value), "', but must be a count from 1 to ",
               most_profile_positions);
    }
    if (record_.name.empty() || record_.length == 0 || alphabet.empty())
      refuse("a model needs NAME, LENG and ALPH before this line");
    if (alphabet != "AMINO")
      refuse("the model's ALPH is ", start_of(alphabet), ", but profiles are for proteins alone");
    std::string letters;
    for (std::size_t nth = 1; nth < words_.size(); ++nth) letters += words_[nth];
    if (letters != detail::amino_acids)
      refuse("the letters must be ", detail::amino_acids, ", in that order");
  }

  Profile::Position read_position() {
    const auto number = std::int64_t(record_.letters.size()) + 1;
    if (number > record_.length)
      refuse("the model goes on past its LENG of ", record_.length, ", with no //");
    if (words_.front() != std::to_string(number))
      refuse("position ", number, " must come here, and not '", start_of(words_.front()), "'");
    const auto letters = probabilities<Shares>(1);
    check_sum(letters, 0, Profile::letters);
    constexpr std::size_t consensus_word = Profile::letters + 2;
    const char named = has_consensus_ && words_.size() > consensus_word
                           ? detail::to_upper(words_[consensus_word][0])
                           : '-';
    record_.letters += named >= 'A' && named <= 'Z'
                           ? named
                           : detail::amino_acids[std::max_element(letters.begin(), letters.end()) -
                                                 letters.begin()];
    next();
    if (words_.size() != Profile::letters) std::ignore = probabilities<Shares>(0);
    next();
    const auto steps = probabilities<StepShares>(0);
    for (const auto [first, end] : steps_by_state) check_sum(steps, first, end);
    return position_of(letters, steps);
  }

  /// The words from `first` on are -ln p, or * for 0. Only a line with a label has words after
  /// them.
  template <class Array>
  [[nodiscard]] Array probabilities(std::size_t first) const {
    Array all{};
    if (words_.size() < first + all.size() || (first == 0 && words_.size() > all.size()))
      refuse("it has ", words_.size() - first, " values, but needs ", all.size());
    for (std::size_t nth = 0; nth < all.size(); ++nth) {
      const std::string_view word = words_[first + nth];
      float cost = -1;
      if (word == "*") continue;
      if (std::from_chars(word.begin(), word.end(), cost).ptr != word.end() || !(cost > -1e-4F))
        refuse("'", start_of(word), "' is neither * nor minus the logarithm of a probability");
      all[nth] = std::exp(-cost);
    }
    return all;
  }

  template <class Array>
  static void check_sum(const Array& all, int first, int end) {
    const double sum = std::accumulate(all.begin() + first, all.begin() + end, 0.0);
    if (std::abs(sum - 1) > 0.01)
      refuse("the probabilities of values ", first + 1, " to ", end, " sum to ", sum, ", not 1");
  }

  io::LineReader& lines_;
  std::string line_;
  std::vector<std::string_view> words_;
  io::Record record_;
  bool has_consensus_ = false;
};

}  // namespace

io::Record read_hmmer(io::LineReader& lines, const std::string& first) {
  if (first.rfind("HMMER3/", 0) != 0) {
    refuse("a model must begin with HMMER3/",
           first.rfind("HMMER2", 0) == 0 ? ": hmmconvert makes that from HMMER 2's" : "");
  }
  return HmmerParser(lines).read();
}

std::string hmmer_text(const io::Record& record) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(5) << "HMMER3/f [softsw]\nNAME  " << record.name
       << "\nLENG  " << record.length
       << "\nALPH  amino\nRF    no\nMM    no\nCONS  yes\nCS    no\nMAP   no\nHMM     ";
  for (const char letter : detail::amino_acids) text << std::setw(9) << letter;
  text << "\n            m->m     m->i     m->d     i->m     i->i     d->m     d->d\n";
  const auto print = [&](const std::string& label, const auto& probabilities) -> std::ostream& {
    text << std::setw(7) << label << ' ';
    for (const double each : probabilities) {
      text << ' ' << std::setw(8);
      each > 0 ? text << std::abs(std::log(each)) : text << '*';
    }
    return text;
  };
  print("", background_shares()) << '\n';
  print("", StepShares{1, 0, 0, 1, 0, 1, 0}) << '\n';
  for (std::int64_t at = 0; at < record.length; ++at) {
    const Profile::Position& position = record.profile->positions[at];
    StepShares steps{1, 0, 0, 1, 0, 1, 0};
    for (int step = 0; step < Profile::step_count && at + 1 < record.length; ++step)
      steps[step] = std::exp(position.steps[step]);
    print(std::to_string(at + 1), shares_of(position))
        << "      - " << (record.letters[at] == '*' ? 'X' : record.letters[at]) << " - - -\n";
    print("", background_shares()) << '\n';
    print("", steps) << '\n';
  }
  return text.str() + "//\n";
}

}  // namespace softsw::search_detail
