// Functions, `if`, `try` and `match` are all worked out while the model is read, as a macro would be. So an
// expression stands either for a node, whose value each execution decides, or for something that is known
// now, such as a function or a tag. What is left for the engines is a graph of relational operators with no
// calls.

#include "cat/expander.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/limits.hpp"

namespace fenceline::cat {

using Type = Meaning::Type;

Expander::Call::Call(Expander& expander, Place place) : expander_(expander) {
  if (expander.calls_ >= limits::cat_recursion) {
    throw place.error(fmt::format("calls are nested deeper than the limit of {}: does this recursion end?",
                                  limits::cat_recursion));
  }
  ++expander.calls_;
}

void Expander::step(Place place, std::size_t count) {
  steps_ += count;
  if (steps_ > limits::cat_steps)
    throw place.error(
        fmt::format("expanding the model takes more than the limit of {} steps", limits::cat_steps));
  if (model_.nodes.size() > nodes_of_prelude_ + limits::cat_operators)
    throw place.error(fmt::format("the model expands past the limit of {} operators", limits::cat_operators));
}

bool Expander::test_variant(const Expression& test) {
  if (test.kind == Expression::Kind::Variant) {
    if (test.name.starts_with("read ")) return std::ranges::count(facts_, test.name) > 0;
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
  for (const Binding& binding : let.bindings) {
    const Meaning value = expand(binding.value, context);
    inner = binding.name.empty()
                ? bind_names(binding.members, value, inner, {context.source, binding.value.span})
                : define(binding.name, value, inner);
  }
  return inner;
}

Environment Expander::bind_names(const std::vector<std::string>& names, const Meaning& value,
                                 Environment outer, Place place) {
  const bool spread = value.type == Type::Tuple && names.size() != 1;
  const std::size_t count = spread ? members(value).size() : 1;
  if (count != names.size())
    throw place.error(fmt::format("expected {} arguments, found {}", names.size(), count));
  step(place, count / 2);
  for (std::size_t i = 0; i < count; ++i) outer = define(names[i], spread ? members(value)[i] : value, outer);
  return outer;
}

Meaning Expander::call(const Meaning& callee, const Meaning& argument, Place place) {
  const Call nested(*this, place);
  if (callee.type == Type::Primitive) return call_primitive(callee, argument, place);
  if (callee.type != Type::Function) throw place.mismatch("a function", callee.type);
  return expand(
      callee.function->operands[0],
      {callee.source, bind_names(callee.function->parameters, argument, callee.environment, place)});
}

Meaning Expander::apply(const Expression& application, Context context) {
  const Meaning callee = expand(application.operands[0], context);
  const Expression& argument = application.operands[1];
  if (callee.type != Type::Function && callee.type != Type::Primitive) {
    throw context.source->error(
        argument.span, fmt::format("this follows {}, which is not a function: is an operator missing?",
                                   describe(callee.type)));
  }
  return call(callee, expand(argument, context),
              {context.source, callee.type == Type::Primitive ? argument.span : application.span});
}

Meaning Expander::expand_try(const Expression& expression, Context context) {
  const int depth = depth_;
  std::optional<Meaning> result;
  ++attempts_;
  try {
    result = expand(expression.operands[0], context);
  } catch (const UnknownName&) {
    depth_ = depth;
    ++misses_;
  }
  --attempts_;
  return result ? *result : expand(expression.operands[1], context);
}

/// A run of one infix operator, which joins its operands from left to right.
Meaning Expander::expand_infix(Node::Kind kind, const Expression& expression, Context context) {
  if (kind == Node::Kind::Product && expression.operands.size() > 2) {
    throw context.source->error(expression.operands[2].span, "'*' joins two sets, and this is a third");
  }
  const Type wanted = kind == Node::Kind::Sequence  ? Type::Relation
                      : kind == Node::Kind::Product ? Type::Set
                                                    : Type::Either;
  Meaning result = expand(expression.operands[0], context);
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    const Place place{context.source, expression.operands[i].span};
    const Meaning next = expand(expression.operands[i], context);
    const auto has = [&](Type type) { return result.type == type || next.type == type; };
    if (has(Type::Collection) && wanted == Type::Either) {
      result = join_collections(kind, result, next, place);
    } else if (has(Type::Column) || has(Type::Singleton)) {
      result = join_columns(kind, result, next, place);
    } else {
      // As in herd7, a set that is empty for lack of a name also passes for a relation.
      const auto type_of = [](const Meaning& one, const Meaning& other) {
        return one.is_nothing() && other.type != Type::Either ? Type::Either : one.type;
      };
      const bool are_nothing = result.is_nothing() && next.is_nothing() && wanted == Type::Either;
      const Type first = unify(wanted, type_of(result, next), {context.source, expression.operands[0].span});
      const Type both =
          are_nothing ? std::max(result.type, next.type) : unify(first, type_of(next, result), place);
      result = {kind == Node::Kind::Product ? Type::Relation : both,
                nodes_.make(kind, result.node, next.node)};
    }
  }
  return result;
}

/// `[S]`, `~e` and the postfix operators.
Meaning Expander::expand_unary(const Expression& expression, Context context) {
  const Expression& inner = expression.operands[0];
  if (expression.kind == Expression::Kind::Identity)
    return {Type::Relation, expand_as(Type::Set, inner, context)};
  if (expression.kind == Expression::Kind::Complement) {
    const Meaning operand = expand(inner, context);
    const bool is_set = unify(Type::Either, operand.type, {context.source, inner.span}) == Type::Set;
    const NodeId whole = is_set ? events_ : nodes_.make(Node::Kind::Product, events_, events_);
    return {is_set ? Type::Set : Type::Relation, nodes_.make(Node::Kind::Difference, whole, operand.node)};
  }
  NodeId node = expand_as(Type::Relation, inner, context);
  if (expression.kind == Expression::Kind::Inverse) node = nodes_.make(Node::Kind::Inverse, node);
  if (expression.kind == Expression::Kind::Plus || expression.kind == Expression::Kind::Star)
    node = nodes_.make(Node::Kind::Closure, node);
  if (expression.kind == Expression::Kind::Optional || expression.kind == Expression::Kind::Star)
    node = nodes_.make(Node::Kind::Union, events_, node);
  return {Type::Relation, node};
}

NodeId Expander::all_if_any(NodeId node) {
  const NodeId all = nodes_.tag(Tag::Any);
  return nodes_.make(Node::Kind::Range,
                     nodes_.make(Node::Kind::Product, nodes_.make(Node::Kind::Domain, node), all));
}

NodeId Expander::expand_as(Type type, const Expression& expression, Context context) {
  const Meaning meaning = expand(expression, context);
  unify(type, meaning.type, {context.source, expression.span});
  return meaning.node;
}

Meaning Expander::expand(const Expression& expression, Context context) {
  step({context.source, expression.span});
  if (++depth_ > limits::cat_depth) {
    throw context.source->error(
        expression.span,
        fmt::format("with its calls, this nests deeper than the limit of {} levels", limits::cat_depth));
  }
  const Meaning result = expand_by_kind(expression, context);
  --depth_;
  return result;
}

Meaning Expander::expand_by_kind(const Expression& expression, Context context) {
  using enum Expression::Kind;
  switch (expression.kind) {
    case Empty:
      return {};
    case Name:
      return lookup(expression.name, expression.span, context);
    case Apply:
      return apply(expression, context);
    case Try:
      return expand_try(expression, context);
    case If:
      return expand_if(expression, context);
    case Let:
    case LetRec:
      return expand(expression.operands[0], {context.source, bind(expression, context)});
    case Function:
      return {.type = Type::Function,
              .function = &expression,
              .source = context.source,
              .environment = context.environment};
    case MatchTag:
      return match_tag(expression, context);
    case MatchCollection:
      return match_collection(expression, context);
    case Tag:
      return expand_tag(expression, context);
    case Tuple:
    case Collection:
    case Add:
      return expand_list(expression, context);
    case Union:
      return expand_infix(Node::Kind::Union, expression, context);
    case Sequence:
      return expand_infix(Node::Kind::Sequence, expression, context);
    case Difference:
      return expand_infix(Node::Kind::Difference, expression, context);
    case Intersection:
      return expand_infix(Node::Kind::Intersection, expression, context);
    case Product:
      return expand_infix(Node::Kind::Product, expression, context);
    default:
      return expand_unary(expression, context);
  }
}

}  // namespace fenceline::cat
