// Where decorations give no layout, each part goes to the next multiple of its scalars' size.

#include "spirv/types.hpp"

#include <bit>

#include "support/limits.hpp"

namespace fenceline::spirv {
namespace {

/// No sum or product of sizes overflows below this.
constexpr std::uint64_t largest_type = 1ULL << 31U;

Type leaf_type(Type::Kind kind, unsigned bits) {
  const std::uint64_t size = (bits + 7) / 8;
  return {.kind = kind, .size = size, .alignment = size, .leaves = 1, .bits = bits};
}

void check_size(const Type& type) {
  if (type.size > largest_type || type.leaves > largest_type || type.count > largest_type)
    refuse("a type has more than the limit of {} bytes", largest_type);
  if (type.depth > limits::nesting) refuse("types nest deeper than the limit of {}", limits::nesting);
}

std::uint64_t round_up(std::uint64_t size, std::uint64_t unit) { return (size + unit - 1) / unit * unit; }

Type array_type(const Type& element, std::uint64_t count, std::uint64_t stride) {
  if (count > largest_type) refuse("an array has more than the limit of {} elements", largest_type);
  return {.kind = Type::Kind::Array,
          .size = count * stride,
          .alignment = element.alignment,
          .leaves = count * element.leaves,
          .depth = element.depth + 1,
          .is_open = count == 0,
          .element = &element,
          .count = count,
          .stride = stride};
}

/// Compilers wrap an array in a struct, whose one member needs no name. Others get those of SPIRV-Cross.
std::string name_of_member(const Module& module, const Instruction& whole, std::uint32_t index) {
  std::string name = module.name(whole.result, index);
  if (whole.operands.size() == 1) return name.starts_with('@') || name.starts_with("__") ? "" : name;
  // clspv keeps a kernel's arguments in such a struct.
  const bool holds_names = module.follow(whole, index, "OpTypeStruct") != nullptr &&
                           !module.name(module.id(whole, index), 0).empty();
  return name.empty() && !holds_names ? fmt::format("_m{}", index) : name;
}

void add_leaves(const Leaf& whole, std::vector<Leaf>& leaves) {
  if (whole.type->is_leaf()) return leaves.push_back(whole);
  for (std::uint64_t index = 0; whole.type->leaves > 0 && index < whole.type->parts(); ++index) {
    const Type::Member part = whole.type->part(index);
    add_leaves({part.type, whole.offset + part.offset, whole.is_coherent || part.is_coherent}, leaves);
  }
}

}  // namespace

Type::Member Type::part(std::uint64_t index) const {
  if (is(Kind::Array)) return {element, "", index * stride, index * element->leaves};
  const Member& member = members[index];
  return {member.type, "", member.offset, member.first_leaf, member.is_coherent};
}

std::vector<Leaf> leaves_of(const Type& type) {
  if (type.leaves > most_leaves) refuse("a value has more than the limit of {} scalars", most_leaves);
  std::vector<Leaf> leaves;
  add_leaves({&type}, leaves);
  return leaves;
}

const Type& Types::at(Id id, const Instruction& user) const {
  if (const auto entry = by_id_.find(id); entry != by_id_.end()) return *entry->second;
  if (refusals_.contains(id)) throw Refusal(refusals_.at(id));
  throw module_.error(user.span, id == absent ? fmt::format("{} needs a result", user.op)
                                              : fmt::format("{} is not a type", module_.spelling(id)));
}

const Type& Types::array_of(const Type& element, std::uint64_t count, std::uint64_t stride) {
  return keep(array_type(element, count, stride));
}

void Types::declare(const Instruction& instruction, std::uint64_t length) {
  if (instruction.op == "OpTypeForwardPointer") {
    const Instruction* const pointer = module_.follow(instruction, 0, "OpTypePointer");
    if (pointer == nullptr) throw module_.error(instruction.span, "expected the id of an OpTypePointer");
    return declare(*pointer, 0);
  }
  if (instruction.result == absent) throw module_.error(instruction.span, "a type needs an id");
  Type type = read(instruction, length);
  check_size(type);
  type.id = instruction.result;
  by_id_[instruction.result] = &keep(std::move(type));
}

Type Types::read(const Instruction& instruction, std::uint64_t length) {
  const std::string& op = instruction.op;
  const std::optional<std::uint32_t> stride = module_.decoration_number(instruction.result, "ArrayStride");
  if (op == "OpTypeVoid" || op == "OpTypeFunction") return {};
  if (op == "OpTypeBool") return leaf_type(Type::Kind::Bool, 1);
  if (op == "OpTypeInt") return read_scalar(instruction, Type::Kind::Integer);
  if (op == "OpTypeFloat") return read_scalar(instruction, Type::Kind::Float);
  if (op == "OpTypeStruct") return read_struct(instruction);
  if (op == "OpTypeImage") return read_image(instruction);
  if (op == "OpTypeSampler") return leaf_type(Type::Kind::Image, 64);
  if (op == "OpTypeSampledImage") return at(module_.id(instruction, 0), instruction);
  if (op == "OpTypePointer") {
    Type type = leaf_type(Type::Kind::Pointer, 64);
    type.storage = module_.word(instruction, 0);
    type.pointee = module_.id(instruction, 1);
    type.stride = stride.value_or(0);
    return type;
  }
  if (op == "OpTypeVector" || op == "OpTypeMatrix") {
    length = module_.number(instruction, 1);
  } else if (op != "OpTypeArray" && op != "OpTypeRuntimeArray") {
    refuse("{} is not supported", op);
  }
  if (length == 0 && op != "OpTypeRuntimeArray") refuse("an array has no elements");
  const Type& element = at(module_.id(instruction, 0), instruction);
  Type type = array_type(element, length, stride.value_or(element.size));
  type.is_matrix = op == "OpTypeMatrix";
  if (type.is_matrix && (!element.is(Type::Kind::Array) || !element.element->is(Type::Kind::Float)))
    throw module_.error(instruction.span, "the columns of a matrix must be vectors of floats");
  return type;
}

Type Types::read_scalar(const Instruction& instruction, Type::Kind kind) const {
  const unsigned bits = module_.number(instruction, 0);
  const bool is_integer = kind == Type::Kind::Integer;
  const unsigned kept = std::bit_ceil(std::clamp(bits, is_integer ? 8U : 16U, 64U));
  if (bits > kept || (bits < kept && !is_integer))
    refuse("{} of {} bits is not supported", instruction.op, bits);
  if (!is_integer && instruction.operands.size() > 1)
    refuse("floats in the encoding {} are not supported", module_.word(instruction, 1));
  Type type = leaf_type(kind, kept);
  type.is_odd = bits != kept;
  type.is_signed = is_integer && module_.number(instruction, 1) != 0;
  return type;
}

Type Types::read_image(const Instruction& instruction) const {
  static const std::map<std::string_view, unsigned> axes = {{"1D", 1},   {"Buffer", 1}, {"2D", 2},
                                                            {"Rect", 2}, {"3D", 3},     {"Cube", 3}};
  const std::string_view shape = module_.word(instruction, 1);
  if (!axes.contains(shape)) refuse("an image of the kind {} is not supported", shape);
  if (module_.number(instruction, 4) != 0) refuse("a multisampled image is not supported");
  Type type = leaf_type(Type::Kind::Image, 64);
  type.element = &at(module_.id(instruction, 0), instruction);
  if (!type.element->is_scalar() || type.element->is(Type::Kind::Bool))
    refuse("an image whose texels are no numbers is not supported");
  type.is_cube = shape == "Cube";
  type.is_arrayed = module_.number(instruction, 3) != 0;
  // The faces of all the cubes of an array share one coordinate.
  type.axes = std::min(3U, axes.at(shape) + (type.is_arrayed ? 1 : 0));
  type.format = module_.word(instruction, 6);
  return type;
}

/// SPIR-V says how a matrix is laid out on the member that holds it, or that holds an array of them.
const Type& Types::with_matrix_layout(const Type& type, std::uint64_t stride, bool is_row_major) {
  if (!type.is(Type::Kind::Array)) return type;
  Type copy = type;
  if (!type.is_matrix) {
    copy.element = &with_matrix_layout(*type.element, stride, is_row_major);
  } else if (is_row_major) {
    const Type& column = *type.element;
    copy.element = &array_of(*column.element, column.count, stride);
    copy.stride = column.element->size;
    copy.size = column.count * stride;
  } else {
    copy.stride = stride;
    copy.size = type.count * stride;
  }
  check_size(copy);
  return keep(std::move(copy));
}

Type Types::read_struct(const Instruction& instruction) {
  const Id id = instruction.result;
  Type whole{.kind = Type::Kind::Struct};
  for (std::uint32_t index = 0; index < instruction.operands.size(); ++index) {
    const auto has = [&](std::string_view kind) { return module_.decoration(id, kind, index).has_value(); };
    const Type* type = &at(module_.id(instruction, index), instruction);
    if (const std::optional<std::uint32_t> stride = module_.decoration_number(id, "MatrixStride", index))
      type = &with_matrix_layout(*type, *stride, has("RowMajor"));
    const std::optional<std::uint64_t> offset = module_.decoration_number(id, "Offset", index);
    const Type::Member& member =
        whole.members.emplace_back(Type::Member{type, name_of_member(module_, instruction, index),
                                                offset.value_or(round_up(whole.size, type->alignment)),
                                                whole.leaves, has("Coherent") || has("Volatile")});
    whole.size = std::max(whole.size, member.offset + type->size);
    whole.leaves += type->leaves;
    whole.alignment = std::max(whole.alignment, type->alignment);
    whole.depth = std::max(whole.depth, type->depth + 1);
    whole.is_open = type->is_open;
  }
  if (!whole.is_open && !module_.decoration(id, "Offset", 0))
    whole.size = round_up(whole.size, whole.alignment);
  return whole;
}

machine::TypeId Types::describe(const Type& type, std::uint64_t size) {
  if (size == 0) size = type.size;
  if (const auto entry = described_.find({&type, size}); entry != described_.end()) return entry->second;
  machine::Type described{.name = type.id == absent ? "" : module_.name(type.id),
                          .size = size,
                          .is_signed = type.is_signed,
                          .is_float = type.is(Type::Kind::Float),
                          .is_pointer = type.is(Type::Kind::Pointer)};
  if (type.is_leaf() && size > type.size) {
    described = {.size = size, .members = {{.type = describe(type)}}};
  } else if (type.is(Type::Kind::Array) && type.stride >= type.element->size) {
    // The columns of a row-major matrix overlap, so its bytes get no names.
    described.element = describe(*type.element, type.stride);
  }
  for (const Type::Member& member : type.members)
    described.members.push_back({member.name, member.offset, describe(*member.type)});
  image_.types.push_back(std::move(described));
  return described_[{&type, size}] = image_.types.size() - 1;
}

}  // namespace fenceline::spirv
