#pragma once

#include <unordered_set>

#include "ir/debug_places.hpp"

namespace fenceline::ir {

/// Reads variables and their types from debug information. A `variable` may be null, for one that has none.
class DebugTypes {
 public:
  DebugTypes(DebugPlaces& places, assemble::Draft& draft);

  [[nodiscard]] MetadataRef variable_of(Node global) const;
  /// By the `alloca` or the argument that has their address.
  [[nodiscard]] std::unordered_map<Node, MetadataRef> variables_in(Node function) const;

  /// Sets its name, its type and its place.
  void describe(machine::Variable& described, MetadataRef variable);
  /// What it points or refers to, if that says something of an object: `void*` and `char*` do not.
  machine::TypeId pointee_of(MetadataRef variable);

 private:
  [[nodiscard]] MetadataRef base_of(MetadataRef type) const;
  /// Past typedefs and qualifiers.
  [[nodiscard]] MetadataRef plain(MetadataRef type) const;
  machine::TypeId type_of(MetadataRef type);
  machine::TypeId target_of(MetadataRef pointer);
  void add_pointees(machine::TypeId whole);
  machine::TypeId add(machine::Type type);
  machine::TypeId add_array(MetadataRef type, const std::vector<MetadataRef>& ranges);
  void add_members(machine::Type& whole, const std::vector<MetadataRef>& members);

  const Llvm& llvm_;
  DebugPlaces& places_;
  assemble::Draft& draft_;
  /// Of a type. Its members follow.
  std::size_t base_operand_;
  std::unordered_map<MetadataRef, machine::TypeId> known_;
  std::unordered_map<machine::TypeId, MetadataRef> pointers_;
  std::unordered_set<machine::TypeId> has_pointees_;
};

}  // namespace fenceline::ir
