// Constants, and the instructions that only move leaves about.

#include "spirv/literals.hpp"
#include "spirv/memory.hpp"

namespace fenceline::spirv {
namespace {

void translate_number(Translation& in) {
  const Number like = in.result_scalar();
  const std::optional<std::uint64_t> bits =
      like.is_float() ? read_float(in.word(0), like.bits) : read_integer(in.word(0), like.bits);
  in.expect(bits.has_value(), "a number that fits its type");
  in.define_one(like.pattern(*bits));
}

void translate_null(Translation& in) {
  const Type& type = in.type();
  in.define(in.object_of(type, Registers(type.leaves > most_leaves ? 0 : type.leaves, in.out.constant(0))));
}

void translate_construct(Translation& in) {
  Registers leaves;
  for (std::size_t at = 0; at < in.count(); ++at) {
    const Registers part = escaping_leaves(in, in.operand(at));
    leaves.insert(leaves.end(), part.begin(), part.end());
  }
  in.define(std::move(leaves));
}

void translate_replicate(Translation& in) {
  const Registers part = escaping_leaves(in, in.operand(0));
  Registers leaves;
  while (!part.empty() && leaves.size() < std::min(in.type().leaves, most_leaves))
    leaves.insert(leaves.end(), part.begin(), part.end());
  in.define(std::move(leaves));
}

/// The leaves that the indices from `first` on name.
std::span<Register> named_leaves(Translation& in, const Type& whole, Registers& leaves, std::size_t first) {
  const Type* type = &whole;
  std::uint64_t start = 0;
  for (std::size_t at = first; at < in.count(); ++at) {
    in.expect(in.literal(at) < type->parts(), "indices within its composite");
    const Type::Member part = type->part(in.literal(at));
    type = part.type;
    start += part.first_leaf;
  }
  return std::span(leaves).subspan(start, type->leaves);
}

void translate_extract(Translation& in) {
  Object whole = in.operand(0);
  const std::span<const Register> part = named_leaves(in, *whole.type, whole.leaves, 1);
  in.define(Registers(part.begin(), part.end()));
}

void translate_insert(Translation& in) {
  const Registers value = escaping_leaves(in, in.operand(0));
  Object whole = in.operand(1);
  const std::span<Register> part = named_leaves(in, *whole.type, whole.leaves, 2);
  in.expect(part.size() == value.size(), "a value of the type that it replaces");
  std::ranges::copy(value, part.begin());
  in.define(std::move(whole.leaves));
}

void translate_vector_shuffle(Translation& in) {
  Numbers both = in.numbers(0);
  std::ranges::copy(in.numbers(1), std::back_inserter(both));
  Numbers chosen;
  for (std::size_t at = 2; at < in.count(); ++at) {
    const std::uint32_t index = in.literal(at);
    in.expect(index < both.size() || index == UINT32_MAX, "indices within its vectors");
    chosen.push_back(index == UINT32_MAX ? both[0].unset() : both[index]);
  }
  in.define(chosen);
}

Number dynamic_index(Translation& in, std::size_t operand, std::size_t size) {
  const Number index = in.scalar(operand).resized(64);
  in.out.require(index < index.pattern(size), FailureKind::Memory,
                 fmt::format("indexes a vector out of its {} components", size));
  return index;
}

void extract_dynamic(Translation& in) {
  const Numbers vector = in.numbers(0);
  const Number index = dynamic_index(in, 1, vector.size());
  Number found = vector[0];
  for (std::size_t at = 1; at < vector.size(); ++at)
    found = select(equal(index, index.pattern(at)), vector[at], found);
  in.define_one(found);
}

void insert_dynamic(Translation& in) {
  Numbers vector = in.numbers(0);
  const Number value = in.numbers(1)[0];
  const Number index = dynamic_index(in, 2, vector.size());
  for (std::size_t at = 0; at < vector.size(); ++at)
    vector[at] = select(equal(index, index.pattern(at)), value, vector[at]);
  in.define(vector);
}

void translate_select(Translation& in) {
  const Numbers conditions = in.numbers(0);
  const Object& first = in.operand(1);
  const Object& second = in.operand(2);
  Object result = in.object_of(in.type(), escaping_leaves(in, first));
  const Registers others = escaping_leaves(in, second);
  const std::size_t count = in.type().leaves;
  in.expect(result.leaves.size() == count && others.size() == count &&
                (conditions.size() == 1 || conditions.size() == count),
            "operands of one size");
  for (std::size_t at = 0; at < count; ++at)
    result.leaves[at] = in.out.select(conditions[at % conditions.size()].id, result.leaves[at], others[at]);
  if (in.type().is(Type::Kind::Pointer)) {
    const Reference& model = in.pointer(1).reference;
    result.reference = {model.pointee, model.space, model.is_coherent && second.reference.is_coherent};
    check_alike(in, result.reference, in.pointer(2));
  }
  in.define(std::move(result));
}

void translate_object_copy(Translation& in) {
  Object copy = in.operand(0);
  in.expect(copy.type->kind == in.type().kind && copy.leaves.size() == in.type().leaves,
            "an operand of the type of its result");
  copy.type = &in.type();
  in.define(std::move(copy));
}

/// The first component has the lowest bits.
void translate_bitcast(Translation& in) {
  const Object& source = in.operand(0);
  const Registers leaves = escaping_leaves(in, source);
  const unsigned from = source.type->innermost().bits;
  const unsigned to = in.type().innermost().bits;
  in.expect(to != 0 && from != 0 && from * leaves.size() == to * in.type().leaves,
            "an operand of the size of its result");
  if (in.type().leaves > most_leaves) refuse("a value has more than the limit of {} scalars", most_leaves);
  Registers results;
  for (std::size_t bit = 0; bit < from * leaves.size(); bit += std::min(from, to)) {
    const Number whole{&in.out, leaves[bit / from], from};
    const Number piece = (whole >> in.out.number(bit % from)).resized(to) << in.out.number(bit % to);
    if (bit % to == 0) results.push_back(in.out.constant(0));
    results.back() = (piece | Number{&in.out, results.back(), to}).id;
  }
  Object result = in.object_of(in.type(), std::move(results));
  result.reference.is_coherent = source.reference.is_coherent;
  in.define(std::move(result));
}

}  // namespace

void add_constants(Handlers& handlers) {
  for (const std::string stem : {"OpConstant", "OpSpecConstant"}) {
    handlers.insert({{stem, translate_number},
                     {stem + "True", [](Translation& in) { in.define_one(in.out.number(1, 1)); }},
                     {stem + "False", [](Translation& in) { in.define_one(in.out.number(0, 1)); }},
                     {stem + "Composite", translate_construct},
                     {stem + "CompositeReplicateEXT", translate_replicate}});
  }
  handlers.insert({{"OpConstantNull", translate_null},
                   {"OpUndef", [](Translation& in) { in.define(in.unset_leaves(in.type())); }}});
}

void add_composites(Handlers& handlers) {
  handlers.insert({
      {"OpCompositeConstruct", translate_construct},
      {"OpCompositeConstructReplicateEXT", translate_replicate},
      {"OpCompositeExtract", translate_extract},
      {"OpCompositeInsert", translate_insert},
      {"OpVectorShuffle", translate_vector_shuffle},
      {"OpVectorExtractDynamic", extract_dynamic},
      {"OpVectorInsertDynamic", insert_dynamic},
      {"OpSelect", translate_select},
      {"OpCopyObject", translate_object_copy},
      {"OpCopyLogical", translate_object_copy},
      {"OpExpectKHR", translate_object_copy},
      {"OpBitcast", translate_bitcast},
  });
}

}  // namespace fenceline::spirv
