#include "ir/debug_types.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace fenceline::ir {
namespace {

using machine::no_id;
using machine::TypeId;

constexpr std::size_t variable_name_operand = 1;
constexpr std::size_t variable_type_operand = 3;
constexpr std::size_t type_name_operand = 2;
constexpr unsigned static_member_flag = 1U << 12U;
constexpr unsigned bit_field_flag = 1U << 19U;
/// Of typedefs on typedefs. Invalid debug information can have a cycle.
constexpr int longest_chain = 256;

/// The C interface does not give a basic type's encoding.
void classify(machine::Type& type) {
  const std::string& name = type.name;
  const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  type.is_float = name == "float" || name == "double" || name == "f32" || name == "f64";
  const bool is_unsigned = name.starts_with('u') || has("unsigned") || has("bool") || has("Bool") ||
                           (name.starts_with("char") && (name != "char" || type.size > 1));
  type.is_signed = !type.is_float && !is_unsigned;
}

/// Rust's types have no file.
bool is_of_rust_library(std::string_view name) {
  return name.starts_with("core::") || name.starts_with("std::") || name.starts_with("alloc::");
}

/// rustc calls the fields of a tuple `__0`, `__1`, and so on.
std::string field_name(std::string_view name) {
  const bool is_number =
      name.size() > 2 && name.starts_with("__") && name.find_first_not_of("0123456789", 2) == name.npos;
  return std::string(name.substr(is_number ? 2 : 0));
}

}  // namespace

// LLVM 21 made operands of a type's size and offset.
DebugTypes::DebugTypes(DebugPlaces& places, assemble::Draft& draft)
    : llvm_(places.llvm), places_(places), draft_(draft), base_operand_(llvm_.version >= 21 ? 5 : 3) {}

MetadataRef DebugTypes::variable_of(Node global) const {
  constexpr unsigned debug_kind = 0;
  std::size_t count = 0;
  const EntriesRef entries = llvm_.GlobalCopyAllMetadata(global, &count);
  MetadataRef variable = nullptr;
  for (unsigned at = 0; at < count; ++at) {
    if (llvm_.ValueMetadataEntriesGetKind(entries, at) == debug_kind)
      variable =
          llvm_.DIGlobalVariableExpressionGetVariable(llvm_.ValueMetadataEntriesGetMetadata(entries, at));
  }
  llvm_.DisposeValueMetadataEntries(entries);
  return variable;
}

std::unordered_map<Node, MetadataRef> DebugTypes::variables_in(Node function) const {
  constexpr unsigned declaring_record = 1;
  std::unordered_map<Node, MetadataRef> variables;
  for (BlockRef block = llvm_.GetFirstBasicBlock(function); block != nullptr;
       block = llvm_.GetNextBasicBlock(block)) {
    for (Node at = llvm_.GetFirstInstruction(block); at != nullptr; at = llvm_.GetNextInstruction(at)) {
      if (llvm_.DbgRecordGetKind != nullptr) {
        for (RecordRef record = llvm_.GetFirstDbgRecord(at); record != nullptr;
             record = llvm_.GetNextDbgRecord(record)) {
          if (llvm_.DbgRecordGetKind(record) == declaring_record)
            variables.emplace(llvm_.DbgVariableRecordGetValue(record, 0),
                              llvm_.DbgVariableRecordGetVariable(record));
        }
      } else if (llvm_.GetInstructionOpcode(at) == Operation::Call &&
                 llvm_.name_of(llvm_.GetCalledValue(at)) == "llvm.dbg.declare") {
        const Node wrapped = llvm_.GetOperand(at, 0);
        if (llvm_.IsAMDNode(wrapped) == nullptr || llvm_.GetMDNodeNumOperands(wrapped) != 1) continue;
        variables.emplace(llvm_.GetOperand(wrapped, 0), llvm_.ValueAsMetadata(llvm_.GetOperand(at, 1)));
      }
    }
  }
  return variables;
}

void DebugTypes::describe(machine::Variable& described, MetadataRef variable) {
  if (variable == nullptr) return;
  const std::string_view name = places_.string_in(places_.operand(variable, variable_name_operand));
  if (!name.empty()) described.name = name;
  described.place = draft_.places.publish(places_.place_of_variable(variable), draft_.image);
  const TypeId type = type_of(places_.node_in(places_.operand(variable, variable_type_operand)));
  // Otherwise the memory has only a part of the variable, or its address.
  if (type != no_id && draft_.image.types[type].size <= described.size) described.type = type;
  add_pointees(described.type);
}

/// It goes through no pointer, or it would read every type that the program can reach.
void DebugTypes::add_pointees(TypeId whole) {
  std::vector<machine::Type>& types = draft_.image.types;
  for (std::vector<TypeId> todo = {whole}; !todo.empty();) {
    const TypeId part = todo.back();
    todo.pop_back();
    if (part == no_id || !has_pointees_.insert(part).second) continue;
    if (const auto pointer = pointers_.find(part); pointer != pointers_.end()) {
      const TypeId pointee = target_of(pointer->second);
      types[part].pointee = pointee;
    }
    todo.push_back(types[part].element);
    for (const machine::Type::Member& member : types[part].members) todo.push_back(member.type);
  }
}

TypeId DebugTypes::pointee_of(MetadataRef variable) {
  const MetadataRef type = plain(places_.node_in(places_.operand(variable, variable_type_operand)));
  if (type == nullptr || llvm_.GetMetadataKind(type) != MetadataKind::DerivedType) return no_id;
  return target_of(type);
}

TypeId DebugTypes::target_of(MetadataRef pointer) {
  const TypeId pointee = type_of(base_of(pointer));
  if (pointee == no_id) return no_id;
  const machine::Type& found = draft_.image.types[pointee];
  return found.size > 1 || !found.members.empty() ? pointee : no_id;
}

