// Python runs an alignment or a search step by step. Between steps nothing is held, so signals are
// handled, and other threads may call softsw or fork.

#include "python/sequences.hpp"

#include "app/align/pair_driver.hpp"
#include "app/align/protein_table.hpp"
#include "app/align/report.hpp"
#include "app/call/runtime.hpp"
#include "app/call/session.hpp"
#include "app/search/driver.hpp"
#include "app/search/progress.hpp"
#include "python/gil.hpp"
#include "python/sequence_options.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <memory>
#include <sstream>
#include <utility>

namespace nb = nanobind;

namespace softsw::python {
namespace {

using io::RecordSet;
using Strings = std::vector<std::string>;

std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// Without the GIL. Any failure is an Error.
void in_pythons_terms(const std::function<void()>& work) {
  try {
    without_gil(work);
  } catch (const std::exception& error) {
    refuse(with_keywords(io::cause_of(error)));
  }
}

/// What a step has to tell.
struct News {
  std::string table;
  Strings warnings;
  std::ostringstream progress;
};

/// Its calls are made on Kokkos's thread.
class Steps {
 public:
  virtual ~Steps() = default;
  /// Returns whether that was the last.
  virtual bool take_next(const std::string& backend) = 0;
  virtual void save() {}

  News news;
};

class AlignSteps final : public Steps {
 public:
  AlignSteps(align::AlignRequest request, RecordSet queries, RecordSet targets)
      : request_(std::move(request)), queries_(std::move(queries)), targets_(std::move(targets)) {}

  bool take_next(const std::string& backend) override {
    std::ostringstream table;
    if (!driver_) {
      request_.backend = backend;
      const auto& method = driver_.emplace(request_, queries_, targets_).aligner().method();
      warn(method.scoring.warnings);
      align::print_header(table, request_.columns, method);
    }
    driver_->run_some(
        [&](std::int64_t, const align::RecordPair& pair, const align::Aligned& aligned) {
          // As in a search, embedded proteins that have no alignment have no row.
          if (queries_.proteins && aligned.score == -HUGE_VALF) return;
          align::print_rows(table, pair, aligned, request_.columns, driver_->aligner().method());
        });
    std::istringstream lines(table.str());
    for (std::string line; std::getline(lines, line); news.table += '\n')
      news.table += queries_.proteins
                        ? align::with_letters(line, *queries_.proteins, *targets_.proteins)
                        : line;
    if (driver_->is_done()) warn(driver_->finish());
    return driver_->is_done();
  }

 private:
  void warn(const Strings& more) {
    news.warnings.insert(news.warnings.end(), more.begin(), more.end());
  }

  align::AlignRequest request_;
  RecordSet queries_;
  RecordSet targets_;
  std::optional<align::PairDriver> driver_;
};

class SearchSteps final : public Steps {
 public:
  SearchSteps(Search request, search_detail::Opened opened, double progress_seconds)
      : request_(std::move(request)),
        opened_(std::move(opened)),
        display_(news.progress, false, progress_seconds) {
    request_.queries.path = opened_.queries.name();
    request_.targets.path = opened_.targets.name();
    request_.on_start = [this](const SearchStart& start) {
      news.warnings.insert(news.warnings.end(), start.warnings.begin(), start.warnings.end());
      if (start.resumes) news.progress << "softsw: resuming from the checkpoint\n";
    };
    request_.on_progress = [this](const SearchProgress& progress) { display_.show(progress); };
  }

  bool take_next(const std::string& backend) override {
    request_.backend = backend;
    if (!rounds_) rounds_ = search_detail::begin(request_, alone_, opened_, &news.table);
    const auto summary = rounds_->run_next();
    if (!summary) return false;
    if (summary->touches_band) news.warnings.push_back(search_detail::band_warning());
    if (summary->cut_queries > 0)
      news.warnings.push_back(search_detail::cut_note(summary->cut_queries));
    search_detail::print_summary(news.progress, *summary);
    return true;
  }

  void save() override {
    if (rounds_) rounds_->save();
  }

 private:
  Search request_;
  search_detail::Opened opened_;
  search_detail::ProgressDisplay display_;
  /// Even under mpirun, each Python process has a search of its own.
  search_detail::Ranks alone_;
  std::unique_ptr<search_detail::Rounds> rounds_;
};

/// `stop` may be called while a step is under way on another thread, and then waits for it.
class SteppedRun {
 public:
  SteppedRun(std::unique_ptr<Steps> steps, std::string backend, int threads)
      : steps_(std::move(steps)), backend_(std::move(backend)), threads_(threads) {}

  nb::tuple step() {
    News news;
    bool is_done = true;
    with_steps([&](std::unique_ptr<Steps> steps, const std::string& backend) {
      is_done = steps->take_next(backend);
      std::swap(news, steps->news);
      if (!std::exchange(has_begun_, true)) check_threads(backend, news.warnings);
      if (!is_done) steps_ = std::move(steps);
    });
    for (std::string& warning : news.warnings) warning = with_keywords(warning);
    return nb::make_tuple(is_done, nb::bytes(news.table.data(), news.table.size()), news.warnings,
                          news.progress.str());
  }

  void stop() {
    with_steps([](std::unique_ptr<Steps> steps, const std::string&) { steps->save(); });
  }

 private:
  /// The steps end with `use`, unless it puts them back. So what has failed is never saved.
  void with_steps(const std::function<void(std::unique_ptr<Steps>, const std::string&)>& use) {
    in_pythons_terms([&] {
      jobs::with_backend(backend_, threads_, [&](const std::string& backend) {
        if (steps_) use(std::move(steps_), backend);
      });
    });
  }

