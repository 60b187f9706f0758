#pragma once

#include "app/io/npy.hpp"
#include "command_path.hpp"
#include "files.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <iterator>
#include <map>

// Each stands between single quotes in a shell line. The two variables find a build that has moved.
#define SOFTSW_COMMAND R"('"$SOFTSW_BIN"'/softsw)"
#define SOFTSW_COMMAND_WITHOUT_MPI SOFTSW_COMMAND "_without_mpi"
#define SOFTSW_SEARCH_EXAMPLE SOFTSW_COMMAND "_search_example"
#define SOFTSW_SOURCE_DIR R"('"$SOFTSW_SOURCE"')"

namespace softsw::test {

inline constexpr bool has_plots = SOFTSW_HAS_PLOTS;

// A refusal must not need much memory. The sanitizers and CUDA map far more than they use, and each
// thread maps some for OpenBLAS.
#if defined(__SANITIZE_ADDRESS__) || SOFTSW_HAS_CUDA
inline const std::string memory_cap;
#else
inline const std::string memory_cap = "export OMP_NUM_THREADS=2; ulimit -v 1000000; ";
#endif

/// Runs the softsw command through a shell, as a user does.
class CommandTest : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  /// In the shell line, `softsw` is the command under test.
  Outcome run(const std::string& line) {
    setenv("SOFTSW_BIN", SOFTSW_BUILT_BIN, 0);
    setenv("SOFTSW_SOURCE", SOFTSW_BUILT_SOURCE, 0);
    const std::string script = "softsw() { '" SOFTSW_COMMAND "' \"$@\"; }; cd '" + folder_.path() +
                               "' && { " + line + "; } >out 2>err";
    const int status = std::system(script.c_str());
    return {WEXITSTATUS(status), folder_.read("out"), folder_.read("err")};
  }

  /// Each column's cells, by its name.
  std::map<std::string, std::vector<std::string>> table(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream text(outcome.out);
    std::string header;
    std::getline(text, header);
    std::istringstream names_text(header);
    const std::vector<std::string> names(std::istream_iterator<std::string>(names_text), {});
    std::map<std::string, std::vector<std::string>> columns;
    std::size_t nth = 0;
    for (std::string cell; text >> cell; ++nth) columns[names[nth % names.size()]].push_back(cell);
    return columns;
  }

  static std::vector<float> floats(const std::vector<std::string>& cells) {
    std::vector<float> values;
    values.reserve(cells.size());
    for (const std::string& cell : cells) values.push_back(std::stof(cell));
    return values;
  }

  std::vector<float> saved(const std::string& name, const std::vector<std::int64_t>& shape) {
    io::NpyReader reader(folder_.path(name));
    EXPECT_EQ(reader.header().shape, shape) << name;
    return reader.read_values<float>();
  }

  void refuses(int status, const std::string& cause, const std::string& line) {
    const Outcome outcome = run(memory_cap + line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }

  /// Open MPI keeps memory that LeakSanitizer reports.
  static std::string on_ranks(int count) {
    return "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
           "OMPI_MCA_rmaps_base_oversubscribe=1 "
           "ASAN_OPTIONS=detect_leaks=0 OMP_WAIT_POLICY=passive '" SOFTSW_MPIEXEC "' -n " +
           std::to_string(count) + " ";
  }

  TemporaryFolder folder_;
};

}  // namespace softsw::test
