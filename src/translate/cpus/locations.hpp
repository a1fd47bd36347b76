#pragma once

#include "translate/names.hpp"
#include "translate/thread_code.hpp"

namespace fenceline::cpus {

/// The name of a type in a declaration. A narrow value gets a whole word.
std::string_view type_name(IntType type);

/// The shared memory of a test. Each cell is a location of its own, unless the address of its object is
/// computed with or stored. That object is then one array.
class Locations {
 public:
  Locations(const Program& program, const std::vector<columns::ThreadCode>& threads);

  [[nodiscard]] bool is_address(const Expr& expression) const {
    return expression.is_constant() && expression.type.bits == 64 && is_address(expression.value);
  }
  /// The address of the location or the array that an address is in.
  [[nodiscard]] Value start_of(Value address) const;
  /// Of such a start.
  [[nodiscard]] const std::string& name(Value start) const { return names_.at(start); }
  /// "x", or "a[1]".
  [[nodiscard]] std::string name_of_cell(Value address) const;
  [[nodiscard]] std::vector<std::string> declarations() const;

 private:
  [[nodiscard]] bool is_address(Value value) const {
    return value >= object_stride && object_of(value) < program_.objects.size();
  }
  void note_taken(const Expr& expression, Span span);
  void note_taken(Value address, Span span);
  void note_used(Value address, Span span);
  void note_condition();
  void give_names();

  const Program& program_;
  /// By object.
  std::vector<bool> is_whole_;
  /// The cells that are used.
  std::set<Value> used_;
  std::map<Value, std::string> names_;
};

}  // namespace fenceline::cpus
