#include "parse/clike/translate/names.hpp"

#include <fenceline/suggest.hpp>

#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/syntax/words.hpp"

namespace fenceline::parse::clike {
namespace {

template <typename Table>
typename Table::mapped_type* find_in(Namespace& space, Table Namespace::*table, std::string_view name) {
  if (const auto found = (space.*table).find(name); found != (space.*table).end()) return &found->second;
  for (Namespace* used : space.used) {
    if (const auto found = (used->*table).find(name); found != (used->*table).end()) return &found->second;
  }
  return nullptr;
}

bool encloses(const Namespace* outer, const Namespace* inner) {
  while (inner != nullptr && inner != outer) inner = inner->parent;
  return inner != nullptr;
}

/// Calls `visit` with each meaning of a plain name and the scope where it appears, nearest first, until that
/// gives true. What `using namespace` brings in appears in the nearest scope around both ([namespace.udir]).
template <typename Table, typename Visit>
void for_each_meaning(Context& context, Table Namespace::*table, std::string_view name, const Visit& visit) {
  std::vector<Namespace*> used;
  for (Namespace* space = context.scope; space != nullptr; space = space->parent) {
    const auto look_in = [&](Namespace* where) {
      const auto found = (where->*table).find(name);
      return found != (where->*table).end() && visit(found->second, *space);
    };
    if (look_in(space)) return;
    const std::size_t first = used.size();
    used.insert(used.end(), space->used.begin(), space->used.end());
    for (std::size_t i = first; i < used.size(); ++i) {
      for (Namespace* further : used[i]->used) {
        if (std::ranges::count(used, further) == 0) used.push_back(further);
      }
    }
    for (Namespace* other : used) {
      if (encloses(space, other) && look_in(other)) return;
    }
  }
}

template <typename Table>
typename Table::mapped_type* find(Context& context, Table Namespace::*table,
                                  std::span<const std::string_view> path, std::string_view last);

Namespace* follow(Context& context, std::span<const std::string_view> path) {
  if (path.back().empty()) return &context.root;
  Namespace* const* found = find(context, &Namespace::inner, path.first(path.size() - 1), path.back());
  return found == nullptr ? nullptr : *found;
}

template <typename Table>
typename Table::mapped_type* find(Context& context, Table Namespace::*table,
                                  std::span<const std::string_view> path, std::string_view last) {
  if (!path.empty()) {
    Namespace* space = follow(context, path);
    return space == nullptr ? nullptr : find_in(*space, table, last);
  }
  typename Table::mapped_type* nearest = nullptr;
  for_each_meaning(context, table, last, [&](auto& meaning, const Namespace&) {
    nearest = &meaning;
    return true;
  });
  return nearest;
}

/// Where a namespace's variable, constant or function is first declared.
std::uint32_t position_of(const Symbol& symbol) {
  if (const auto* operand = std::get_if<Operand>(&symbol)) return operand->span.begin;
  if (const auto* global = std::get_if<Global*>(&symbol)) return (*global)->name.span.begin;
  const auto* overloads = std::get_if<Overloads>(&symbol);
  return overloads != nullptr ? overloads->front().syntax->name.span.begin : 0;
}

/// A header of the user's own is the likely home of an unknown name, and a system header a possible one.
std::string about_includes(const Context& context, bool has_no_other_idea) {
  const auto is_own = [](const Token& line) { return line.text.find('"') != std::string_view::npos; };
  const auto own = std::ranges::find_if(context.includes, is_own);
  if (own == context.includes.end() && (context.includes.empty() || !has_no_other_idea)) return "";
  const Source& source = *context.program.source;
  const Span line = (own != context.includes.end() ? *own : context.includes.front()).span;
  return fmt::format(" (headers are not read, so paste what you need from them: line {} has {})",
                     source.line(line), source.flat_text(line));
}

}  // namespace

Symbol* find_value(Context& context, const Name& name) {
  if (!name.path.empty()) return find(context, &Namespace::values, name.path, name.last);
  Symbol* nearest = nullptr;
  Symbol* later = nullptr;
  const Namespace* where = nullptr;
  for_each_meaning(context, &Namespace::values, name.last, [&](Symbol& symbol, const Namespace& space) {
    if (nearest != nullptr && &space != where) return true;
    // A function is translated when all is declared, but what is declared after it must hide nothing from it.
    if (space.is_lasting && space.owner == nullptr && position_of(symbol) > name.span.begin) {
      if (later == nullptr) later = &symbol;
      return false;
    }
    if (nearest != nullptr && position_of(symbol) != position_of(*nearest))
      context.fail(name.span, "'{}' is in two namespaces that are both in use here: say which", name.last);
    nearest = &symbol;
    where = &space;
    return !std::holds_alternative<Overloads>(symbol) || space.owner != nullptr;
  });
  return nearest != nullptr ? nearest : later;
}

const Type* find_type(Context& context, const Name& name) {
  const Type* const* found = find(context, &Namespace::types, name.path, name.last);
  return found == nullptr ? nullptr : *found;
}

Namespace* find_namespace(Context& context, const Name& name) {
  Namespace* const* found = find(context, &Namespace::inner, name.path, name.last);
  return found == nullptr ? nullptr : *found;
}

Namespace& home_of(Context& context, const Name& name) {
  Namespace* home = name.path.empty() ? context.scope : follow(context, name.path);
  if (home == nullptr) context.fail(name.span, "unknown class or namespace '{}'", name.path.back());
  return *home;
}

Namespace& open_namespace(Context& context, Namespace& outer, std::string_view name) {
  Namespace*& inner = outer.inner[name];
  if (inner == nullptr) inner = &context.namespaces.emplace_back(Namespace{&outer, nullptr, true});
  return *inner;
}

void add_value(Context& context, const Name& name, Symbol symbol) {
  if (!context.scope->values.emplace(name.last, std::move(symbol)).second) {
    context.fail(name.span, "'{}' is declared twice", name.last);
  }
}

std::string library_name(Context& context, const Name& name) {
  if (name.path.empty()) return std::string(name.last);
  const std::string_view qualifier = name.path.back();
  if (is_one_of(qualifier, {"memory_order", "thread_scope"}) && !name.last.starts_with(qualifier)) {
    return fmt::format("{}_{}", qualifier, name.last);
  }
  return qualifier.empty() || follow(context, name.path) == nullptr ? std::string(name.last) : "";
}

void fail_unknown(Context& context, std::string_view what, const Name& name) {
  refuse_known_name(context, name);
  std::vector<std::string> known = builtin_names(context.program.language);
  Namespace* const qualifier = name.path.empty() ? nullptr : follow(context, name.path);
  for (const Namespace* space = qualifier != nullptr ? qualifier : context.scope; space != nullptr;
       space = space->parent) {
    for (const auto& entry : space->values) known.emplace_back(entry.first);
    for (const auto& entry : space->types) known.emplace_back(entry.first);
  }
  std::erase(known, name.last);
  const std::string similar = suggest(name.last, known);
  context.fail(name.span, "unknown {} '{}'{}{}", what, name.last, similar,
               about_includes(context, similar.empty()));
}

}  // namespace fenceline::parse::clike
