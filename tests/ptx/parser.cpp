#include "parser.hpp"

#include "fault.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

namespace ptx {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) { advance(); }

  Syntax module() {
    Syntax syntax;
    while (!next_.empty()) {
      if (accept(".version") || accept(".target") || accept(".address_size")) {
        advance();
      } else if (accept(".entry") || accept(".func")) {
        function(syntax);
      } else if (!accept(".visible") && !accept(".weak") && !accept(".extern") && !accept(";")) {
        syntax.variables.push_back(variable());
      }
    }
    return syntax;
  }

 private:
  void skip_blanks() {
    while (!rest_.empty()) {
      if (rest_.substr(0, 2) == "//") rest_.remove_prefix(rest_.find('\n'));
      if (std::isspace(rest_[0]) == 0 && rest_[0] != ',') return;
      line_ += rest_[0] == '\n' ? 1 : 0;
      rest_.remove_prefix(1);
    }
  }

  /// Returns the word that was next.
  Word advance() {
    const Word passed = next_;
    skip_blanks();
    const auto ends_word = [](char c) {
      return c <= ' ' || Word(",;:(){}|=").find(c) != Word::npos;
    };
    const auto length = std::find_if(rest_.begin(), rest_.end(), ends_word) - rest_.begin();
    next_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(next_.size());
    return passed;
  }

  bool accept(Word word) { return next_ == word && !advance().empty(); }

  std::vector<Word> words_before(Word end) {
    std::vector<Word> words;
    while (!accept(end)) {
      if (next_.empty()) fault("the PTX ends where a '", end, "' was expected");
      words.push_back(advance());
    }
    return words;
  }

  Variable variable() {
    Variable variable;
    variable.space = advance();
    while (next_[0] == '.') {
      if (accept(".align")) {
        variable.alignment = int(to_bits(advance()));
      } else {
        variable.item_bytes = bytes_of_type(advance().substr(1));
      }
    }
    variable.alignment = std::max(variable.alignment, variable.item_bytes);
    const Word name = advance();
    variable.name = name.substr(0, name.find_first_of("[<"));
    if (name.back() == ']') variable.items = int(to_bits(name.substr(variable.name.size() + 1)));
    if (accept("=")) variable.initial_values = accept("{") ? words_before("}") : words_before(";");
    return variable;
  }

  void parameters(Function& function) {
    if (!accept("(")) return;
    while (!accept(")")) function.parameters.push_back(variable());
  }

  void function(Syntax& syntax) {
    Function function;
    parameters(function);
    const Word name = advance();
    parameters(function);
    while (!accept("{")) {
      if (accept(";")) return;  // It is only declared here.
      if (advance() == ".maxntid") function.max_threads = int(to_bits(advance()));
    }
    for (int depth = 1; depth > 0;) {
      if (next_ == "{" || next_ == "}") {
        depth += advance() == "{" ? 1 : -1;
      } else {
        statement(function.body);
      }
    }
    syntax.functions[name] = std::move(function);
  }

  void statement(std::vector<Statement>& body) {
    Statement statement;
    statement.line = line_;
    if (next_ == ".pragma") {
      words_before(";");
    } else if (next_[0] == '.') {
      statement.variable = variable();
      // One declaration may name several registers.
      for (const Word other : words_before(";")) {
        body.push_back(statement);
        statement.variable->name = other;
      }
    } else if (rest_.substr(0, 1) == ":") {
      statement.label = words_before(":").front();
    } else {
      statement.words = words_before(";");
    }
    body.push_back(std::move(statement));
  }

  std::string_view rest_;
  Word next_;
  int line_ = 1;
};

}  // namespace

Syntax parse(std::string_view text) { return Parser(text).module(); }

std::uint64_t to_bits(Word literal) {
  const std::string text(literal);
  const bool is_float = text.rfind("0f", 0) == 0 || text.rfind("0d", 0) == 0;
  return std::strtoull(&text[is_float ? 2 : 0], nullptr, is_float ? 16 : 0);
}

int bytes_of_type(Word type) {
  if (type == "pred") return 1;
  const bool is_type = type.size() > 1 && Word("bsuf").find(type[0]) != Word::npos &&
                       type.find_first_not_of("0123456789", 1) == Word::npos;
  return is_type ? int(to_bits(type.substr(1))) / 8 : 0;
}

}  // namespace ptx
