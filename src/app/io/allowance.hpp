#pragma once

#include <limits>
#include <string>

namespace softsw::io {

/// What the machine, this process's control groups and Slurm leave to it.
struct Allowance {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  double bytes = unlimited;
  /// For all of the job's processes on this node, and for each.
  double cores_in_all = unlimited;
  double cores_each = unlimited;

  /// `root` stands before /proc and /sys.
  static Allowance read(const std::string& root);
  static const Allowance& of_this_job();

  /// For one of so many processes.
  [[nodiscard]] int cores(int processes) const;
};

}  // namespace softsw::io
