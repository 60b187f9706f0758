#include "executor.hpp"
#include "fault.hpp"
#include "opcode.hpp"

#include <cctype>
#include <set>
#include <unordered_map>

namespace ptx {
namespace {

struct Symbol {
  Space space;
  std::uint64_t address;
};

/// The names of one inlined function.
struct Scope {
  std::map<Word, Symbol> symbols;
  /// A declaration of %r<9> gives "%r".
  std::set<Word> declared;
  std::unordered_map<Word, int> registers;
  std::map<Word, int> labels;
  /// Branches, and the labels that they name. Returns name "".
  std::vector<std::pair<int, Word>> branches;
};

int special_register(Word name) {
  if (name == "_") return discarded;
  if (name == "%laneid") return laneid;
  for (const auto& [stem, first] : std::array<std::pair<Word, int>, 4>{
           {{"%tid.", tid}, {"%ntid.", ntid}, {"%ctaid.", ctaid}, {"%nctaid.", nctaid}}}) {
    if (name.substr(0, name.size() - 1) == stem) return first + name.back() - 'x';
  }
  return -1;
}

class Decoder {
 public:
  Decoder(const Syntax& syntax, const std::map<Word, std::uint64_t>& addresses)
      : syntax_(syntax), addresses_(addresses) {}

  Kernel decode(Word name) {
    const Function& entry = syntax_.functions.at(name);
    kernel_.name = name;
    kernel_.max_threads = entry.max_threads;
    Scope scope;
    for (const Variable& parameter : entry.parameters) {
      const int offset = place(parameter, kernel_.parameter_bytes);
      scope.symbols[parameter.name] = {Space::parameter, std::uint64_t(offset)};
      kernel_.parameters.emplace_back(offset, parameter.bytes());
    }
    add_body(entry, scope);
    kernel_.code.emplace_back().flow = Flow::exit;
    kernel_.shared_bytes = (kernel_.shared_bytes + 15) / 16 * 16;
    kernel_.constants.emplace_back(dynamic_shared_, kernel_.shared_bytes);
    find_meetings(kernel_.code);
    return std::move(kernel_);
  }

 private:
  static int place(const Variable& variable, int& used) {
    const int offset = (used + variable.alignment - 1) / variable.alignment * variable.alignment;
    used = offset + variable.bytes();
    return offset;
  }

  /// A call's arguments are passed in local memory.
  void declare(const Variable& variable, Scope& scope) {
    if (variable.space == ".reg") {
      scope.declared.insert(variable.name);
      return;
    }
    const bool is_shared = variable.space == ".shared";
    const int offset = place(variable, is_shared ? kernel_.shared_bytes : kernel_.local_bytes);
    scope.symbols[variable.name] = {is_shared ? Space::shared : Space::local,
                                    std::uint64_t(offset)};
  }

  int constant(std::uint64_t value) {
    const auto [entry, is_new] = constants_.emplace(value, kernel_.registers);
    if (is_new) kernel_.constants.emplace_back(kernel_.registers++, value);
    return entry->second;
  }

  int module_variable(Word name) {
    if (addresses_.count(name) > 0) return constant(addresses_.at(name));
    for (const Variable& variable : syntax_.variables) {
      if (variable.name != name) continue;
      if (variable.items == 0) return dynamic_shared_;
      if (module_.symbols.count(name) == 0) declare(variable, module_);
      return constant(module_.symbols.at(name).address);
    }
    fault("it lacks the operand ", name, ", in ", readable(kernel_.name));
  }

  int operand(Word word, Scope& scope) {
    if (std::isdigit(word[0]) != 0 || word[0] == '-') return constant(to_bits(word));
    if (word == "WARP_SZ") return constant(warp_size);
    const Word stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
    if (scope.declared.count(stem) + scope.declared.count(word) > 0) {
      const auto [entry, is_new] = scope.registers.emplace(word, kernel_.registers);
      return is_new ? kernel_.registers++ : entry->second;
    }
    if (scope.symbols.count(word) > 0) return constant(scope.symbols.at(word).address);
    const int special = special_register(word);
    return special >= 0 ? special : module_variable(word);
  }

  void add_operand(Word word, Instruction& instruction, Scope& scope) {
    if (word[0] == '[') {
      const Word inside = word.substr(1, word.size() - 2);
      word = inside.substr(0, inside.find('+'));
      if (word != inside)
        instruction.offset = std::int64_t(to_bits(inside.substr(word.size() + 1)));
      if (word.substr(0, 2) == "%r" && word[2] != 'd') instruction.address_bits = UINT32_MAX;
      if (scope.symbols.count(word) > 0) instruction.space = scope.symbols.at(word).space;
    }
    instruction.operands.at(instruction.operand_count++) = operand(word, scope);
  }

