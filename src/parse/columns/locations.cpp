#include "parse/columns/locations.hpp"

#include <fmt/format.h>

#include "support/limits.hpp"

namespace fenceline::parse {

Expr convert(Expr value, IntType type) {
  return value.type == type ? std::move(value) : Expr::make(Op::Cast, type, std::move(value));
}

std::optional<Value> Locations::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? std::nullopt : std::optional(address_of(found->second.object));
}

Locations::Name Locations::declare(const Token& name) {
  const auto [entry, fresh] = names_.try_emplace(name.text, Name{program_.objects.size()});
  if (!fresh) return entry->second;
  if (program_.objects.size() == limits::memory_cells) {
    throw program_.source->error(name.span,
                                 fmt::format("more locations than the limit of {}", limits::memory_cells));
  }
  program_.objects.push_back({std::string(name.text), {{std::string(name.text), long_type}}, 8});
  uses_.emplace_back();
  return entry->second;
}

void Locations::initialise(const Token& name, std::optional<Value> value) {
  const std::size_t object = declare(name).object;
  Cell& cell = program_.objects[object].cells.front();
  const bool was_any = cell.start == Cell::Start::Any;
  if (uses_[object].initialised && (was_any == value.has_value() || cell.initial != value.value_or(0))) {
    throw program_.source->error(name.span, fmt::format("'{}' already has the initial value {}", name.text,
                                                        was_any ? "any" : std::to_string(cell.initial)));
  }
  uses_[object].initialised = true;
  cell.initial = value.value_or(0);
  if (!value) cell.start = Cell::Start::Any;
}

void Locations::alias(const Token& name, const Token& target, bool own_reference) {
  Name meaning = declare(target);
  if (own_reference) meaning.reference = ++references_;
  if (!names_.try_emplace(name.text, meaning).second) {
    throw program_.source->error(
        name.span, fmt::format("'{}' already names a location: an alias needs a new name", name.text));
  }
}

Access Locations::access(const Token& name, const Mode& mode, std::optional<IntType> type) {
  const Name meaning = declare(name);
  Cell& cell = program_.objects[meaning.object].cells.front();
  if (type && !uses_[meaning.object].typed) {
    uses_[meaning.object].typed = true;
    cell.type = *type;
    cell.initial = wrap(cell.initial, *type);
  }
  if (type && type->bits != cell.type.bits) {
    throw program_.source->error(
        name.span, fmt::format("'{}' is accessed with {} bits and with {}: mixed sizes are not supported",
                               name.text, cell.type.bits, type->bits));
  }
  return {Expr::constant(address_of(meaning.object), long_type), cell.type, mode, meaning.reference};
}

void Locations::keep_within(const Token& name, Scope level, const Placement& user) {
  Use& use = uses_[declare(name).object];
  const auto claim = [&](std::optional<int>& owner, int group, std::string_view groups) {
    if (std::exchange(owner, group).value_or(group) == group) return;
    throw program_.source->error(
        name.span,
        fmt::format("two {} use '{}' in '.shared', where each has its own: give them different names", groups,
                    name.text));
  };
  if (level == Scope::Workgroup) claim(use.workgroup, user.workgroup, "CTAs");
  claim(use.cluster, user.cluster, "clusters");
}

void Locations::settle_types() {
  const auto settle = [&](Access& access) {
    return access.type = program_.cell_at(access.address.value)->type;
  };
  for (Body& body : program_.bodies) {
    for (Instruction& instruction : body.code) {
      if (auto* load = std::get_if<Load>(&instruction.operation)) {
        settle(load->access);
      } else if (auto* store = std::get_if<Store>(&instruction.operation)) {
        store->value = convert(std::move(store->value), settle(store->access));
      } else if (auto* update = std::get_if<Update>(&instruction.operation)) {
        update->value = convert(std::move(update->value), settle(update->access));
      }
    }
  }
}

}  // namespace fenceline::parse
