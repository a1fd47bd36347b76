#include "cat/expander.hpp"

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include <algorithm>

#include "support/limits.hpp"

namespace fenceline::cat {
namespace {

using Type = Meaning::Type;

/// Leaves the first part of a `try`.
struct UnknownName {};

std::string_view describe(Type type) {
  constexpr auto words =
      std::to_array<std::string_view>({"a set or a relation", "a set", "a relation", "a tuple", "a function",
                                       "a procedure", "a function", "a function"});
  return words[static_cast<std::size_t>(type)];
}

/// The type of both, where `Either` fits sets and relations.
Type unify(Type wanted, Type found, Span span, const Source& source) {
  if (found <= Type::Relation && (wanted == found || wanted == Type::Either || found == Type::Either)) {
    return std::max(wanted, found);
  }
  const std::string_view hint =
      wanted == Type::Relation && found == Type::Set   ? "; write [S] for the identity on a set S"
      : wanted == Type::Set && found == Type::Relation ? "; domain and range give its ends"
                                                       : "";
  throw source.error(span, fmt::format("expected {}, found {}{}", describe(wanted), describe(found), hint));
}

}  // namespace

Expander::Expander(Model& model, NodeBuilder& nodes) : model_(model), nodes_(nodes) {
  // The model's own vocabulary comes last, so that its meaning of a name hides another's.
  std::vector<BuiltinName> names(builtin_names().begin(), builtin_names().end());
  std::stable_partition(names.begin(), names.end(), [&](const BuiltinName& name) {
    return (name.vocabularies & bit_of(model.vocabulary)) == 0;
  });
  for (const BuiltinName& builtin : names) {
    const Tag* const tag = std::get_if<Tag>(&builtin.meaning);
    const Meaning meaning = tag != nullptr
                                ? Meaning{Type::Set, nodes.tag(*tag)}
                                : Meaning{Type::Relation, model.node_of(std::get<Base>(builtin.meaning))};
    builtins_ =
        &definitions_.emplace_back(Definition{builtin.name, meaning, builtins_, builtin.vocabularies});
  }
  builtins_ = define("range", {Type::Range}, define("domain", {Type::Domain}, builtins_));
}

Expander::Call::Call(Expander& expander, Span span, const Source& source) : expander_(expander) {
  if (expander.calls_ >= limits::cat_recursion) {
    throw source.error(span,
                       fmt::format("calls are nested deeper than the limit of {}: does this recursion end?",
                                   limits::cat_recursion));
  }
  ++expander.calls_;
}

void Expander::step(Span span, const Source& source) {
  if (++steps_ > limits::cat_steps) {
    throw source.error(
        span, fmt::format("expanding the model takes more than the limit of {} steps", limits::cat_steps));
  }
  if (model_.nodes.size() > limits::cat_operators) {
    throw source.error(
        span, fmt::format("the model expands past the limit of {} operators", limits::cat_operators));
  }
}

Error Expander::not_monotone(NodeId node) const {
  const auto [binding, source] = recursive_.at(node);
  return source->error(
      binding->value.span,
      fmt::format("the recursion of '{}' is not monotone: it depends on itself through '~' or the "
                  "right side of '\\', so it has no least solution",
                  binding->name));
}

Environment Expander::define(std::string_view name, Meaning meaning, Environment outer) {
  return &definitions_.emplace_back(Definition{name, std::move(meaning), outer});
}

Environment Expander::find(std::string_view name, Environment environment) {
  auto& [searched, found] = last_lookup_[name];
  Environment entry = environment;
  while (entry != nullptr && entry != searched && entry->name != name) entry = entry->outer;
  if (entry != searched) found = entry;
  searched = environment;
  return found;
}

Meaning Expander::lookup(const std::string& name, Span span, Context context) {
  const Environment found = find(name, context.environment);
  if (found != nullptr && (found->vocabularies & bit_of(model_.vocabulary)) != 0) return found->meaning;
  if (attempts_ > 0) throw UnknownName{};
  if (found != nullptr) {
    foreign_names_.push_back({nodes_.placeholder(), context.source, span, steps_});
    return {found->meaning.type, foreign_names_.back().placeholder};
  }
  std::vector<std::string> known;
  for (Environment entry = context.environment; entry != nullptr; entry = entry->outer)
    known.emplace_back(entry->name);
  throw context.source->error(span, fmt::format("unknown name '{}'{}", name, suggest(name, known)));
}

bool Expander::test_variant(const Expression& test) {
  if (test.kind == Expression::Kind::Variant) {
    if (std::ranges::count(model_.variants, test.name) == 0) model_.variants.push_back(test.name);
    return std::ranges::count(model_.options.variants, test.name) > 0;
  }
  const bool first = test_variant(test.operands.front());
  if (test.kind == Expression::Kind::Not) return !first;
  const bool second = test_variant(test.operands.back());
  return test.kind == Expression::Kind::And ? first && second : first || second;
}

Environment Expander::bind(const Expression& let, Context context) {
  if (let.kind == Expression::Kind::LetRec) return bind_recursive(let, context);
  Environment inner = context.environment;
  for (const Binding& binding : let.bindings)
    inner = define(binding.name, expand(binding.value, context), inner);
  return inner;
}

Environment Expander::bind_recursive(const Expression& let, Context context) {
  const std::size_t first = definitions_.size();
  for (const Binding& binding : let.bindings) {
    const NodeId node = binding.value.kind == Expression::Kind::Function ? NodeId() : nodes_.recursive();
    recursive_[node] = {&binding, context.source};
    context.environment = define(binding.name, {Type::Either, node}, context.environment);
  }
  // Functions first, since they expand nothing yet. The rest twice: to learn their types, then to check them.
  for (const bool functions : {true, false, false}) {
    for (std::size_t i = 0; i < let.bindings.size(); ++i) {
      const Expression& value = let.bindings[i].value;
      if ((value.kind == Expression::Kind::Function) != functions) continue;
      const Meaning body = expand(value, context);
      Meaning& defined = definitions_[first + i].meaning;
      if (functions) {
        defined = body;
      } else {
        defined.type = unify(defined.type, body.type, value.span, *context.source);
        model_.nodes[defined.node].left = body.node;
      }
    }
  }
  return context.environment;
}

Expander::Context Expander::enter(const Meaning& callee, const std::vector<std::string>& parameters,
                                  Meaning argument, Span call, const Source& caller) {
  const bool spread = argument.type == Type::Tuple && parameters.size() != 1;
  std::vector<Meaning> arguments = spread ? std::move(argument.members) : std::vector{std::move(argument)};
  if (arguments.size() != parameters.size()) {
    throw caller.error(call,
                       fmt::format("expected {} arguments, found {}", parameters.size(), arguments.size()));
  }
  Context context{callee.source, callee.environment};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    context.environment = define(parameters[i], std::move(arguments[i]), context.environment);
  }
  return context;
}

