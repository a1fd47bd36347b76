#include "parse/assembly/memory.hpp"

#include <fmt/format.h>

#include "support/limits.hpp"

namespace fenceline::parse::assembly {

void Memory::add_cells(const Token& name, std::size_t count) {
  cells_ += count;
  if (cells_ > limits::memory_cells)
    throw program_.source->error(name.span,
                                 fmt::format("more locations than the limit of {}", limits::memory_cells));
}

Value Memory::address_of(const Token& name) {
  const auto [entry, is_new] = objects_.try_emplace(name.text, program_.objects.size());
  if (is_new) {
    add_cells(name, 1);
    program_.objects.push_back({std::string(name.text), {{std::string(name.text)}}, int_type.bytes()});
    declarations_.push_back({name.span});
  }
  return fenceline::address_of(entry->second);
}

void Memory::declare(const Token& name, std::optional<IntType> type, std::optional<std::size_t> length,
                     const std::vector<Value>& values) {
  const std::size_t index = object_of(address_of(name));
  Object& object = program_.objects[index];
  Declaration& declared = declarations_[index];
  const auto refuse_if = [&](bool applies, std::string_view what) {
    if (applies) throw program_.source->error(name.span, fmt::format("'{}' {}", name.text, what));
  };
  refuse_if(type && declared.type && (type != declared.type || declared.is_array || length),
            "already has a type");
  declared.span = name.span;
  if (type) {
    declared.type = type;
    object.size = type->bytes();
  }
  if (length) {
    refuse_if(declared.has_values, "already has an initial value");
    add_cells(name, *length - 1);
    declared.is_array = true;
    declared.type = type.value_or(int_type);
    object.cells.clear();
    for (std::size_t i = 0; i < *length; ++i)
      object.cells.push_back(
          {.name = fmt::format("{}[{}]", name.text, i), .offset = static_cast<Value>(i) * object.size});
    object.size *= static_cast<Value>(*length);
  }
  refuse_if(values.size() > object.cells.size(), "has fewer elements than initial values");
  for (std::size_t i = 0; i < values.size(); ++i) {
    refuse_if(declared.has_values && object.cells[i].initial != values[i],
              "already has another initial value");
    object.cells[i].initial = values[i];
  }
  declared.has_values = declared.has_values || !values.empty();
}

void Memory::note_number(Value value, Span span) {
  if (value >= fenceline::address_of(0)) large_numbers_.emplace_back(value, span);
}

void Memory::refuse_numbers_like_addresses() const {
  const Value end = fenceline::address_of(program_.objects.size());
  for (const auto& [value, span] : large_numbers_) {
    if (value >= end) continue;
    throw program_.source->error(
        span, fmt::format("the numbers from {:#x} to {:#x} stand for this test's addresses: use another",
                          fenceline::address_of(0), end - 1));
  }
}

}  // namespace fenceline::parse::assembly
