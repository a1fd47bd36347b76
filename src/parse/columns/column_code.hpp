#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "program/program.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse {

/// An integer with an optional sign.
Value read_constant(Tokens& tokens);

/// The code of one thread while its cells are read, with its labels and jumps.
class ColumnCode {
 public:
  ColumnCode(Tokens& tokens, Program& program, ThreadId thread)
      : tokens_(tokens), program_(program), thread_(thread) {}

  [[nodiscard]] Tokens& tokens() const { return tokens_; }
  RegisterId temporary() { return RegisterId(body().registers++); }
  /// A constant within the bounds. `what` names it in the error.
  int read_bounded(int least, int most, std::string_view what);

  void define_label(const Token& name);
  /// Reads the label.
  void jump_if(Expr condition);
  void jump_to_end();
  /// The rest of the cell runs only if `condition` is true.
  void guard(Expr condition);
  void emit(Operation operation);
  /// Says that the cell may touch shared memory, so that `fix` may put a fence beside it.
  void note_statement() { program_.sites.statements.push_back({cell()}); }

  void begin_cell();
  void end_cell();
  /// Emits a placeholder that belongs to no cell yet, and gives its index.
  std::size_t hold_place(Side side);
  /// Gives the cell that has just ended the placeholder `above`, and a new one below it.
  void surround_cell(std::size_t above);
  void resolve_jumps();

  /// The cell as far as it has been read.
  [[nodiscard]] Span cell() const { return cell_start_.to(tokens_.previous().span); }

 protected:
  Body& body() { return program_.bodies[thread_]; }

  Tokens& tokens_;
  Program& program_;
  ThreadId thread_;

 private:
  struct PendingJump {
    std::size_t instruction;
    /// Null for the end of the thread.
    const Token* label;
  };

  std::map<std::string_view, std::size_t> labels_;
  std::vector<PendingJump> jumps_;
  Span cell_start_;
  std::size_t cell_code_ = 0;
  /// The jump around the rest of the cell.
  std::optional<std::size_t> guard_;
};

/// The keys of a map of names.
template <typename Map>
std::vector<std::string> names_in(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.emplace_back(entry.first);
  return names;
}

}  // namespace fenceline::parse
