#include "program.hpp"

#include "fatbin.hpp"
#include "fault.hpp"
#include "memory.hpp"

#include <cstring>
#include <list>
#include <optional>

namespace ptx {
namespace {

struct Module {
  Fatbin fatbin;
  Syntax syntax;
  std::map<Word, std::uint64_t> addresses;

  explicit Module(const void* wrapper) : fatbin(read_fatbin(wrapper)), syntax(parse(fatbin.ptx)) {
    for (const Variable& variable : syntax.variables) {
      if (variable.space == ".shared") continue;
      // Every GPU may use it, as if each had a copy.
      const std::uint64_t address = allocate(variable.bytes(), Region::on_host);
      addresses[variable.name] = address;
      std::byte* to = find_region(address, 0)->at(address);
      std::memset(to, 0, variable.bytes());
      for (const Word value : variable.initial_values) {
        const std::uint64_t bits = to_bits(value);
        std::memcpy(std::exchange(to, to + variable.item_bytes), &bits, variable.item_bytes);
      }
    }
  }
};

struct LazyModule {
  const void* wrapper;
  std::optional<Module> module = {};

  const Module& get() { return module ? *module : module.emplace(wrapper); }
};

struct Registered {
  LazyModule* module;
  const char* name;
  std::optional<Kernel> kernel = {};
};

struct Program {
  std::list<LazyModule> modules;
  std::map<const void*, Registered> symbols;
};

Program& program() {
  static auto* whole = new Program;  // Static objects may launch kernels at exit.
  return *whole;
}

Registered& symbol_of(const void* stub) {
  const auto found = program().symbols.find(stub);
  if (found == program().symbols.end())
    fault("the program names a symbol that it never registered");
  return found->second;
}

}  // namespace

void* add_module(const void* fatbin) { return &program().modules.emplace_back(LazyModule{fatbin}); }

void add_symbol(void* module, const void* stub, const char* name) {
  program().symbols.emplace(stub, Registered{static_cast<LazyModule*>(module), name});
}

const Kernel& kernel_of(const void* stub) {
  Registered& symbol = symbol_of(stub);
  if (!symbol.kernel) {
    const Module& module = symbol.module->get();
    symbol.kernel = decode(module.syntax, symbol.name, module.addresses);
    symbol.kernel->machine_registers = module.fatbin.registers.at(symbol.name);
  }
  return *symbol.kernel;
}

std::uint64_t address_of(const void* stub) {
  const Registered& symbol = symbol_of(stub);
  return symbol.module->get().addresses.at(symbol.name);
}

int architecture() { return read_fatbin(program().modules.back().wrapper).architecture; }

}  // namespace ptx
