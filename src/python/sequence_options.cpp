#include "python/sequence_options.hpp"

#include "app/align/choices.hpp"
#include "app/call/option_words.hpp"
#include "app/call/session.hpp"
#include "app/search/progress.hpp"
#include "app/search/setup.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace softsw::python {
namespace {

std::string keyword_of(std::string flag) {
  std::replace(flag.begin(), flag.end(), '-', '_');
  return flag;
}

template <class Number>
std::optional<Number> parsed(const std::string& word) {
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && *end == '\0' ? std::optional(value) : std::nullopt;
}

}  // namespace

SequenceOptions::SequenceOptions(std::map<std::string, std::string> words)
    : words_(std::move(words)) {
  for (const auto& [one, other] : align::exclusive_options) {
    if (text(keyword_of(one)) && text(keyword_of(other)))
      refuse(keyword_of(one), " excludes ", keyword_of(other));
  }
}

std::optional<std::string> SequenceOptions::text(const std::string& name) const {
  const auto found = words_.find(name);
  if (found == words_.end()) return {};
  if (found->second.empty()) refuse(name, " is an empty string. For its default, leave it out");
  return found->second;
}

std::optional<double> SequenceOptions::number(const std::string& name) const {
  const auto word = text(name);
  if (!word) return {};
  if (const auto value = parsed<double>(*word)) return value;
  refuse(name, ": '", *word, "' is not a number");
}

std::optional<std::int64_t> SequenceOptions::count(const std::string& name) const {
  const auto word = text(name);
  if (!word) return {};
  if (const auto value = parsed<std::int64_t>(*word); value > 0) return value;
  refuse(name, " must be a whole number from 1, not '", *word, "'");
}

template <class Value>
std::optional<Value> SequenceOptions::choice(const std::string& name,
                                             const detail::Names<Value>& names) const {
  const auto word = text(name);
  return word ? std::optional(detail::named(name, *word, names)) : std::nullopt;
}

bool SequenceOptions::is_set(const std::string& name) const {
  return choice<bool>(name, {{"True", true}, {"1", true}, {"False", false}, {"0", false}})
      .value_or(false);
}

template <class Wanted>
Wanted SequenceOptions::shared() const {
  Wanted request;
  request.scoring = {choice("alphabet", align::alphabet_names),
                     text("matrix"),
                     number("match"),
                     number("mismatch"),
                     number("gap"),
                     number("gap_open"),
                     number("gap_extend"),
                     number("temperature")};
  for (const std::string& name : jobs::option_names()) {
    if (const auto word = text(name)) jobs::set_option(request.options, name, *word);
  }
  request.backend = text("backend").value_or("");
  if (is_set("score_only")) request.columns = HitColumns::score;
  request.decoder = choice("decode", align::path_names);
  request.span_cost = number("span_cost").value_or(request.span_cost);
  request.strand = choice("strand", detail::strand_names);
  request.hits = count("hits");
  return request;
}

align::AlignRequest SequenceOptions::for_align() const {
  auto request = shared<align::AlignRequest>();
  request.is_paired = is_set("paired");
  request.posterior = text("posterior");
  request.matches = text("matches");
  request.least_probability = number("least_probability").value_or(request.least_probability);
  return request;
}

Search SequenceOptions::for_search() const {
  auto request = shared<Search>();
  request.top = count("top");
  request.evalue = number("evalue");
  request.rank = choice("rank", align::rank_names);
  request.database_size = count("database_size");
  request.is_profile = is_set("profile");
  request.iterations = count("iterations").value_or(request.iterations);
  request.save_profile = text("save_profile");
  if (is_set("a3m")) request.columns = HitColumns::a3m;
  request.exclude_self = is_set("exclude_self");
  request.checkpoint = text("checkpoint").value_or("");
  request.checkpoint_every = number("checkpoint_every").value_or(request.checkpoint_every);
  search_detail::rank_named_model(
      request, [this](const std::string& flag) { return text(keyword_of(flag)).has_value(); });
  return request;
}

int SequenceOptions::threads() const {
  const std::int64_t threads = count("threads").value_or(0);
  if (threads > jobs::most_threads)
    refuse("threads must be at most ", jobs::most_threads, ", not ", threads);
  return int(threads);
}

double SequenceOptions::progress_seconds() const {
  return number("progress_every").value_or(search_detail::usual_progress_seconds);
}

std::string with_keywords(std::string message) {
  message.insert(0, " ");
  for (auto at = message.find(" --"); at != std::string::npos; at = message.find(" --", at + 1)) {
    const std::size_t size =
        message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at + 3) - at - 3;
    message.replace(at + 1, size + 2, keyword_of(message.substr(at + 3, size)));
  }
  return detail::plain_text(message.substr(1));
}

}  // namespace softsw::python
