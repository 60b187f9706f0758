#include "app/align/report.hpp"

#include "app/align/a3m.hpp"
#include "app/align/cigar.hpp"
#include "app/align/strands.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>

namespace softsw::align {
namespace {

constexpr int float_digits = std::numeric_limits<float>::max_digits10;
constexpr int evalue_digits = 4;
constexpr int unknown_mapping_quality = 255;
constexpr std::string_view secondary_tag = "\ttp:A:S";

/// Readers take a name that begins with one of these for a comment or a formula, unless an
/// apostrophe comes first. Names that have one there already get another, so that all can be told
/// apart.
std::string as_text(const std::string& name, std::string_view signs) {
  const std::size_t first = name.find_first_not_of('\'');
  return first != std::string::npos && detail::contains(signs, name[first]) ? '\'' + name : name;
}

/// For a table that has no quoting.
std::string bare(const std::string& name) { return as_text(name, "#=+-@\""); }

/// Positions [begin, end) of a sequence as it was given.
struct Span {
  std::int64_t begin;
  std::int64_t end;

  /// From 1, with both ends in. A side with no letters has two zeros.
  void print(std::ostream& out, bool counts_down = false) const {
    const auto [first, last] = begin < end ? Span{begin + 1, end} : Span{0, 0};
    out << '\t' << (counts_down ? last : first) << '\t' << (counts_down ? first : last);
  }
};

/// One line of any table.
class Row {
 public:
  Row(const RecordPair& pair, const Aligned& aligned, const StrandHit& hit, std::int64_t number,
      const Counts& counts)
      : pair_(pair),
        score_(aligned.score),
        significance_(hit.significance ? hit.significance : aligned.significance),
        hit_(hit),
        number_(number),
        counts_(counts),
        query_{hit.row_begin, hit.row_end},
        target_{hit.column_begin, hit.column_end} {
    if (hit.is_reverse)
      query_ = {pair.query->length - hit.row_end, pair.query->length - hit.row_begin};
  }

  void print(std::ostream& out, HitColumns columns, const Method& method) const {
    if (columns == HitColumns::paf) return print_paf(out);
    if (columns == HitColumns::blast6) return print_blast6(out);
    if (columns == HitColumns::a3m) return print_a3m(out);
    print_name(out, pair_.query->name);
    print_name(out << '\t', pair_.target->name);
    if (columns == checkpointed_blast_columns) print_blast_columns(out);
    out << std::setprecision(float_digits) << '\t' << score_;
    if (columns == HitColumns::alignment) {
      query_.print(out);
      target_.print(out);
      if (method.scoring.table) out << '\t' << counts_.identity();
      out << '\t' << float(hit_.confidence) << '\t' << (hit_.cigar.empty() ? "*" : hit_.cigar);
    }
    if (method.strand) out << '\t' << strand();
    if (method.hits) out << '\t' << number_ << '\t' << float(hit_.score);
    if (significance_) print_evalue(print_bits(out << '\t') << '\t');
    out << '\n';
  }

 private:
  [[nodiscard]] char strand() const { return hit_.is_reverse ? '-' : '+'; }

  std::ostream& print_bits(std::ostream& out) const {
    return out << std::fixed << std::setprecision(1) << significance_->bits << std::defaultfloat;
  }

  /// Readers may refuse a subnormal number.
  std::ostream& print_evalue(std::ostream& out) const {
    const double evalue = std::exp(significance_->log_evalue);
    return out << std::setprecision(evalue_digits) << (std::isnormal(evalue) ? evalue : 0);
  }

  void print_blast6(std::ostream& out) const {
    print_blast_columns(out << bare(pair_.query->name) << '\t' << bare(pair_.target->name));
    print_bits(print_evalue(out << '\t') << '\t') << '\n';
  }

  /// BLAST shows the reverse strand by counting down the target.
  void print_blast_columns(std::ostream& out) const {
    out << std::fixed << std::setprecision(3) << '\t' << 100 * counts_.identity()
        << std::defaultfloat << '\t' << counts_.steps << '\t' << counts_.matches - counts_.identical
        << '\t' << counts_.gaps;
    query_.print(out);
    target_.print(out, hit_.is_reverse);
  }

