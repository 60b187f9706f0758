#include "app/io/allowance.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace softsw::io {
namespace {

namespace fs = std::filesystem;

/// No limit is written as "max", -1, 0 or nothing.
double limit_of(const char* text) {
  const double amount = text != nullptr ? std::strtod(text, nullptr) : 0;
  return amount > 0 ? amount : Allowance::unlimited;
}

double limit_in(const fs::path& file, int nth_word = 0) {
  std::ifstream words(file);
  std::string word;
  for (int nth = 0; nth <= nth_word; ++nth) words >> word;
  return limit_of(word.c_str());
}

/// An amount that is NaN, from two files that are not there, changes nothing.
void lower(double& limit, double amount) { limit = std::fmin(limit, amount); }

/// Versions 1 and 2 of control groups have other names for the same limits.
void apply_group(const fs::path& group, Allowance& allowance) {
  lower(allowance.bytes, limit_in(group / "memory.max"));
  lower(allowance.bytes, limit_in(group / "memory.limit_in_bytes"));
  lower(allowance.cores_in_all, limit_in(group / "cpu.max") / limit_in(group / "cpu.max", 1));
  lower(allowance.cores_in_all,
        limit_in(group / "cpu.cfs_quota_us") / limit_in(group / "cpu.cfs_period_us"));
}

}  // namespace

Allowance Allowance::read(const std::string& root) {
  const auto from_slurm = [](const char* name) { return limit_of(std::getenv(name)); };
  Allowance allowance{double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)),
                      from_slurm("SLURM_CPUS_ON_NODE"), from_slurm("SLURM_CPUS_PER_TASK")};
  lower(allowance.bytes, 0x1p20 * from_slurm("SLURM_MEM_PER_NODE"));
  lower(allowance.bytes, 0x1p20 * from_slurm("SLURM_MEM_PER_CPU") * allowance.cores_in_all);

  // Each line is number:controllers:path. The limits of every group on that path apply.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    fs::path group = fs::path(root + "/sys/fs/cgroup") / controllers;
    apply_group(group, allowance);
    for (const fs::path& part : fs::path(path).relative_path())
      apply_group(group /= part, allowance);
  }
  return allowance;
}

const Allowance& Allowance::of_this_job() {
  static const Allowance allowance = read("");
  return allowance;
}

int Allowance::cores(int processes) const {
  return int(std::clamp(std::min(std::ceil(cores_in_all) / processes, cores_each), 1.0, 1e6));
}

}  // namespace softsw::io
