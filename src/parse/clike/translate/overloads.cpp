#include "parse/clike/translate/overloads.hpp"

#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/resolve_type.hpp"

namespace fenceline::parse::clike {
namespace {

using Kind = Type::Kind;

/// How one argument fits one parameter.
struct Fit {
  Rank rank = Rank::None;
  /// Breaks a tie in rank: a pointer to `bool` is the worst conversion, and added `const` is worse than none.
  int distance = 0;
  /// Breaks a tie between two references to one type.
  const Type* referred = nullptr;
  int binding = 0;

  [[nodiscard]] bool is_better_than(const Fit& other) const {
    if (rank != other.rank) return rank < other.rank;
    if (distance != other.distance) return distance < other.distance;
    return referred != nullptr && other.referred != nullptr && same_type(*referred, *other.referred) &&
           binding < other.binding;
  }
};

/// How many qualifiers `to` adds, or -1 if it drops one.
int added_qualifiers(Qualifiers from, Qualifiers to) {
  if ((from.is_const && !to.is_const) || (from.is_volatile && !to.is_volatile)) return -1;
  return static_cast<int>(to.is_const != from.is_const) +
         static_cast<int>(to.is_volatile != from.is_volatile);
}

Fit integer_fit(const Type& from, const Type& to) {
  if (identical(from, to)) return {Rank::Exact};
  if (to.is_enum() || from.is_scoped) return {};
  if (from.is_enum() && to.integer == from.integer && !to.is_char) return {Rank::Promotion};
  const bool is_promoted = from.integer.bits < int_type.bits && to.integer == int_type;
  return is_promoted ? Fit{Rank::Promotion, 1} : Fit{Rank::Conversion};
}

Fit pointer_fit(const Type& from, const Type& to) {
  if (from.name == "nullptr_t") return {to.is(Kind::Pointer) ? Rank::Conversion : Rank::None};
  if (to.is(Kind::Integer)) return to.integer == bool_type ? Fit{Rank::Conversion, 3} : Fit{};
  Qualifiers pointee = from.element->qualifiers;
  if (from.is(Kind::Array)) pointee = pointee | from.qualifiers;
  const int added = added_qualifiers(pointee, to.element->qualifiers);
  if (added < 0) return {};
  if (to.element->is(Kind::Auto) || identical(*from.element, *to.element)) return {Rank::Exact, added};
  return to.element->is(Kind::Void) ? Fit{Rank::Conversion, added} : Fit{};
}

/// The conversions that need no function of the test's own.
Fit standard_fit(const Context& context, const Type& from, const Type& to, bool is_zero) {
  if (to.is(Kind::Auto)) return {Rank::Exact};
  if (from.is(Kind::Integer) && to.is(Kind::Integer)) return integer_fit(from, to);
  if (from.is(Kind::Integer) && to.is(Kind::Pointer)) return {is_zero ? Rank::Conversion : Rank::None};
  if ((from.is(Kind::Pointer) || decays(context, from)) && to.is_scalar()) return pointer_fit(from, to);
  return {identical(from, to) ? Rank::Exact : Rank::None};
}

bool converts_by_function(Context& context, const Type& from, const Type& to, bool is_zero) {
  const auto leads = [&](const Type& source, const Type& target) {
    const auto value_of = [](const Type& type) { return type.is(Kind::Reference) ? *type.element : type; };
    return standard_fit(context, value_of(source), value_of(target), is_zero).rank != Rank::None;
  };
  const auto has = [&](const Type& type, std::string_view name, const auto& fits) {
    const Overloads* const functions = find_method(type, name);
    return functions != nullptr && std::ranges::any_of(*functions, [&](const Function& function) {
             return !function.syntax->specifiers.is_explicit && function.syntax->name.path.empty() &&
                    fits(function);
           });
  };
  if (from.is_atomic()) return leads(*from.element, to);
  return has(from, Declaration::conversion,
             [&](const Function& function) { return leads(*result_type(context, function), to); }) ||
         has(to, Declaration::constructor, [&](const Function& function) {
           const std::vector<TypeSyntax>& parameters = function.syntax->parameters;
           return !parameters.empty() && (parameters.size() == 1 || parameters[1].declarator.initializer) &&
                  leads(from, *parameter_type(context, function, 0));
         });
}

Fit argument_fit(Context& context, const Type& parameter, const Operand& argument, const Node& node) {
  const bool refers = parameter.is(Kind::Reference);
  const Type& wanted = refers ? *parameter.element : parameter;
  const Type& given = *argument.type;
  const bool is_zero = (node.kind == Node::Kind::Number && node.value == 0) || node.name.last == "NULL";
  Fit fit = node.is_list() ? Fit{wanted.is_aggregate() ? Rank::UserDefined : Rank::None}
                           : standard_fit(context, given, wanted, is_zero);
  if (fit.rank == Rank::None && !node.is_list() && converts_by_function(context, given, wanted, is_zero))
    fit.rank = Rank::UserDefined;
  if (!refers || fit.rank == Rank::None) return fit;

  const bool is_deduced = wanted.is(Kind::Auto);
  const bool is_direct = argument.is_place && (is_deduced || identical(given, wanted));
  const bool is_lvalue = is_direct && argument.category == Category::Named;
  const int added =
      is_deduced ? 0 : added_qualifiers(is_direct ? given.qualifiers : Qualifiers{}, wanted.qualifiers);
  const bool binds =
      parameter.binds_values ? !is_lvalue || is_deduced : is_lvalue || wanted.qualifiers.is_const;
  if (added < 0 || !binds) return {};
  fit.referred = is_deduced ? &given : &wanted;
  fit.binding = added + (is_lvalue || parameter.binds_values ? 0 : 3);
  return fit;
}

Fit object_fit(const Type* self, const Declaration& method) {
  if (self == nullptr || method.specifiers.is_static) return {Rank::Exact};
  const int added =
      added_qualifiers(self->qualifiers, {.is_const = method.is_const, .is_volatile = method.is_volatile});
  return added < 0 ? Fit{} : Fit{Rank::Exact, 0, self, added};
}

void add_signature(const Type& type, bool is_outermost, std::string& text) {
  text +=
      fmt::format("{} {} {} {} {} {};", spell(type), fmt::ptr(type.record), type.is_char, type.binds_values,
                  !is_outermost && type.qualifiers.is_const, !is_outermost && type.qualifiers.is_volatile);
  if (type.element != nullptr) add_signature(*type.element, false, text);
}

std::string signature_of(Context& context, const Function& function) {
  const Declaration& syntax = *function.syntax;
  std::string text = fmt::format("{} {};", syntax.is_const, syntax.is_volatile);
  for (std::size_t i = 0; i < syntax.parameters.size(); ++i)
    add_signature(*parameter_type(context, function, i), true, text);
  if (syntax.name.last == Declaration::conversion) add_signature(*result_type(context, function), true, text);
  return text;
}

/// The functions that take `count` arguments, each once.
std::vector<Callee> callees_of(Context& context, const Overloads& overloads, std::size_t count, Span span) {
  std::vector<Callee> callees;
  std::map<std::string, std::size_t> by_signature;
  for (const Function& function : overloads) {
    const auto guard = descend(context, span);
    const Declaration& syntax = *function.syntax;
    if (syntax.parameters.size() < count) continue;
    std::size_t index = callees.size();
    if (overloads.size() > 1)
      index = by_signature.emplace(signature_of(context, function), index).first->second;
    // Two bodies with one signature differ in what is one type here, as `long` and `long long` are.
    if (index < callees.size() && syntax.code.block && callees[index].function.syntax->code.block)
      index = callees.size();
    if (index == callees.size())
      callees.push_back(
          {function, std::vector<const Node*>(syntax.parameters.size()), false, syntax.name.span.begin});
    Callee& callee = callees[index];
    if (syntax.code.block || syntax.is_defaulted) callee.function = function;
    callee.is_explicit = callee.is_explicit || syntax.specifiers.is_explicit;
    for (std::size_t i = 0; i < syntax.parameters.size(); ++i) {
      if (const Node* value = syntax.parameters[i].declarator.initial()) callee.defaults[i] = value;
    }
  }
  std::erase_if(callees, [&](const Callee& callee) {
    return count < callee.defaults.size() && callee.defaults[count] == nullptr;
  });
  return callees;
}

/// Drops the callees for which `is_out` is true, unless that would leave none.
template <typename IsOut>
void prefer(std::vector<Callee>& callees, const IsOut& is_out) {
  if (!std::ranges::all_of(callees, is_out)) std::erase_if(callees, is_out);
}

struct Viable {
  Callee callee;
  std::vector<Fit> fits;
  /// It has an `auto` parameter, and so loses a tie.
  bool is_generic = false;

