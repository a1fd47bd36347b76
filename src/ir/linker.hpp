#pragma once

#include <set>

#include "assemble/draft.hpp"
#include "ir/debug_types.hpp"
#include "ir/modules.hpp"

namespace fenceline::ir {

/// Gives each global a place in a draft when it is first mentioned, and remembers to translate it.
class Linker {
 public:
  Linker(Modules& all, const Request& request);

  Modules& modules;
  const Llvm& llvm;
  assemble::Draft draft;
  DebugPlaces places;
  DebugTypes types;
  bool can_unwind;
  /// The symbols that are mentioned, and that nothing defines.
  std::set<std::string> missing;

  /// The function, the variable or the constant that a pointer names, past casts and aliases.
  Node target_of(Node pointer);

  /// These take what `target_of` gives. The address of a weak symbol that nothing defines is 0.
  machine::Address address_to_call(Node function);
  machine::Address address_of(Node global);
  std::uint32_t thread_local_index(Node variable);
  /// For a call that the reader itself adds.
  machine::Address address_in_runtime(std::string_view symbol);

  /// The number that a landing pad gives for a `type_info`, or for null.
  std::uint32_t selector_of(machine::Address type_info);
  /// An index into `Image::locals`. `variable` is its debug information, or null.
  std::uint32_t add_local(std::uint64_t size, MetadataRef variable, machine::PlaceId place);

  /// Translates all that the entry points reach.
  void translate_all();
  /// Gives names to the locals that are still in memory once the draft is assembled.
  void describe_locals();

 private:
  std::size_t add_routine(std::string_view symbol, Node function);
  machine::Variable variable_for(Node global);
  machine::Address add_list(std::string_view symbol);

  std::unordered_map<Node, std::uint64_t> known_;
  /// The same, for those that are only declared, perhaps by several modules.
  std::map<std::string, std::uint64_t, std::less<>> declared_;
  std::vector<bool> is_root_;
  /// Each with its index among the routines, the globals or the thread-locals.
  std::vector<std::pair<Node, std::size_t>> todo_;
  std::vector<machine::Address> caught_types_;
  std::vector<MetadataRef> local_variables_;
};

}  // namespace fenceline::ir
