// Access chains. The machine knows where each variable ends, but not where an array inside one does. And an
// index that is far out would lead it to another variable. So each index gets a check, for when it is used.

#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

std::string target_name(const Reference& reference) {
  return reference.root == nullptr ? "the target of a pointer" : fmt::format("'{}'", reference.root->name);
}

void add_check(Reference& reference, const Number& index, std::uint64_t limit, FailureKind kind,
               std::string reason) {
  // A negative index of 32 bits is already past each limit.
  const Number wide = index.resized(std::max(index.bits, 32U)).as(Number::Kind::Unsigned);
  const Number holds = wide < wide.pattern(limit);
  if (holds.known().value_or(0) == 0) reference.checks.push_back({holds, kind, std::move(reason)});
}

void check_index(Reference& reference, const Number& index) {
  const Type& array = *reference.pointee;
  const std::string name = target_name(reference);
  const std::uint64_t stride = std::max<std::uint64_t>(array.stride, 1);
  const bool is_variable = reference.is_whole && array.bound == 0;
  std::uint64_t limit = array.count;
  if (array.is_open && array.bound != 0) {
    limit = INT32_MAX;
  } else if (array.is_open) {
    const bool is_closed = reference.root != nullptr && reference.root->is_closed;
    limit = is_closed ? reference.root->length : machine::largest_object / stride;
  }
  // A little way past a whole variable, the machine's report is the better one: it has the index.
  const std::uint64_t reach = is_variable ? machine::largest_shared_variable / stride : 0;
  add_check(reference, index, std::max(limit, reach), FailureKind::Memory,
            array.is_open ? fmt::format("indexes {} out of bounds", name)
            : reference.is_whole
                ? fmt::format("indexes {} out of its {} elements", name, array.count)
                : fmt::format("indexes an array in {} out of its {} elements", name, array.count));
  if (array.bound != 0 && array.bound != array.count) {
    add_check(reference, index, array.bound, FailureKind::Unsupported,
              fmt::format("only the first {} descriptors of {} are supported", array.bound, name));
  }
}

void step_into(Translation& in, Object& pointer, std::size_t operand) {
  Reference& reference = pointer.reference;
  const Type& whole = *reference.pointee;
  if (whole.is(Type::Kind::Array)) {
    const Number index = in.scalar(operand, Number::Kind::Signed);
    check_index(reference, index);
    // The index is not negative where the pointer is used.
    pointer.leaves[0] = advance(in, pointer.leaves[0], index.as(Number::Kind::Unsigned), whole.stride);
    reference.pointee = whole.element;
  } else {
    const std::uint64_t index = in.constant(operand);
    in.expect(index < whole.parts(), "indices of members that exist");
    const Type::Member member = whole.part(index);
    pointer.leaves[0] = in.out.offset(pointer.leaves[0], member.offset);
    reference.pointee = member.type;
    reference.is_coherent |= member.is_coherent;
  }
  reference.is_whole = false;
}

std::uint64_t stride_of(const Object& pointer) {
  return std::max<std::uint64_t>(
      pointer.type->stride != 0 ? pointer.type->stride : pointer.reference.pointee->size, 1);
}

void step_along(Translation& in, Object& pointer) {
  const Number index = in.scalar(1, Number::Kind::Signed).resized(64);
  const bool is_in_buffer = pointer.reference.space == Space::Buffer;
  const std::uint64_t reach =
      (is_in_buffer ? machine::largest_object : machine::largest_shared_variable) / stride_of(pointer) + 1;
  add_check(pointer.reference, index + index.pattern(reach), 2 * reach, FailureKind::Memory,
            fmt::format("moves a pointer out of {}", target_name(pointer.reference)));
  pointer.leaves[0] = advance(in, pointer.leaves[0], index, stride_of(pointer));
  pointer.reference.is_whole = false;
}

/// The result keeps the storage class and the layout of its base, whatever its own type says.
void translate_chain(Translation& in) {
  const bool has_element = in.now->op.ends_with("PtrAccessChain");
  Object pointer = in.pointer(0);
  if (has_element) step_along(in, pointer);
  for (std::size_t at = has_element ? 2 : 1; at < in.count(); ++at) step_into(in, pointer, at);
  pointer.type = &in.type();
  in.expect(pointer.type->is(Type::Kind::Pointer), "a result that is a pointer");
  in.define(std::move(pointer));
}

void translate_length(Translation& in) {
  const Root* const root = in.pointer(0).reference.root;
  if (root == nullptr)
    refuse("the length of a buffer that is reached through a variable pointer is not known");
  in.define_one(in.result_scalar().pattern(root->length));
}

Number address_at(Translation& in, std::size_t index) {
  return {&in.out, in.pointer(index).leaves[0], 64, Number::Kind::Signed};
}

void translate_difference(Translation& in) {
  const Number first = address_at(in, 0);
  const Number bytes = first - address_at(in, 1);
  in.define_one((bytes / bytes.pattern(stride_of(in.pointer(0)))).resized(in.result_scalar().bits));
}

void pointer_to_integer(Translation& in) {
  in.define_one(Number{&in.out, escaping_leaves(in, in.pointer(0))[0], 64}.resized(in.result_scalar().bits));
}

}  // namespace

Register advance(Translation& in, Register address, const Number& index, std::uint64_t stride) {
  const Number wide = index.resized(64);
  return in.out.apply(Opcode::Add, address, (wide * wide.pattern(stride)).id);
}

Registers escaping_leaves(Translation& in, const Object& value) {
  Registers leaves = value.leaves;
  for (const Reference::Check& check : value.reference.checks)
    leaves[0] = in.out.select(check.holds.id, leaves[0], in.out.constant(0));
  return leaves;
}

void check_alike(const Translation& in, const Reference& merged, const Object& pointer) {
  const Reference& own = pointer.reference;
  // A null or undefined pointer leads nowhere.
  if (own.root == nullptr && pointer.leaves[0] == assemble::Constants::unset) return;
  if (own.root == nullptr && in.out.value_of(pointer.leaves[0]) == 0U) return;
  const bool is_less_coherent = !in.has_vulkan_model && merged.is_coherent && !own.is_coherent;
  if (own.pointee == nullptr || own.space != merged.space || is_less_coherent ||
      own.pointee->stride != merged.pointee->stride)
    refuse("a choice between pointers that differ in storage class, coherence or layout is not supported");
}

void add_pointers(Handlers& handlers) {
  const auto are_equal = [](Translation& in) {
    const Number first = address_at(in, 0);
    return equal(first, address_at(in, 1));
  };
  handlers.insert({
      {"OpAccessChain", translate_chain},
      {"OpInBoundsAccessChain", translate_chain},
      {"OpPtrAccessChain", translate_chain},
      {"OpInBoundsPtrAccessChain", translate_chain},
      {"OpArrayLength", translate_length},
      {"OpPtrEqual", [=](Translation& in) { in.define_one(are_equal(in)); }},
      {"OpPtrNotEqual", [=](Translation& in) { in.define_one(~are_equal(in)); }},
      {"OpPtrDiff", translate_difference},
      {"OpConvertPtrToU", pointer_to_integer},
      {"OpConvertUToPtr", [](Translation& in) { in.define(Registers{in.scalar(0).id}); }},
  });
}

}  // namespace fenceline::spirv
