#include "spirv/translation.hpp"

#include "spirv/partings.hpp"

namespace fenceline::spirv {
namespace {

/// Instructions and the leaves of their operands, after inlining.
constexpr std::uint64_t most_work = 2'000'000;
constexpr std::size_t longest_vector = 256;

}  // namespace

Translation::Translation(Module& its_module, machine::GpuProgram& its_gpu)
    : module(its_module), gpu(its_gpu), out(draft, body, gpu), types(module, draft.image) {
  draft.image.owner_of_globals = machine::device_owner;
  out.enter(out.add_block());
  for (const auto add : {add_constants, add_composites, add_operators, add_floats, add_matrices, add_pointers,
                         add_accesses, add_atomics, add_images, add_subgroups})
    add(handlers_);
}

void Translation::translate(const Instruction& instruction) {
  now = &instruction;
  const auto handler = handlers_.find(instruction.op);
  if (handler == handlers_.end()) refuse("{} is not supported", instruction.op);
  handler->second(*this);
}

Register Translation::key_of_lanes() {
  expect(partings != nullptr, "a function around it");
  return partings->key();
}

void Translation::spend(std::uint64_t units) {
  work_ += units;
  if (work_ + body.registers > most_work) {
    throw module.error(fmt::format(
        "with its calls inlined, the shader has more than the limit of {} instructions and operands",
        most_work));
  }
}

void Translation::fail(const std::string& message) const { throw module.error(now->span, message); }

void Translation::expect(bool holds, std::string_view what) const {
  if (!holds) fail(fmt::format("{} needs {}", now->op, what));
}

const Type& Translation::type() const {
  const Type& found = types.at(now->type, *now);
  if (found.innermost().is_odd) refuse("only integers of 8, 16, 32 or 64 bits are supported");
  return found;
}

const Object& Translation::object(Id id) {
  for (const Activation* const owner : {activation, &globals}) {
    const auto entry = owner->definitions.find(id);
    if (entry == owner->definitions.end()) continue;
    const auto& [found, block] = entry->second;
    if (block != nullptr && !block->dominates(*activation->block)) break;
    spend(found.leaves.size() + found.reference.checks.size());
    return found;
  }
  if (refusals.contains(id)) throw Refusal(refusals.at(id));
  fail(fmt::format("{} has no value here", module.spelling(id)));
}

const Object& Translation::operand(std::size_t index) {
  const Object& found = object(module.id(*now, index));
  if (found.leaves.size() != found.type->leaves)
    refuse("a value has more than the limit of {} scalars", most_leaves);
  return found;
}

const Object& Translation::pointer(std::size_t index) {
  const Object& found = operand(index);
  expect(found.type->is(Type::Kind::Pointer), "a pointer");
  return found;
}

Number Translation::number_of(Register id, const Type& leaf) {
  using enum Number::Kind;
  return {&out, id, leaf.bits, leaf.is(Type::Kind::Float) ? Float : leaf.is_signed ? Signed : Unsigned};
}

Numbers Translation::numbers(std::size_t index) {
  const Object& found = operand(index);
  const Type& leaf = found.type->innermost();
  expect(leaf.is_scalar() && !found.leaves.empty() && found.leaves.size() <= longest_vector,
         "a scalar or a vector");
  Numbers all;
  for (const Register id : found.leaves) all.push_back(number_of(id, leaf));
  return all;
}

Numbers Translation::numbers(std::size_t index, Number::Kind kind) {
  Numbers all = numbers(index);
  const bool wants_floats = kind == Number::Kind::Float;
  expect(all[0].is_float() == wants_floats, wants_floats ? "floats" : "integers");
  for (Number& number : all) number.kind = kind;
  return all;
}

Number Translation::scalar(std::size_t index, Number::Kind kind) {
  const Numbers all = numbers(index, kind);
  expect(all.size() == 1, "a scalar");
  return all[0];
}

std::uint64_t Translation::constant(std::size_t index) {
  const std::optional<std::uint64_t> value = scalar(index).known();
  if (!value) refuse("an operand of {} must be a constant", now->op);
  return *value;
}

Number Translation::result_scalar() {
  expect(type().innermost().is_scalar(), "a result that is a scalar or a vector");
  return number_of(0, type().innermost());
}

Space space_of(std::string_view storage) {
  static const std::map<std::string_view, Space> spaces = {{"StorageBuffer", Space::Buffer},
                                                           {"Uniform", Space::Buffer},
                                                           {"PhysicalStorageBuffer", Space::Buffer},
                                                           {"PhysicalStorageBufferEXT", Space::Buffer},
                                                           {"Workgroup", Space::Workgroup},
                                                           {"Image", Space::Image},
                                                           {"UniformConstant", Space::Image},
                                                           {"Output", Space::Output},
                                                           {"Function", Space::Own},
                                                           {"Private", Space::Own},
                                                           {"Input", Space::Own},
                                                           {"PushConstant", Space::Own}};
  if (!spaces.contains(storage)) refuse("the storage class {} is not supported", storage);
  return spaces.at(storage);
}

Object Translation::object_of(const Type& its_type, Registers leaves) {
  Object made{&its_type, std::move(leaves)};
  if (its_type.is(Type::Kind::Pointer))
    made.reference = {&types.at(its_type.pointee, *now), space_of(its_type.storage)};
  return made;
}

Registers Translation::unset_leaves(const Type& its_type) {
  Registers leaves;
  for (const Leaf& leaf : leaves_of(its_type)) leaves.push_back(number_of(0, *leaf.type).unset().id);
  return leaves;
}

void Translation::define(Object object) {
  expect(now->result != absent, "a result");
  spend(object.leaves.size());
  activation->definitions[now->result] = {std::move(object), activation->block};
}

void Translation::define(Registers leaves) {
  expect(leaves.size() == type().leaves, "operands that fit the type of its result");
  define(object_of(type(), std::move(leaves)));
}

void Translation::define(const Numbers& numbers) {
  const std::vector<Leaf> wanted = leaves_of(type());
  Registers leaves;
  for (const Number& number : numbers) {
    expect(leaves.size() < wanted.size() && wanted[leaves.size()].type->bits == number.bits,
           "operands that fit the type of its result");
    leaves.push_back(number.id);
  }
  define(std::move(leaves));
}

Handler componentwise(std::size_t operands, Number::Kind kind,
                      std::function<Number(const Numbers&)> function) {
  return [operands, kind, function = std::move(function)](Translation& in) {
    std::vector<Numbers> all;
    for (std::size_t index = 0; index < operands; ++index) all.push_back(in.numbers(index, kind));
    Numbers results;
    for (std::size_t at = 0; at < all[0].size(); ++at) {
      Numbers parts;
      for (const Numbers& operand : all) {
        in.expect(operand.size() == 1 || operand.size() == all[0].size(), "operands of one size");
        parts.push_back(operand[operand.size() == 1 ? 0 : at]);
      }
      results.push_back(function(parts));
    }
    in.define(results);
  };
}

}  // namespace fenceline::spirv
