#pragma once

// What a test may use without declaring it. Names here have lost their `std::` or `cuda::`. Each lookup gives
// nothing if the language has no such name.

#include "parse/clike/translate/calls.hpp"

namespace fenceline::parse::clike {

const Type* builtin_type(Context& context, std::string_view name, std::span<const Node> arguments, Span span);
std::optional<Operand> builtin_value(Context& context, std::string_view name, Span span);
/// `threadIdx.x` and the like, with no vector built first.
std::optional<Operand> id_component(Context& context, std::string_view name, std::string_view axis,
                                    Span span);

std::optional<Operand> call_builtin(Context& context, const Call& call);
std::optional<Operand> call_builtin_method(Context& context, const Call& call, const Operand& self);
/// `numeric_limits<int>::max()`.
std::optional<Operand> call_builtin_template(Context& context, const Node& callee, const Call& call);
void inline_assembly(Context& context, const Statement& statement);

/// For suggestions.
std::vector<std::string> builtin_names(Language language);
std::vector<std::string> builtin_method_names(const Type& type);
/// Fails if there is more to say about `name` than that it is unknown.
void refuse_known_name(const Context& context, const Name& name);

/// One language's functions, or one family of them.
struct Library {
  std::optional<Operand> (*call)(Context&, const Call&);
  void (*add_names)(std::vector<std::string>&);
};
extern const Library standard_atomics;
extern const Library standard_helpers;
extern const Library cuda_library;
extern const Library glsl_library;

std::optional<Operand> call_atomic_method(Context& context, const Call& call);
void add_atomic_method_names(std::vector<std::string>& names);
std::optional<Operand> call_block_method(Context& context, const Call& call);
void add_type_names(std::vector<std::string>& names);
void add_value_names(Language language, std::vector<std::string>& names);

}  // namespace fenceline::parse::clike