Meaning Expander::apply(const Expression& call, Context context) {
  const Meaning callee = expand(call.operands[0], context);
  if (callee.type == Type::Domain || callee.type == Type::Range) {
    return {Type::Set, nodes_.make(callee.type == Type::Domain ? Node::Kind::Domain : Node::Kind::Range,
                                   expand_as(Type::Relation, call.operands[1], context))};
  }
  if (callee.type != Type::Function) {
    throw context.source->error(
        call.operands[1].span,
        fmt::format("this follows {}, which is not a function: is an operator missing?",
                    describe(callee.type)));
  }
  const Call nested(*this, call.span, *context.source);
  return expand(callee.function->operands[0],
                enter(callee, callee.function->parameters, expand(call.operands[1], context), call.span,
                      *context.source));
}

Meaning Expander::attempt(const Expression& expression, Context context) {
  const int depth = depth_;
  std::optional<Meaning> result;
  ++attempts_;
  try {
    result = expand(expression.operands[0], context);
  } catch (const UnknownName&) {
    depth_ = depth;
  }
  --attempts_;
  return result ? *result : expand(expression.operands[1], context);
}

Meaning Expander::combine(const Expression& expression, Context context) {
  static constexpr std::array operators = {Node::Kind::Union, Node::Kind::Sequence, Node::Kind::Difference,
                                           Node::Kind::Intersection, Node::Kind::Product};
  const Node::Kind kind =
      operators[static_cast<int>(expression.kind) - static_cast<int>(Expression::Kind::Union)];
  if (kind == Node::Kind::Product && expression.operands.size() > 2) {
    throw context.source->error(expression.operands[2].span, "'*' joins two sets, and this is a third");
  }
  Type type = kind == Node::Kind::Sequence  ? Type::Relation
              : kind == Node::Kind::Product ? Type::Set
                                            : Type::Either;
  std::optional<NodeId> result;
  for (const Expression& operand : expression.operands) {
    const Meaning next = expand(operand, context);
    type = unify(type, next.type, operand.span, *context.source);
    result = result ? nodes_.make(kind, *result, next.node) : next.node;
  }
  return {kind == Node::Kind::Product ? Type::Relation : type, *result};
}

