#include "ir/linker.hpp"

#include "ir/demangle.hpp"
#include "ir/rust_library.hpp"
#include "ir/translation.hpp"

namespace fenceline::ir {
namespace {

constexpr std::string_view constructors_symbol = "fenceline_constructors";
constexpr std::string_view destructors_symbol = "fenceline_destructors";
constexpr std::string_view replaced_allocator_symbol = "fenceline_replaced_allocator";

}  // namespace

Linker::Linker(Modules& all, const Request& request)
    : modules(all),
      llvm(all.llvm),
      places(all, draft.places, request),
      types(places, draft),
      can_unwind(request.can_unwind) {}

Node Linker::target_of(Node pointer) {
  // Aliases in several modules can form a cycle.
  constexpr int most_aliases = 16;
  for (int hop = 0; hop < most_aliases; ++hop) {
    pointer = llvm.without_casts(pointer);
    const NodeKind kind = llvm.GetValueKind(pointer);
    if (kind != NodeKind::Function && kind != NodeKind::Variable && kind != NodeKind::Alias) return pointer;
    pointer = modules.resolve(pointer);
    if (llvm.GetValueKind(pointer) != NodeKind::Alias) return pointer;
    pointer = llvm.GetOperand(pointer, 0);
  }
  throw Unsupported{"an alias of itself"};
}

std::size_t Linker::add_routine(std::string_view symbol, Node function) {
  const std::size_t index = draft.image.routines.size();
  if (index == machine::small_slots / 2) throw Error("the program has too many functions");
  draft.image.routines.push_back(
      {std::string(symbol), function != nullptr ? places.name_of_function(function) : demangled(symbol)});
  draft.bodies.emplace_back();
  is_root_.push_back(false);
  return index;
}

machine::Address Linker::address_to_call(Node function) {
  const std::string_view symbol = llvm.name_of(function);
  if (llvm.IsDeclaration(function) != 0) {
    missing.emplace(symbol);
    return llvm.GetLinkage(function) == Linkage::ExternalWeak ? 0 : address_in_runtime(symbol);
  }
  const auto [entry, is_new] = known_.try_emplace(function);
  if (is_new) {
    todo_.emplace_back(function, add_routine(symbol, function));
    entry->second = machine::address_of_routine(todo_.back().second);
  }
  return entry->second;
}

machine::Address Linker::address_in_runtime(std::string_view symbol) {
  if (const Node definition = modules.find_in_runtime(symbol)) {
    const Node function = target_of(definition);
    if (llvm.GetValueKind(function) == NodeKind::Function && llvm.IsDeclaration(function) == 0)
      return address_to_call(function);
  }
  missing.emplace(symbol);
  const auto [entry, is_new] = declared_.try_emplace(std::string(symbol));
  if (is_new) entry->second = machine::address_of_routine(add_routine(symbol, nullptr));
  return entry->second;
}

machine::Variable Linker::variable_for(Node global) {
  machine::Variable variable{.size = modules.module_of(global).size_of(llvm.GlobalGetValueType(global)),
                             .is_constant = llvm.IsGlobalConstant(global) != 0,
                             .is_missing = llvm.IsDeclaration(global) != 0};
  if (llvm.GetLinkage(global) != Linkage::Private) variable.name = demangled(llvm.name_of(global));
  if (variable.is_missing) missing.emplace(llvm.name_of(global));
  types.describe(variable, types.variable_of(global));
  return variable;
}

machine::Address Linker::add_list(std::string_view symbol) {
  machine::Variable list{.name = std::string(symbol), .is_constant = true};
  const bool constructs = symbol == constructors_symbol;
  std::vector<Node> functions = constructs ? modules.constructors() : modules.destructors();
  if (constructs)
    std::ranges::copy(RustLibrary(modules, places).lazy_initializers(), std::back_inserter(functions));
  for (const Node function : functions) {
    const machine::Address address = address_of(target_of(function));
    for (unsigned shift = 0; address != 0 && shift < 64; shift += 8)
      list.bytes += static_cast<char>(address >> shift);
  }
  list.size = list.bytes.size() + sizeof(machine::Address);
  return draft.image.add_global(std::move(list));
}

machine::Address Linker::address_of(Node global) {
  if (llvm.GetValueKind(global) == NodeKind::Function) {
    const machine::Address address = address_to_call(global);
    const std::size_t routine = machine::routine_at(address);
    if (routine < is_root_.size() && !is_root_[routine]) {
      is_root_[routine] = true;
      draft.roots.push_back(routine);
    }
    return address;
  }
  if (llvm.IsDeclaration(global) != 0) {
    const std::string symbol(llvm.name_of(global));
    if (symbol == replaced_allocator_symbol) return modules.has_replaced_allocator() ? 1 : 0;
    if (llvm.GetLinkage(global) == Linkage::ExternalWeak) return 0;
    if (!declared_.contains(symbol)) {
      const bool is_list = symbol == constructors_symbol || symbol == destructors_symbol;
      declared_[symbol] = is_list ? add_list(symbol) : draft.image.add_global(variable_for(global));
    }
    return declared_[symbol];
  }
  const auto [entry, is_new] = known_.try_emplace(global);
  if (is_new) {
    todo_.emplace_back(global, draft.image.globals.size());
    entry->second = draft.image.add_global(variable_for(global));
  }
  return entry->second;
}

std::uint32_t Linker::thread_local_index(Node variable) {
  if (llvm.IsDeclaration(variable) != 0) {
    missing.emplace(llvm.name_of(variable));
    throw Unsupported{"the undefined variable '" + demangled(llvm.name_of(variable)) + "'"};
  }
  const auto [entry, is_new] = known_.try_emplace(variable, draft.image.thread_locals.size());
  if (is_new) {
    todo_.emplace_back(variable, entry->second);
    draft.image.thread_locals.push_back(variable_for(variable));
  }
  return entry->second;
}

std::uint32_t Linker::selector_of(machine::Address type_info) {
  if (std::ranges::count(caught_types_, type_info) == 0) caught_types_.push_back(type_info);
  return std::ranges::find(caught_types_, type_info) - caught_types_.begin() + 1;
}

std::uint32_t Linker::add_local(std::uint64_t size, MetadataRef variable, machine::PlaceId place) {
  draft.image.locals.push_back({.size = size, .place = place});
  local_variables_.push_back(variable);
  return draft.image.locals.size() - 1;
}

void Linker::translate_all() {
  machine::Image& image = draft.image;
  image.main_routine = machine::routine_at(address_in_runtime("fenceline_main"));
  image.thread_routine = machine::routine_at(address_in_runtime("fenceline_thread_main"));
  draft.roots = {image.main_routine, image.thread_routine};
  while (!todo_.empty()) {
    const auto [global, index] = todo_.back();
    todo_.pop_back();
    if (llvm.GetValueKind(global) == NodeKind::Function) {
      assemble::Body body = translate_function(*this, global);
      draft.bodies[index] = std::move(body);
      continue;
    }
    const std::optional<std::string> bytes = initial_bytes(*this, global);
    machine::Variable& variable =
        (llvm.IsThreadLocal(global) != 0 ? image.thread_locals : image.globals)[index];
    variable.bytes = bytes.value_or("");
    variable.is_missing = !bytes;
  }
}

void Linker::describe_locals() {
  machine::Image& image = draft.image;
  std::vector<machine::Variable> kept;
  for (machine::Instruction& instruction : image.code) {
    if (instruction.op != machine::Opcode::Local) continue;
    machine::Variable variable = image.locals[instruction.other];
    variable.place = draft.places.publish(variable.place, image);
    types.describe(variable, local_variables_[instruction.other]);
    instruction.other = kept.size();
    kept.push_back(std::move(variable));
  }
  image.locals = std::move(kept);
}

}  // namespace fenceline::ir
