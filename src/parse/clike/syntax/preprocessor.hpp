#pragma once

#include <deque>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "program/program.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse::clike {

/// Expands `#define`s, and drops the directives and decoration that change nothing. A token that comes from a
/// macro has the position of the macro's use.
class Preprocessor {
 public:
  explicit Preprocessor(const Program& program);

  /// The tokens of the test from `offset` on. Those of its final condition stay as they are.
  std::vector<Token> run(std::uint32_t offset);
  /// What the macro `name` stands for, followed by `End`; nothing if there is no such macro.
  std::vector<Token> expansion_of(std::string_view name, Span use);
  /// The `#include` lines, none of which is read.
  [[nodiscard]] const std::vector<Token>& includes() const { return includes_; }

 private:
  struct Macro {
    std::vector<Token> body;
    /// Given as an option, so the test cannot change it.
    bool is_fixed = false;
    bool is_expanding = false;
  };

  void directive(std::span<const Token> line);
  void expand(const Token& token, Span use, int depth, std::vector<Token>& out);

  const Source& source_;
  Language language_;
  std::deque<Source> option_texts_;
  std::map<std::string_view, Macro> macros_;
  std::vector<Token> includes_;
  std::size_t expanded_ = 0;
};

}  // namespace fenceline::parse::clike