Meaning Expander::modify(const Expression& expression, Context context) {
  const Expression& inner = expression.operands[0];
  const NodeId all = nodes_.tag(Tag::Any);
  if (expression.kind == Expression::Kind::Identity)
    return {Type::Relation, expand_as(Type::Set, inner, context)};
  if (expression.kind == Expression::Kind::Complement) {
    const Meaning operand = expand(inner, context);
    const bool is_set = unify(Type::Either, operand.type, inner.span, *context.source) == Type::Set;
    const NodeId whole = is_set ? all : nodes_.make(Node::Kind::Product, all, all);
    return {is_set ? Type::Set : Type::Relation, nodes_.make(Node::Kind::Difference, whole, operand.node)};
  }
  NodeId node = expand_as(Type::Relation, inner, context);
  if (expression.kind == Expression::Kind::Inverse) node = nodes_.make(Node::Kind::Inverse, node);
  if (expression.kind == Expression::Kind::Plus || expression.kind == Expression::Kind::Star)
    node = nodes_.make(Node::Kind::Closure, node);
  if (expression.kind == Expression::Kind::Optional || expression.kind == Expression::Kind::Star)
    node = nodes_.make(Node::Kind::Union, all, node);
  return {Type::Relation, node};
}

NodeId Expander::expand_as(Type type, const Expression& expression, Context context) {
  const Meaning meaning = expand(expression, context);
  unify(type, meaning.type, expression.span, *context.source);
  return meaning.node;
}

Meaning Expander::expand(const Expression& expression, Context context) {
  step(expression.span, *context.source);
  if (++depth_ > limits::cat_depth) {
    throw context.source->error(
        expression.span,
        fmt::format("with its calls, this nests deeper than the limit of {} levels", limits::cat_depth));
  }
  Meaning result;
  switch (expression.kind) {
    case Expression::Kind::Empty:
      break;
    case Expression::Kind::Name:
      result = lookup(expression.name, expression.span, context);
      break;
    case Expression::Kind::Apply:
      result = apply(expression, context);
      break;
    case Expression::Kind::Try:
      result = attempt(expression, context);
      break;
    case Expression::Kind::If:
      result = expand(expression.operands[test_variant(expression.operands[0]) ? 1 : 2], context);
      break;
    case Expression::Kind::Let:
    case Expression::Kind::LetRec:
      result = expand(expression.operands[0], {context.source, bind(expression, context)});
      break;
    case Expression::Kind::Function:
      result = {.type = Type::Function,
                .function = &expression,
                .source = context.source,
                .environment = context.environment};
      break;
    case Expression::Kind::Tuple:
      result.type = Type::Tuple;
      for (const Expression& member : expression.operands) {
        result.members.push_back(expand(member, context));
        if (!result.members.back().members.empty())
          throw context.source->error(member.span, "tuples cannot nest");
      }
      break;
    default:
      result = expression.kind <= Expression::Kind::Product ? combine(expression, context)
                                                            : modify(expression, context);
  }
  --depth_;
  return result;
}

}  // namespace fenceline::cat
