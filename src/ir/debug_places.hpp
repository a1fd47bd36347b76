#pragma once

#include "assemble/draft.hpp"
#include "ir/modules.hpp"

namespace fenceline::ir {

/// Reads files, lines and the names of functions from debug information. LLVM's C interface has few accessors
/// for it, so most is taken from the operands of its nodes, whose order is the same in all versions.
class DebugPlaces {
 public:
  DebugPlaces(Modules& modules, assemble::Places& places, const Request& request);

  const Llvm& llvm;

  machine::PlaceId place_of(MetadataRef location);
  machine::PlaceId place_of_function(Node function);
  machine::PlaceId place_of_variable(MetadataRef variable);
  /// Whether the location is in the function with that qualified name, or in what was inlined there.
  bool is_within(MetadataRef location, std::string_view function);
  std::string name_of_function(Node function);
  Frame::Owner owner_of_function(Node function);
  /// Of a type, a function or a namespace.
  Frame::Owner owner_of(MetadataRef scope);
  const std::string& qualified_name(MetadataRef scope);
  /// With its template arguments, and without the scopes around it.
  [[nodiscard]] std::string_view own_name(MetadataRef scope) const;

  /// An operand that is a node or a string has the kind `Metadata`. An absent one is null.
  [[nodiscard]] std::vector<Node> operands_of(MetadataRef node) const;
  [[nodiscard]] Node operand(MetadataRef node, std::size_t index) const;
  [[nodiscard]] MetadataRef node_in(Node operand) const;
  [[nodiscard]] std::string_view string_in(Node operand) const;

 private:
  const Frame& frame_of(MetadataRef file);
  MetadataRef function_around(MetadataRef scope);
  std::uint32_t scope_of(MetadataRef file, MetadataRef scope);

  Modules& modules_;
  assemble::Places& places_;
  const Request& request_;
  std::unordered_map<MetadataRef, Frame> files_;
  std::unordered_map<MetadataRef, std::string> names_;
  std::unordered_map<MetadataRef, machine::PlaceId> locations_;
  std::unordered_map<MetadataRef, MetadataRef> functions_;
  std::map<std::pair<MetadataRef, MetadataRef>, std::uint32_t> scopes_;
};

}  // namespace fenceline::ir