  // NOLINTBEGIN(misc-no-recursion)
  void add_body(const Function& function, Scope& scope) {
    for (const Statement& statement : function.body) {
      if (statement.variable) declare(*statement.variable, scope);
      if (!statement.label.empty()) scope.labels[statement.label] = int(kernel_.code.size());
      if (!statement.words.empty()) add_statement(statement, scope);
    }
    scope.labels[""] = int(kernel_.code.size());
    for (const auto& [branch, label] : scope.branches) {
      kernel_.code[branch].target = scope.labels.at(label);
    }
  }

  /// The words are a result in parentheses, if any, the name, and the arguments in parentheses.
  /// Returns false for a function from outside, such as that of a failed assertion.
  bool add_call(const std::vector<Word>& words, const Scope& caller) {
    const auto callee = syntax_.functions.find(words[words[0] == "(" ? 3 : 0]);
    if (callee == syntax_.functions.end()) return false;
    Scope scope;
    auto parameter = callee->second.parameters.begin();
    for (const Word word : words) {
      if (caller.symbols.count(word) > 0)
        scope.symbols[parameter++->name] = caller.symbols.at(word);
    }
    add_body(callee->second, scope);
    return true;
  }

  void add_statement(const Statement& statement, Scope& scope) {
    Instruction instruction;
    auto word = statement.words.begin();
    if (word->front() == '@') {
      instruction.guard_is_negated = (*word)[1] == '!';
      instruction.guard = operand(word++->substr(instruction.guard_is_negated ? 2 : 1), scope);
    }
    instruction.opcode = *word++;
    instruction.line = statement.line;
    const std::vector<Word> words(word, statement.words.end());
    Opcode opcode(instruction.opcode);
    opcode.take("uni");
    if (opcode.name == "call" && instruction.guard < 0 && add_call(words, scope)) return;

    if (!steers(opcode, words, instruction, scope)) compute(opcode, words, instruction, scope);
    if (!opcode.is_understood() ||
        (instruction.flow == Flow::onward && instruction.run == nullptr)) {
      fault("it lacks the instruction ", place_of(instruction, kernel_));
    }
    kernel_.code.push_back(instruction);
  }
  // NOLINTEND(misc-no-recursion)

  bool steers(Opcode& opcode, const std::vector<Word>& words, Instruction& instruction,
              Scope& scope) const {
    if (opcode.name == "bra" || opcode.name == "ret") {
      instruction.flow = Flow::branch;
      scope.branches.emplace_back(kernel_.code.size(), words.empty() ? "" : words[0]);
    } else if (opcode.name == "exit") {
      instruction.flow = Flow::exit;
    } else if (instruction.opcode == "bar.sync" && words.size() == 1 && opcode.take("sync")) {
      instruction.flow = Flow::barrier;
    } else if (opcode.name == "call" || opcode.name == "trap") {
      instruction.flow = Flow::exit;
      instruction.run = [](const Instruction& self, Warp& warp, Mask /*active*/) {
        warp.fail(self, "a trap, a failed assertion or an unknown function");
      };
    }
    return instruction.flow != Flow::onward;
  }

  void compute(Opcode& opcode, const std::vector<Word>& words, Instruction& instruction,
               Scope& scope) {
    instruction.run = arithmetic_operation(opcode, instruction);
    if (instruction.run == nullptr) instruction.run = memory_operation(opcode, instruction);
    if (instruction.run == nullptr) instruction.run = warp_operation(opcode);
    for (const Word word : words) {
      if (word == "{" && opcode.name == "mov") {
        instruction.run = packing_operation(opcode, instruction.operand_count == 0);
      }
      if (word == "|" && opcode.name != "shfl") instruction.run = nullptr;
      if (word != "{" && word != "}" && word != "|") add_operand(word, instruction, scope);
      // A shuffle's second result is optional.
      if (opcode.name == "shfl" && instruction.operand_count == 1 && words[1] != "|") {
        add_operand("_", instruction, scope);
      }
    }
  }

  const Syntax& syntax_;
  const std::map<Word, std::uint64_t>& addresses_;
  Kernel kernel_;
  Scope module_;
  std::map<std::uint64_t, int> constants_;
  /// Its address is known only at the end.
  int dynamic_shared_ = kernel_.registers++;
};

}  // namespace

Kernel decode(const Syntax& syntax, Word name, const std::map<Word, std::uint64_t>& addresses) {
  return Decoder(syntax, addresses).decode(name);
}

}  // namespace ptx
