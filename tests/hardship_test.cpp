// The command in a world that fails it.

#include "app/io/allowance.hpp"
#include "app/io/errors.hpp"
#include "support/command.hpp"

namespace softsw::test {
namespace {

class Hardship : public CommandTest {
 protected:
  void SetUp() override {
    std::string many;
    for (int nth = 0; nth < 5000; ++nth)
      many += joined(">a-name-that-takes-room-in-the-table-", nth, "\nWWC\n");
    folder_.write("many.fa", many);
    folder_.write("one.fa", ">q\nWC\n");
    folder_.write("p.npy", "precious");
  }

  void TearDown() override {
    EXPECT_EQ(folder_.read("p.npy"), "precious");
    EXPECT_EQ(run("ls -A | grep softsw").out, "");
  }

  const std::string line_ = "'" SOFTSW_COMMAND "' align one.fa many.fa --posterior p.npy";
};

TEST_F(Hardship, AClosedPipeEndsItQuietly) {
  const Outcome outcome = run(line_ + " | head -1");
  EXPECT_THAT(outcome.out, testing::StartsWith("query\t"));
  EXPECT_THAT(outcome.err, testing::MatchesRegex("softsw: using[^\n]*\n"));
}

TEST_F(Hardship, AFullDiskIsNamed) {
  refuses(1, "p.npy: cannot write it: File too large", "(ulimit -f 20; " + line_ + " >/dev/null)");
}

TEST_F(Hardship, AnOutputThatCannotBeWrittenIsRefusedAtOnce) {
  refuses(1, "absent/p.png: cannot write it",
          "softsw align one.fa one.fa --posterior absent/p.png");
  refuses(1, "absent/h.tsv: cannot write it", "softsw search one.fa one.fa --output absent/h.tsv");
  refuses(1, "Is a directory", "softsw search one.fa one.fa --output .");
}

TEST_F(Hardship, AnOutputStaysPrivateAndNeverReplacesStandardInput) {
  EXPECT_EQ(run("touch h; chmod 600 h; softsw search one.fa one.fa --output h; stat -c %a h").out,
            "600\n");
  refuses(1, "named twice", "softsw search one.fa - --output many.fa < many.fa");
  refuses(1, "named twice", "softsw align one.fa - --posterior many.fa < many.fa");
}

TEST_F(Hardship, ARefusalIsSaidOnceAndALackOfMemoryInWords) {
  EXPECT_EQ(run("softsw search lost.fa one.fa").err,
            "softsw: lost.fa: cannot open it: No such file or directory\n");
  EXPECT_STREQ(io::cause_of(std::bad_alloc()), "there is not enough memory for the job");
}

TEST_F(Hardship, CtrlCEndsItAndLeavesNoPartOfAFile) {
  // Its table is too long for the pipe, so it is still running. A shell's jobs ignore SIGINT.
  const Outcome outcome = run("mkfifo table; env --default-signal=INT " + line_ +
                              " >table & exec 3<table; read -r header <&3; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
}

TEST_F(Hardship, ALimitOnAddressesNeverHangsIt) {
  if (memory_cap.empty()) GTEST_SKIP() << "this build maps far more than it uses";
  folder_.write("e.npy", npy("<f4", "(200, 64)", bytes_of(std::vector<float>(200 * 64, 0.1F))));
  const auto within = [](int megabytes) {
    return "(ulimit -v " + std::to_string(megabytes) + "000; timeout 60 '" SOFTSW_COMMAND "' ";
  };
  EXPECT_EQ(run(within(200) + "--version)").status, 0);
  EXPECT_EQ(run(within(200) + "align one.fa one.fa --threads 2)").status, 0);
  for (int megabytes = 200; megabytes <= 700; megabytes += 50) {
    const Outcome outcome = run(within(megabytes) + "embeddings e.npy e.npy --threads 2)");
    if (outcome.status == 0) continue;
    EXPECT_THAT(outcome.err, testing::HasSubstr("OpenBLAS maps 128 MB")) << megabytes;
    EXPECT_LT(megabytes, 700);
  }
}

TEST_F(Hardship, AnEmptyArrayOfAHugeShapeIsRefusedAtOnce) {
  for (const char* shape : {"(1048576, 0, 1000000000)", "(1000, 1000000, 0)", "(0, 4000000000)"}) {
    folder_.write("empty.npy", npy("<f4", shape, ""));
    refuses(1, "but no values", "softsw matrix empty.npy --mode global");
  }
}

TEST_F(Hardship, TheJobsMemoryAndCoresComeFromItsGroupsAndFromSlurm) {
  const auto write = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(folder_.path(path)).parent_path());
    folder_.write(path, text);
  };
  write("2/proc/self/cgroup", "0::/job/step\n");
  write("2/sys/fs/cgroup/job/memory.max", "3000000\n");
  write("2/sys/fs/cgroup/job/step/memory.max", "max\n");
  write("2/sys/fs/cgroup/job/cpu.max", "max 100000\n");
  write("2/sys/fs/cgroup/job/step/cpu.max", "550000 100000\n");
  write("1/proc/self/cgroup", "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n");
  write("1/sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
  write("1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "550000\n");
  write("1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  for (const char* name : {"SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK"}) unsetenv(name);
  for (const char* version : {"1", "2"}) {
    const auto allowance = io::Allowance::read(folder_.path(version));
    EXPECT_EQ(allowance.bytes, 3e6) << version;
    EXPECT_EQ(allowance.cores(1), 6) << version;
    EXPECT_EQ(allowance.cores(3), 2) << version;
  }
  folder_.write("s.npy", npy("<f4", "(1000, 1000)", std::string(4'000'000, '\0')));
  refuses(1, "may use 0.0021 GB", "SLURM_MEM_PER_CPU=1 SLURM_CPUS_ON_NODE=2 softsw matrix s.npy");
}

TEST_F(Hardship, NamesStayPlainText) {
  folder_.write("odd.fa", ">\x1b]0;title\x07=x\xFF\nWWC\n");
  EXPECT_THAT(table("softsw align one.fa odd.fa")["target"],
              testing::ElementsAre("?]0;title?=x\xC3\xBF"));
  folder_.write("odd", "A\nA \x1b[2J");
  refuses(1, "'?[2J' is not a score", "softsw align one.fa one.fa --matrix odd");
}

}  // namespace
}  // namespace softsw::test