  [[nodiscard]] bool beats(const Viable& other) const {
    bool is_better = false;
    for (std::size_t i = 0; i < fits.size(); ++i) {
      if (other.fits[i].is_better_than(fits[i])) return false;
      is_better = is_better || fits[i].is_better_than(other.fits[i]);
    }
    return is_better || (other.is_generic && !is_generic);
  }
};

std::optional<Callee> best_of(const Context& context, std::vector<Viable> all, Span span) {
  std::erase_if(all,
                [](const Viable& one) { return std::ranges::count(one.fits, Rank::None, &Fit::rank) > 0; });
  if (all.empty()) return std::nullopt;
  Viable* best = all.data();
  for (Viable& other : all) best = other.beats(*best) ? &other : best;
  for (const Viable& other : all) {
    if (&other == best || best->beats(other)) continue;
    const Source& source = *context.program.source;
    const auto [first, second] = std::minmax({source.line(best->callee.function.syntax->name.span),
                                              source.line(other.callee.function.syntax->name.span)});
    context.fail(span,
                 "this could mean the function on line {} or the one on line {}: add a cast, or rename one",
                 first, second);
  }
  for (const Fit& fit : best->fits) best->callee.ranks.push_back(fit.rank);
  return std::move(best->callee);
}

}  // namespace

const Overloads* find_method(const Type& type, std::string_view name) {
  if (!type.is(Kind::Record)) return nullptr;
  const auto found = type.record->members->values.find(name);
  return found == type.record->members->values.end() ? nullptr : std::get_if<Overloads>(&found->second);
}

const Type* parameter_type(Context& context, const Function& function, std::size_t index) {
  const Override scope(context.scope, function.scope);
  const Type* type = resolve_parameter(context, function.syntax->parameters[index]);
  if (!function.syntax->specifiers.is_kernel || !type->is(Kind::Pointer) || !type->qualifiers.is_restrict ||
      !type->element->qualifiers.is_const) {
    return type;
  }
  return context.types.pointer_to(context.types.qualified(type->element, {.non_coherent = true}));
}

const Type* result_type(Context& context, const Function& function) {
  const Declaration& syntax = *function.syntax;
  if (!syntax.specifiers.has_type()) return void_type();
  const Override scope(context.scope, function.scope);
  return apply_declarator(context, resolve_type(context, syntax.specifiers), syntax.declarators[0]);
}

std::optional<Callee> choose_overload(Context& context, const Overloads& overloads, const CallSite& site) {
  std::vector<Callee> callees = callees_of(context, overloads, site.arguments.size(), site.span);
  if (site.is_implicit) prefer(callees, [](const Callee& callee) { return callee.is_explicit; });
  // A class's functions see each other. Any other is seen only below its declaration.
  prefer(callees, [&](const Callee& callee) {
    return callee.function.scope->owner == nullptr && callee.position > site.span.begin;
  });
  if (callees.empty()) return std::nullopt;
  if (callees.size() == 1 && !site.is_strict) return std::move(callees[0]);

  std::vector<Viable> all;
  for (Callee& callee : callees) {
    const Fit object = object_fit(site.self, *callee.function.syntax);
    all.push_back({std::move(callee), {object}});
  }
  for (std::size_t i = 0; i < site.arguments.size(); ++i) {
    std::vector<const Type*> parameters;
    for (const Viable& one : all) parameters.push_back(parameter_type(context, one.callee.function, i));
    const Node* node = &site.arguments[i];
    if (node->is_list() && node->operands.size() == 1 && node->operands[0].kind != Node::Kind::Designated)
      node = node->operands.data();
    const bool may_refer =
        std::ranges::any_of(parameters, [](const Type* type) { return type->is(Kind::Reference); });
    const Operand argument = node->is_list() ? Operand{} : describe(context, *node, may_refer);
    for (std::size_t f = 0; f < all.size(); ++f) {
      const Type& parameter = *parameters[f];
      const bool is_empty = node->is_list() && node->operands.empty();
      all[f].fits.push_back(is_empty && parameter.is_scalar()
                                ? Fit{Rank::Exact}
                                : argument_fit(context, parameter, argument, *node));
      all[f].is_generic = all[f].is_generic || is_open(parameter);
    }
  }
  std::optional<Callee> best = best_of(context, std::move(all), site.span);
  if (best) best->ranks.erase(best->ranks.begin());
  return best;
}

std::optional<Callee> choose_conversion(Context& context, const Operand& object, const Type* target,
                                        bool allows_explicit) {
  const Overloads* const overloads = find_method(*object.type, Declaration::conversion);
  if (overloads == nullptr) return std::nullopt;
  std::vector<Viable> all;
  std::vector<Callee> callees = callees_of(context, *overloads, 0, object.span);
  for (const Callee& callee : callees) {
    const Type* result = result_type(context, callee.function);
    if (result->is(Kind::Reference)) result = result->element;
    if (result->is_aggregate())
      context.fail(object.span, "'{}' converts to a class, which is not supported: call a method",
                   spell(*object.type));
    const Fit onward = target == nullptr || (callees.size() == 1 && is_open(*result))
                           ? Fit{Rank::Exact}
                           : standard_fit(context, *result, *target, false);
    if (is_open(*result) && callees.size() > 1)
      context.fail(object.span, "write out the type of each conversion");
    if (callee.is_explicit && (!allows_explicit || target == nullptr || onward.rank != Rank::Exact)) continue;
    // What follows the call counts only between functions that fit the object equally well.
    const Fit self = object_fit(object.type, *callee.function.syntax);
    if (self.rank == Rank::None || onward.rank == Rank::None) continue;
    all.push_back(
        {callee, {{Rank::Exact, 100 * self.binding + 10 * static_cast<int>(onward.rank) + onward.distance}}});
  }
  return best_of(context, std::move(all), object.span);
}

}  // namespace fenceline::parse::clike
