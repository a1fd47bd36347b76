#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "parse/columns/column_code.hpp"
#include "parse/columns/locations.hpp"
#include "parse/columns/mnemonic.hpp"

namespace fenceline::parse {

/// One thread of a PTX or Vulkan test while its cells are read: its registers, and the operands that name
/// them.
class Column : public ColumnCode {
 public:
  Column(Tokens& tokens, Locations& locations, Program& program, ThreadId thread)
      : ColumnCode(tokens, program, thread), locations_(locations) {}

  [[nodiscard]] Locations& locations() const { return locations_; }
  [[nodiscard]] const Placement& placement() const { return program_.threads[thread_].placement; }

  void initialise(const Token& name, Value value);
  /// A register to write, and the comma after it. A `type` says how conditions show the register.
  RegisterId read_target(std::optional<IntType> type = {});
  /// Whether the next operand is a constant or a register, and so is not a location.
  [[nodiscard]] bool at_value() const;
  Expr read_value(IntType type = long_type);
  /// The same, after a comma.
  Expr next_value(IntType type = long_type);
  /// `x` or `[x]`.
  const Token& read_location();

  using ColumnCode::emit;
  /// Emits an access, fence or barrier, and records where it was typed.
  void emit(Operation operation, OperationSite::Kind kind, const Mnemonic& mnemonic, const Mode& mode);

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

  Register& register_named(const Token& name);

  Locations& locations_;
  std::map<std::string_view, Register> registers_;
};

}  // namespace fenceline::parse
