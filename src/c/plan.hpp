#pragma once

#include "app/call/runtime.hpp"

#include <softsw/softsw.h>

#include <map>
#include <string>
#include <vector>

/// A Call, as a program in C describes it. Each member throws an Error, or does all of its work.
struct softsw_plan {  // NOLINT(readability-identifier-naming)
  explicit softsw_plan(int device);
  softsw_plan(const softsw_plan&) = delete;
  softsw_plan& operator=(const softsw_plan&) = delete;

  void set_stream(std::uintptr_t stream);
  void set_option(const std::string& name, const std::string& value);
  void set_number(const std::string& name, double value);
  void set_array(const std::string& name, const softsw_array* array);

  void run() const;
  void decode(const softsw::Decoding& decoding, std::int64_t count);
  [[nodiscard]] const softsw::Alignment& alignment(std::int64_t pair, std::int64_t nth) const;

 private:
  /// Calls `use(call)` where Kokkos runs.
  template <class Use>
  void with_checked(softsw::jobs::Call call, Use use) const;

  softsw::jobs::Place place_;
  softsw::jobs::Call call_;
  /// Those that the host reads, and a Call does not have as arrays.
  std::map<std::string, softsw::jobs::Array> lists_{
      {"query_offsets", {}}, {"target_offsets", {}}, {"pairs", {}}};
  std::vector<softsw::Alignment> alignments_;
  std::int64_t alignments_per_pair_ = 0;
};
