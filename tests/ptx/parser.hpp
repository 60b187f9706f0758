#pragma once

// PTX as it is written. All of it borrows the text.

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace ptx {

using Word = std::string_view;

struct Variable {
  /// Such as ".shared" or ".reg".
  Word space;
  Word name;
  int alignment = 1;
  int item_bytes = 0;
  /// 0 for dynamic shared memory.
  int items = 1;
  std::vector<Word> initial_values;

  [[nodiscard]] int bytes() const { return item_bytes * items; }
};

/// An instruction, a label or a declaration.
struct Statement {
  int line = 0;
  /// Without commas, and with "[a+4]" as one word. A guard, such as "@!%p1", comes first.
  std::vector<Word> words;
  Word label;
  std::optional<Variable> variable;
};

struct Function {
  /// Its result, if it has one, comes first.
  std::vector<Variable> parameters;
  std::vector<Statement> body;
  int max_threads = 1024;
};

struct Syntax {
  std::map<Word, Function> functions;
  std::vector<Variable> variables;
};

Syntax parse(std::string_view text);

/// The bits of an integer, or of a float written as 0f3F800000 or 0d....
std::uint64_t to_bits(Word literal);

/// The size of a type such as "u32", or 0 if the word is none.
int bytes_of_type(Word type);

}  // namespace ptx