  void check_threads(const std::string& backend, Strings& warnings) const {
    const int pool = jobs::backend_threads(backend);
    if (threads_ == 0 || threads_ == pool || backend_ == "serial" || jobs::is_gpu(backend)) return;
    warnings.push_back(joined("threads is ", threads_,
                              ", but an earlier call or a fork has fixed this process's at ",
                              pool));
  }

  std::unique_ptr<Steps> steps_;
  std::string backend_;
  int threads_;
  bool has_begun_ = false;
};

using Keywords = std::map<std::string, nb::bytes>;

SequenceOptions options_of(const Keywords& keywords) {
  std::map<std::string, std::string> words;
  for (const auto& [name, word] : keywords) words[name] = string_of(word);
  return SequenceOptions(std::move(words));
}

SteppedRun begin_align(const RecordSet& queries, const RecordSet& targets,
                       const Keywords& keywords) {
  const SequenceOptions options = options_of(keywords);
  const align::AlignRequest request = options.for_align();
  return {std::make_unique<AlignSteps>(request, queries, targets), request.backend,
          options.threads()};
}

SteppedRun begin_search(const RecordSet& queries, const RecordSet& targets,
                        const Keywords& keywords) {
  const SequenceOptions options = options_of(keywords);
  const Search request = options.for_search();
  return {std::make_unique<SearchSteps>(request, search_detail::Opened{queries, targets},
                                        options.progress_seconds()),
          request.backend, options.threads()};
}

RecordSet open_file(const nb::bytes& path) {
  RecordSet records;
  in_pythons_terms(
      [&, name = string_of(path)] { records.sequences = io::SequenceFile::open(name); });
  return records;
}

RecordSet open_queries(const nb::bytes& path) {
  RecordSet records;
  in_pythons_terms([&, name = string_of(path)] { records.unread.emplace(name); });
  return records;
}

RecordSet open_text(const std::string& name, const nb::bytes& text) {
  const io::InputFile file(name, string_of(text));
  RecordSet records;
  in_pythons_terms([&] { records.sequences = io::SequenceFile::open(file); });
  return records;
}

template <class Value, int Axes>
using Held = nb::ndarray<const Value, nb::ndim<Axes>, nb::c_contig, nb::device::cpu>;

/// It holds only the address of the vectors or codes, since to let go of an array takes the GIL.
template <class Value>
RecordSet open_proteins(const std::string& name, bool are_queries, Strings letters,
                        const Held<Value, 2>& stored, const Held<float, 3>& books,
                        const std::string& model) {
  const auto values = [data = stored.data()](std::int64_t first, std::int64_t count) {
    return std::vector<float>(data + first, data + first + count);
  };
  io::Codebooks codebooks{std::int64_t(books.shape(2)),
                          {books.data(), books.data() + books.size()}};
  const bool is_compact = sizeof(Value) == 1;
  if (stored.shape(1) != (is_compact ? io::Codebooks::books : books.shape(2)) ||
      books.shape(0) * books.shape(1) !=
          (is_compact ? io::Codebooks::books * io::Codebooks::entries : 0))
    refuse(name, " does not have the shapes that embed gives");
  RecordSet records{
      {},
      std::make_shared<io::EmbeddedProteins>(name, model, are_queries, Strings(),
                                             std::move(letters), std::move(codebooks), values)};
  if (records.census().positions != std::int64_t(stored.shape(0)))
    refuse(name, " has ", stored.shape(0), " vectors for ", records.census().positions, " letters");
  return records;
}

/// The names, the letters and the warnings.
nb::tuple read_all(const RecordSet& records) {
  Strings names;
  Strings letters;
  in_pythons_terms([&] {
    for (const auto next = records.reader();
         std::int64_t(names.size()) < records.census().records;) {
      io::Record record = next();
      names.push_back(std::move(record.name));
      letters.push_back(std::move(record.letters));
    }
  });
  return nb::make_tuple(names, letters,
                        records.sequences ? records.sequences->warnings : Strings());
}

}  // namespace

void bind_sequences(nb::module_& module) {
  using nb::arg;
  // A step that Ctrl-C has left behind may outlast Python.
  nb::set_leak_warnings(false);
  nb::class_<RecordSet>(module, "RecordSet")
      .def_static("of_file", open_file, arg("path"))
      .def_static("of_query_file", open_queries, arg("path"))
      .def_static(
          "of_query_text",
          [](const std::string& name, const nb::bytes& text) {
            return RecordSet{{}, {}, io::InputFile(name, string_of(text))};
          },
          arg("name"), arg("text"))
      .def_static("of_text", open_text, arg("name"), arg("text"))
      .def_static("of_proteins", open_proteins<float>, arg("name"), arg("are_queries"),
                  arg("letters"), arg("stored").noconvert(), arg("codebooks"), arg("model"),
                  nb::keep_alive<0, 4>())
      .def_static("of_proteins", open_proteins<std::uint8_t>, arg("name"), arg("are_queries"),
                  arg("letters"), arg("stored").noconvert(), arg("codebooks"), arg("model"),
                  nb::keep_alive<0, 4>())
      .def("read", read_all);
  nb::class_<SteppedRun>(module, "SteppedRun")
      .def("step", &SteppedRun::step)
      .def("stop", &SteppedRun::stop);
  for (const auto& [name, begin] :
       {std::pair("align", &begin_align), std::pair("search", &begin_search)}) {
    module.def(name, begin, arg("queries"), arg("targets"), arg("options"), nb::keep_alive<0, 1>(),
               nb::keep_alive<0, 2>());
  }
}

}  // namespace softsw::python
