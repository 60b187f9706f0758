// The examples in the README and the manual.

#include "support/command.hpp"

#include <algorithm>

namespace softsw::test {
namespace {

class Manual : public CommandTest {
 protected:
  /// The text of these files, with no line indented.
  std::string text_of(const std::string& files) {
    return run("(cd '" SOFTSW_SOURCE_DIR "' && sed -s 's/^ *//; $G' " + files + ")").out;
  }

  std::vector<std::string> blocks(const std::string& language) {
    const std::string text = text_of("README.md docs/*.md");
    const std::string fence = "```" + language + "\n";
    std::vector<std::string> found;
    for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
      at += fence.size();
      found.push_back(text.substr(at, text.find("```", at) - at));
    }
    EXPECT_FALSE(found.empty()) << language;
    return found;
  }
};

TEST_F(Manual, ItsCppAndCMakeAreTakenFromFilesThatAreBuilt) {
  const std::string built = text_of("docs/*.cpp docs/*.c tests/consumer/CMakeLists.txt");
  for (const char* language : {"c", "cpp", "cmake"}) {
    for (const std::string& block : blocks(language))
      EXPECT_NE(built.find(block), std::string::npos) << block;
  }
}

TEST_F(Manual, ItsTablesStandApartAndTheReadmesAreCurrent) {
  const std::string figures = text_of("docs/performance.md");
  std::istringstream lines(text_of("README.md docs/*.md"));
  std::string previous;
  bool is_in_readme = true;
  for (std::string line; std::getline(lines, line); previous = line) {
    is_in_readme &= line.rfind("# ", 0) != 0 || line == "# softsw";
    if (line.empty() || previous.empty()) continue;
    EXPECT_EQ(line[0] == '|' && line.back() == '|', previous[0] == '|' && previous.back() == '|')
        << "a table touches a paragraph:\n"
        << previous << '\n'
        << line;
    if (!is_in_readme || line[0] != '|' || line.find("](") != std::string::npos) continue;
    const bool has_figure = line.find_first_of("0123456789") != std::string::npos;
    EXPECT_TRUE(!has_figure || figures.find(line) != std::string::npos) << "stale: " << line;
  }
}

TEST_F(Manual, ItsCommandsRun) {
  const std::vector<float> values(24, 0.5);
  folder_.write("scores.npy", npy("<f4", "(2, 3, 4)", bytes_of(values)));
  folder_.write("lengths.npy", npy("<i4", "(2, 2)", bytes_of<int>({3, 3, 1, 2})));
  folder_.write("packed.npy", npy("<f4", "(6, 4)", bytes_of(values)));
  folder_.write("packed-lengths.npy", npy("<i4", "(2,)", bytes_of<int>({2, 4})));
  folder_.write("reads.fa", ">read\nTTGCAGGTCATCGA\n");
  folder_.write("amplicons.fa", ">amplicon\nAATCGATGACCTGCAACC\n");
  // Stand-ins for a cluster's commands, and for ./run.
  const std::string setup =
      "set -e; cp -r '" SOFTSW_SOURCE_DIR
      "/docs' .; cp docs/data/myoglobin.fa queries.fa; cp queries.fa targets.fa; "
      "gzip -c queries.fa > database.fa.gz; cp scores.npy a.npy; cp a.npy b.npy; "
      "SLURM_CPUS_PER_TASK=1; module() { :; }; "
      "srun() { while [ $1 != softsw ]; do shift; done; \"$@\"; }; mpirun() { srun \"$@\"; }\n";
  int count = 0;
  for (std::string block : blocks("sh")) {
    if (block.rfind("./run align", 0) == 0 || block.rfind("./run search", 0) == 0)
      block.replace(0, 5, "softsw");
    const bool is_command = block.find("softsw ") != std::string::npos &&
                            block.find("spack") == std::string::npos &&
                            block.find("pkg-config") == std::string::npos;
    if (!is_command || (block.find("--plot") != std::string::npos && !has_plots)) continue;
    const Outcome outcome = run(setup + block + ":");
    EXPECT_EQ(outcome.status, 0) << block << outcome.err;
    ++count;
  }
  EXPECT_GE(count, 6);
}

}  // namespace
}  // namespace softsw::test
