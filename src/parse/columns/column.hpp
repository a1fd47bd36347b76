#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "parse/columns/locations.hpp"
#include "parse/columns/mnemonic.hpp"

namespace fenceline::parse {

/// An integer with an optional sign.
Value read_constant(Tokens& tokens);

/// One thread while its cells are read: its registers and labels, the operands that name them, and its code.
class Column {
 public:
  Column(Tokens& tokens, Locations& locations, Program& program, ThreadId thread)
      : tokens_(tokens), locations_(locations), program_(program), thread_(thread) {}

  [[nodiscard]] Tokens& tokens() const { return tokens_; }
  [[nodiscard]] Locations& locations() const { return locations_; }
  [[nodiscard]] const Placement& placement() const { return program_.threads[thread_].placement; }

  void initialise(const Token& name, Value value);
  /// A register to write, and the comma after it. A `type` says how conditions show the register.
  RegisterId read_target(std::optional<IntType> type = {});
  RegisterId temporary() { return RegisterId(body().registers++); }
  /// Whether the next operand is a constant or a register, and so is not a location.
  [[nodiscard]] bool at_value() const;
  Expr read_value(IntType type = long_type);
  /// The same, after a comma.
  Expr next_value(IntType type = long_type);
  /// `x` or `[x]`.
  const Token& read_location();
  /// A constant within the bounds. `what` names it in the error.
  int read_bounded(int least, int most, std::string_view what);

  void define_label(const Token& name);
  /// Reads the label.
  void jump_if(Expr condition);
  void jump_to_end();
  /// The cell runs only if `condition` is true.
  void guard(Expr condition);
  void emit(Operation operation);
  /// Emits an access, fence or barrier, and records where it was typed.
  void emit(Operation operation, OperationSite::Kind kind, const Mnemonic& mnemonic, const Mode& mode);

  void begin_cell();
  void end_cell();
  /// Emits a placeholder that belongs to no cell yet, and gives its index.
  std::size_t hold_place(Side side);
  /// Gives the cell that has just ended the placeholder `above`, and a new one below it.
  void surround_cell(std::size_t above);
  /// Resolves the jumps, and checks the names that were read.
  void finish();

  [[nodiscard]] std::optional<Observable> find_register(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> register_names() const;

 private:
  struct Register {
    RegisterId id;
    Span first_use;
    /// Set once it is written: the type of all that is, or 64 bits if they differ.
    std::optional<IntType> type;
  };
  struct PendingJump {
    std::size_t instruction;
    /// Null for the end of the thread.
    const Token* label;
  };

  Body& body() { return program_.bodies[thread_]; }
  Register& register_named(const Token& name);
  [[nodiscard]] Span cell() const { return cell_start_.to(tokens_.previous().span); }

  Tokens& tokens_;
  Locations& locations_;
  Program& program_;
  ThreadId thread_;
  std::map<std::string_view, Register> registers_;
  std::map<std::string_view, std::size_t> labels_;
  std::vector<PendingJump> jumps_;
  Span cell_start_;
  std::size_t cell_code_ = 0;
  bool guarded_ = false;
};

}  // namespace fenceline::parse
