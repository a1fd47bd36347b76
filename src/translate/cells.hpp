#pragma once

#include <map>
#include <string>
#include <vector>

#include "translate/names.hpp"

namespace fenceline::columns {

/// The cells of one column, and the instructions on registers that compute its expressions.
class Cells {
 public:
  Cells(const Program& program, NamePool pool) : program_(program), pool_(std::move(pool)) {}

  /// Gives the register a name like `wanted`, unless it has one.
  const std::string& name(RegisterId id, std::string_view wanted = {});
  std::string temporary() { return pool_.take_register(); }

  void add(std::string mnemonic, std::vector<std::string> operands = {});
  /// An instruction whose first operand receives its result.
  void add_result(std::string mnemonic, std::vector<std::string> operands);

  /// A constant or a register with the value, after the cells that compute it.
  std::string operand(const Expr& expr, Span span);
  /// `live`: the registers that matter afterwards.
  void assign(const Assign& assign, const std::vector<bool>& live, Span span);
  void branch(const Expr& condition, const std::string& label, Span span);

  [[nodiscard]] bool writes(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> text() const;

 private:
  struct Entry {
    std::string mnemonic;
    std::vector<std::string> operands;
    bool has_result = false;
  };
  struct Comparison {
    std::string relation;
    std::vector<std::string> operands;
  };

  /// Its result is not named yet.
  Entry instruction_for(const Expr& expr, Span span);
  Entry arithmetic(const Expr& expr, Span span);
  Comparison comparison(const Expr& expr, bool negated, Span span);
  std::string finish(Entry entry, const std::string& target = {});

  const Program& program_;
  NamePool pool_;
  std::map<RegisterId, std::string> names_;
  std::vector<Entry> entries_;
};

}  // namespace fenceline::columns
