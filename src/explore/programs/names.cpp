#include "explore/programs/names.hpp"

#include <fmt/format.h>

#include "support/code_names.hpp"

namespace fenceline::explore {

using machine::Body;
using machine::no_id;

namespace {

/// An object on the heap goes by its type. "int[0]" would not look like a name, so that is "heap int[0]".
std::string heap_name(const machine::Image& image, const machine::Type& type) {
  std::string name = unqualified(type.name);
  if (!type.is_standard && !type.members.empty()) return name;
  const auto data = std::ranges::find(type.members, "data", &machine::Type::Member::name);
  if (name == "ArcInner" && data != type.members.end()) {
    const std::string& held = image.types[data->type].name;
    return fmt::format("Arc<{}>", held.empty() || held.starts_with('(') ? "_" : unqualified(held));
  }
  return "heap " + (name == "basic_string" ? "string" : name);
}

/// If the body is an array of that type, with an element at `start`: the offset of the first element.
std::optional<std::uint64_t> start_of_array(const Body& body, std::uint64_t start, machine::TypeId id,
                                            std::uint64_t stride) {
  const auto has_elements_from = [&](std::uint64_t first) {
    return (start - first) % stride == 0 && (body.size - first) % stride == 0 && body.size - first > stride;
  };
  // `new[]` may keep the number of elements right before them.
  for (std::uint64_t first = 8; first <= start; first *= 2) {
    if (has_elements_from(first) && body.read(first - 8, 8).bits == (body.size - first) / stride)
      return first;
  }
  const bool is_repeated =
      std::ranges::count(body.story.types, id, &std::pair<std::uint64_t, machine::TypeId>::second) > 1;
  return has_elements_from(0) && (start == 0 || is_repeated) ? std::optional<std::uint64_t>(0) : std::nullopt;
}

std::string variable_name(const machine::Variable& variable) {
  constexpr std::string_view guard = "guard variable for ";
  if (variable.name.empty()) return "a temporary";
  if (!variable.name.starts_with(guard)) return variable.name;
  return "the once-flag of " + unqualified(std::string_view(variable.name).substr(guard.size()));
}

}  // namespace

Names::Named Names::look_up(const Body& body, std::uint64_t offset, std::uint64_t size) const {
  if (body.variable == nullptr) return look_up_on_heap(body, offset, size);
  const machine::Variable& variable = *body.variable;
  const std::string name = variable_name(variable);
  if (variable.name.empty()) return {name};
  if (variable.type == no_id) return {offset == 0 ? name : fmt::format("byte {} of {}", offset, name)};
  const machine::Part part = part_of(image_, variable.type, offset, size);
  return {name + part.path, part.type};
}

std::string Names::type_name_of(const Body& body) const {
  std::string name = "heap block";
  std::pair<bool, std::uint64_t> best;
  for (const auto& [start, id] : body.story.types) {
    const machine::Type& type = image_.types[id];
    const std::pair score(!type.is_standard && !type.members.empty(), type.size);
    if (start + type.size > body.size || type.name.empty() || score <= best) continue;
    best = score;
    name = heap_name(image_, type);
  }
  return name;
}

std::string Names::number_of(const Body& body) const {
  if (by_type_.empty()) {
    for (const Body& other : process_.objects().all_known()) {
      if (other.kind == Body::Kind::Heap) by_type_[type_name_of(other)].push_back(&other);
    }
  }
  const std::vector<const Body*>& alike = by_type_[type_name_of(body)];
  return alike.size() < 2 ? "" : fmt::format("#{}", std::ranges::find(alike, &body) - alike.begin() + 1);
}

/// Of the types that pointers into it have had, the largest of the user's own says the most.
Names::Named Names::look_up_on_heap(const Body& body, std::uint64_t offset, std::uint64_t size) const {
  Named best{offset == 0 ? of_object(body) : fmt::format("byte {} of {}", offset, of_object(body))};
  std::tuple<bool, bool, std::uint64_t> best_score;
  for (const auto& [start, id] : body.story.types) {
    const machine::Type& type = image_.types[id];
    if (type.size == 0 || start + type.size > body.size) continue;
    const std::optional<std::uint64_t> array =
        type.size > 1 || size == 1 ? start_of_array(body, start, id, type.size) : std::nullopt;
    if (array.value_or(start) > offset) continue;
    const std::uint64_t inside = array ? (offset - *array) % type.size : offset - start;
    const std::tuple score(inside + size <= type.size, !type.is_standard && !type.members.empty(), type.size);
    if (inside >= type.size || score <= best_score) continue;
    best_score = score;
    const machine::Part part = part_of(image_, id, inside, size);
    const std::string index = array ? fmt::format("[{}]", (offset - *array) / type.size) : "";
    best = {heap_name(image_, type) + number_of(body) + index + part.path, part.type};
  }
  return best;
}

std::string Names::of_bytes(const Body* body, machine::Address address, std::size_t size) const {
  if (body == nullptr) return fmt::format("the address {:#x}", address);
  return look_up(*body, machine::offset_of(address), size).name;
}

std::string Names::of_object(const Body& body) const {
  if (body.variable != nullptr) return variable_name(*body.variable);
  return type_name_of(body) + number_of(body);
}

std::string Names::of_value(const machine::Claim& cell, std::uint64_t value) const {
  if (cell.size > 8) {
    const machine::WideValues::Halves halves = set_up_.wide_values.unpack(value);
    const machine::Claim half{cell.kind, 8, 0};
    const auto text = [&](std::uint64_t bits) {
      return of_value(half, bits).empty() ? std::to_string(bits) : of_value(half, bits);
    };
    return fmt::format("{{{}, {}}}", text(halves[0]), text(halves[1]));
  }
  const Body* const own = process_.objects().known(cell.address);
  const machine::TypeId id =
      own != nullptr ? look_up(*own, machine::offset_of(cell.address), cell.size).type : no_id;
  const machine::Type type = id != no_id ? image_.types[id] : machine::Type{.is_signed = true};
  if (value == 0) return type.is_pointer ? "null" : "";
  if (type.is_float) {
    if (cell.size == 4) return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(value)));
    if (cell.size == 8) return fmt::format("{}", std::bit_cast<double>(value));
  }
  if (const Body* const target = cell.size == 8 ? process_.objects().known(value) : nullptr) {
    const std::uint64_t offset = machine::offset_of(value);
    if (offset == 0) return "&" + of_object(*target);
    if (offset < target->size) {
      const std::string part = look_up(*target, offset, 0).name;
      return part.starts_with("byte ") ? fmt::format("&{} + {}", of_object(*target), offset) : "&" + part;
    }
  }
  const Value number = wrap(static_cast<Value>(value), {static_cast<std::uint8_t>(8 * cell.size), true});
  return type.is_signed && number < 0 ? std::to_string(number) : "";
}

}  // namespace fenceline::explore
