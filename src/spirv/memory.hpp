#pragma once

#include "spirv/translation.hpp"

/// What accesses, atomics and images share.
namespace fenceline::spirv {

/// An operand that is the id of a scope.
Scope scope_at(Translation& in, std::size_t index);

/// What the operands of a load or a store say of it, in the Vulkan memory model.
struct AccessFlags {
  bool is_non_private = false;
  std::optional<Scope> available;
  std::optional<Scope> visible;
};

bool is_declared_coherent(const Translation& in, Id id);

/// Both check the indices that the pointer was made from.
Registers load(Translation& in, const Object& pointer, const AccessFlags& flags = {});
void store(Translation& in, const Object& pointer, const Registers& leaves, const AccessFlags& flags = {});
void check_indices(Translation& in, const Reference& reference);

/// Adds `index * stride` to an address. The index is signed.
Register advance(Translation& in, Register address, const Number& index, std::uint64_t stride);

/// The leaves of a value that goes where its `Reference` cannot follow. A pointer that is out of bounds
/// becomes null.
Registers escaping_leaves(Translation& in, const Object& value);
/// Throws `Refusal` unless a pointer can be used as `merged` says.
void check_alike(const Translation& in, const Reference& merged, const Object& pointer);

}  // namespace fenceline::spirv