MetadataRef DebugTypes::base_of(MetadataRef type) const {
  return places_.node_in(places_.operand(type, base_operand_));
}

/// A derived type that has a size of its own is a pointer or a reference.
MetadataRef DebugTypes::plain(MetadataRef type) const {
  for (int hop = 0; hop < longest_chain; ++hop) {
    if (type == nullptr || llvm_.GetMetadataKind(type) != MetadataKind::DerivedType ||
        llvm_.DITypeGetSizeInBits(type) != 0)
      return type;
    type = base_of(type);
  }
  return nullptr;
}

TypeId DebugTypes::add(machine::Type type) {
  draft_.image.types.push_back(std::move(type));
  return draft_.image.types.size() - 1;
}

TypeId DebugTypes::type_of(MetadataRef named) {
  using enum MetadataKind;
  const MetadataRef type = plain(named);
  if (type == nullptr) return no_id;
  const MetadataKind kind = llvm_.GetMetadataKind(type);
  if (kind != BasicType && kind != DerivedType && kind != CompositeType) return no_id;
  if (const auto [entry, is_new] = known_.try_emplace(type, no_id); !is_new) return entry->second;
  const bool has_name = !places_.string_in(places_.operand(type, type_name_operand)).empty();
  machine::Type made{.name = has_name || named != type ? places_.qualified_name(has_name ? type : named) : "",
                     .size = llvm_.DITypeGetSizeInBits(type) / 8,
                     .is_pointer = kind == DerivedType};
  if (kind == BasicType) classify(made);
  if (made.is_pointer) pointers_.emplace(draft_.image.types.size(), type);
  if (kind != CompositeType) return known_[type] = add(std::move(made));

  std::vector<MetadataRef> parts;
  for (const Node part : places_.operands_of(places_.node_in(places_.operand(type, base_operand_ + 1)))) {
    if (const MetadataRef node = places_.node_in(part)) parts.push_back(node);
  }
  const auto is_made_of = [&](MetadataKind part) {
    return !parts.empty() && llvm_.GetMetadataKind(parts[0]) == part;
  };
  if (is_made_of(Subrange)) return known_[type] = add_array(type, parts);
  if (is_made_of(Enumerator)) {
    const TypeId base = type_of(base_of(type));
    made.is_signed = base == no_id || draft_.image.types[base].is_signed;
  }
  const Frame::Owner owner = places_.owner_of(type);
  made.is_standard =
      owner == Frame::Owner::Standard || owner == Frame::Owner::Runtime || is_of_rust_library(made.name);
  // It names objects on the heap, where `Node.next` says as much as `list::Stack<int>::Node<int>.next`.
  if (!made.is_standard) {
    const std::string_view own =
        places_.string_in(places_.operand(has_name ? type : named, type_name_operand));
    made.name = own.substr(0, own.find('<'));
  }
  add_members(made, parts);
  return known_[type] = add(std::move(made));
}

TypeId DebugTypes::add_array(MetadataRef type, const std::vector<MetadataRef>& ranges) {
  TypeId element = type_of(base_of(type));
  for (std::size_t at = ranges.size(); at-- > 0 && element != no_id;) {
    const Node count = places_.operand(ranges[at], 0);
    const bool is_known = count != nullptr && llvm_.GetValueKind(count) == NodeKind::Integer &&
                          llvm_.ConstIntGetZExtValue(count) <= machine::largest_object;
    const std::uint64_t length = is_known ? llvm_.ConstIntGetZExtValue(count) : 0;
    const machine::Type& inner = draft_.image.types[element];
    element = add(
        {.name = fmt::format("{}[{}]", inner.name, length), .size = length * inner.size, .element = element});
  }
  return element;
}

void DebugTypes::add_members(machine::Type& whole, const std::vector<MetadataRef>& members) {
  // A run of bit-fields is one memory location, so it is one member.
  std::vector<std::string> run;
  std::uint64_t run_begin = 0;
  std::uint64_t run_end = 0;
  const auto end_run = [&](std::uint64_t limit) {
    if (run.empty()) return;
    const std::uint64_t size =
        std::min(std::bit_ceil(run_end - run_begin) * 2, limit - std::min(limit, run_begin));
    whole.members.push_back({run.size() == 1 ? run[0] : fmt::format("{{{}}}", fmt::join(run, ", ")),
                             run_begin, add({.size = std::max(size, run_end - run_begin)})});
    run.clear();
  };
  for (const MetadataRef member : members) {
    if (llvm_.GetMetadataKind(member) != MetadataKind::DerivedType) continue;
    const unsigned flags = llvm_.DITypeGetFlags(member);
    if ((flags & static_member_flag) != 0) continue;
    const std::uint64_t offset = llvm_.DITypeGetOffsetInBits(member);
    std::string name = field_name(places_.string_in(places_.operand(member, type_name_operand)));
    const bool is_bit_field = (flags & bit_field_flag) != 0;
    if (!is_bit_field || offset / 8 > run_end) end_run(offset / 8);
    if (is_bit_field) {
      if (run.empty()) run_begin = offset / 8;
      run_end = (offset + llvm_.DITypeGetSizeInBits(member) + 7) / 8;
      run.push_back(std::move(name));
    } else if (const TypeId type = type_of(base_of(member)); type != no_id) {
      // An empty base class shares its byte with a member.
      const machine::Type& inner = draft_.image.types[type];
      if (!name.empty() || !inner.members.empty() || inner.size > 1)
        whole.members.push_back({name, offset / 8, type});
    }
  }
  end_run(whole.size);
}

}  // namespace fenceline::ir