  void print_a3m(std::ostream& out) const {
    if (counts_.matches == 0) return;
    out << '>' << pair_.target->name << ' ' << target_.begin + 1 << '-' << target_.end;
    if (significance_) print_evalue(out << " evalue=");
    out << '\n' << a3m_row(pair_, hit_) << '\n';
  }

  void print_paf(std::ostream& out) const {
    if (counts_.matches == 0) return;
    const auto print_side = [&](const io::Record& record, const Span& span) {
      out << bare(record.name) << '\t' << record.length << '\t' << span.begin << '\t' << span.end
          << '\t';
    };
    print_side(*pair_.query, query_);
    out << strand() << '\t';
    print_side(*pair_.target, target_);
    out << counts_.identical << '\t' << counts_.steps << '\t' << unknown_mapping_quality
        << "\tNM:i:" << counts_.steps - counts_.identical << secondary_tag
        << std::setprecision(float_digits) << "\tsc:f:" << score_
        << "\tcf:f:" << float(hit_.confidence) << "\tcg:Z:" << hit_.cigar;
    if (significance_) print_evalue(print_bits(out << "\tbs:f:") << "\tev:f:");
    out << '\n';
  }

  const RecordPair& pair_;
  float score_;
  std::optional<Significance> significance_;
  const StrandHit& hit_;
  std::int64_t number_;
  Counts counts_;
  Span query_;
  Span target_;
};

}  // namespace

std::string exact_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

void print_name(std::ostream& out, const std::string& given) {
  const std::string name = as_text(given, "#=+-@");
  // They take a bare quote for the start of a field that runs on over rows.
  name.find('"') == std::string::npos ? out << name : out << std::quoted(name, '"', '"');
}

void print_header(std::ostream& out, HitColumns columns, const Method& method) {
  if (columns >= HitColumns::paf) return;
  out << (columns == checkpointed_blast_columns
              ? "qseqid\tsseqid\tpident\tlength\tmismatch\tgapopen\tqstart"
                "\tqend\tsstart\tsend\tscore"
              : "query\ttarget\tscore");
  if (columns == HitColumns::alignment) {
    out << "\tquery_start\tquery_end\ttarget_start\ttarget_end"
        << (method.scoring.table ? "\tidentity" : "") << "\tconfidence\tcigar";
  }
  out << (method.strand ? "\tstrand" : "") << (method.hits ? "\thit\thit_score" : "")
      << (method.has_evalues ? "\tbits\tevalue" : "") << '\n';
}

void print_rows(std::ostream& out, const RecordPair& pair, const Aligned& aligned,
                HitColumns columns, const Method& method) {
  if (columns == HitColumns::score) {
    const StrandHit none{{}, aligned.is_reverse};
    return Row(pair, aligned, none, 1, {}).print(out, columns, method);
  }
  const auto& table = method.scoring.table;
  const AlignedQuery query(pair, aligned);
  std::int64_t number = 0;
  for (const StrandHit& hit : aligned.hits) {
    const Counts counts = pair.target->letters.empty()
                              ? counts_of(hit)
                              : counts_of(hit, query.of(hit), *pair.target,
                                          table ? table->alphabet() : Alphabet::protein);
    Row(pair, aligned, hit, ++number, counts).print(out, columns, method);
  }
}

void mark_primary(std::string& paf, std::size_t first) {
  paf[paf.find(secondary_tag, first) + secondary_tag.size() - 1] = 'P';
}

void QueryPaf::add(const RecordPair& pair, const Aligned& aligned, const Method& method) {
  std::ostringstream out;
  print_rows(out, pair, aligned, HitColumns::paf, method);
  const std::string rows = out.str();
  if (!rows.empty() && (rows_.empty() || aligned.score > best_score_)) {
    best_ = rows_.size();
    best_score_ = aligned.score;
  }
  rows_ += rows;
}

void QueryPaf::end_query(std::ostream& out) {
  if (!rows_.empty()) mark_primary(rows_, best_);
  out << rows_;
  rows_.clear();
}

}  // namespace softsw::align
