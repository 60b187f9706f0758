#include "counts.hpp"

#include "kernel.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <regex>

namespace ptx {
namespace {

struct Report {
  std::map<std::string, Counts> kernels;

  ~Report() {
    const char* cells = std::getenv("SOFTSW_PTX_CELLS");
    if (cells == nullptr) return;
    const auto a_cell = [&](std::uint64_t count) { return double(count) / std::atof(cells); };
    std::cerr << "kernel\tlaunches\tregisters\tbarriers\tinstructions_a_cell\tdouble_a_cell\t"
                 "fusable_a_cell\tsectors_a_cell\n";
    for (const auto& [name, counts] : kernels) {
      std::cerr << readable(name) << '\t' << counts.launches << '\t' << counts.registers << '\t'
                << counts.barriers << '\t' << a_cell(counts.instructions * warp_size) << '\t'
                << a_cell(counts.double_arithmetic * warp_size) << '\t'
                << a_cell(counts.fusable_products * warp_size) << '\t' << a_cell(counts.sectors)
                << '\n';
    }
  }
} report;

}  // namespace

Counts& counts_of(const std::string& kernel) { return report.kernels[kernel]; }

std::string readable(const std::string& kernel) {
  char* demangled = abi::__cxa_demangle(kernel.c_str(), nullptr, nullptr, nullptr);
  const std::string name = demangled != nullptr ? demangled : kernel;
  std::free(demangled);
  std::smatch functor;
  const std::regex wrapped(R"(ParallelFor<(.*?), Kokkos::\w+Policy<)");
  return std::regex_search(name, functor, wrapped) ? functor.str(1) : name;
}

}  // namespace ptx
