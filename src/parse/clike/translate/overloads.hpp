#pragma once

// Which of several functions a call means ([over.match]). Where the rules here cannot tell, it is refused.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// How far a value is from a parameter's type, best first.
enum class Rank : std::uint8_t { Exact, Promotion, Conversion, UserDefined, None };

/// A function with all its declarations taken together.
struct Callee {
  /// Its definition, if it has one.
  Function function;
  /// The default argument of each parameter, or null if it has none.
  std::vector<const Node*> defaults;
  bool is_explicit = false;
  /// Where it is first declared.
  std::uint32_t position = 0;
  /// How well each argument fits. Empty if there was no choice to make.
  std::vector<Rank> ranks;
};

struct CallSite {
  std::span<const Node> arguments;
  Span span;
  /// The type of a method's object.
  const Type* self = nullptr;
  /// `T x = a`, where `explicit` constructors do not count.
  bool is_implicit = false;
  /// Even a lone function is chosen only if the types fit.
  bool is_strict = false;
};

/// Nothing if no function takes the arguments.
std::optional<Callee> choose_overload(Context& context, const Overloads& overloads, const CallSite& site);
/// The conversion operator of `object` that leads to `target`; or to any scalar, if `target` is null.
std::optional<Callee> choose_conversion(Context& context, const Operand& object, const Type* target,
                                        bool allows_explicit);

const Overloads* find_method(const Type& type, std::string_view name);
const Type* parameter_type(Context& context, const Function& function, std::size_t index);
const Type* result_type(Context& context, const Function& function);

}  // namespace fenceline::parse::clike
