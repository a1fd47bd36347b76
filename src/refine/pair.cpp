// Decides what is observed, and makes both tests list it.

#include "refine/pair.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <set>

#include "parse/parse.hpp"

namespace fenceline::refine {
namespace {

using Names = std::vector<std::string>;

bool is_among(const Names& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

Names listed_names(const Program& program) {
  Names names;
  for (const Observable& one : program.condition.observed) {
    if (one.listed) names.push_back(one.name);
  }
  return names;
}

/// A local is kept until its thread ends only if the condition names it, so this takes a new parse.
Program with_locations(const Program& program, const Names& names) {
  std::string text = fmt::format("{}\nlocations [{}]", program.source->text(), fmt::join(names, "; "));
  return parse::parse_test(std::make_shared<const Source>(program.source->name(), std::move(text)),
                           program.options);
}

Subject observing(const Program& program, const cat::Model& model, const Names& names) {
  Subject subject{with_locations(program, names), &model, program.source};
  for (Observable& one : subject.program.condition.observed) one.listed = is_among(names, one.name);
  return subject;
}

void require_litmus_test(const Program& program) {
  if (program.is_real())
    throw Error("refines compares litmus tests, and this is a real program", {program.source->name()});
  if (program.traits.has_queries)
    throw Error("a Khronos test has no final states to compare", {program.source->name()});
}

std::set<std::string> assertion_texts(const Program& program) {
  std::set<std::string> texts;
  for (const Body& body : program.bodies) {
    for (const Instruction& instruction : body.code) {
      const auto* const assertion = std::get_if<Assert>(&instruction.operation);
      if (assertion != nullptr && assertion->kind == FailureKind::User)
        texts.insert(program.source->flat_text(instruction.origin.span));
    }
  }
  return texts;
}

/// A change may drop a local, or add one. But to pass over a shared variable, or a local that may only have
/// been renamed, could hide a difference.
void require_matches(const Program& before, const Names& in_before, const Program& after,
                     const Names& in_after) {
  for (const std::string& name : in_before) {
    if (is_among(in_after, name)) continue;
    const bool is_local = std::isdigit(static_cast<unsigned char>(name.front())) != 0;
    const std::string thread = name.substr(0, name.find(':') + 1);
    const auto may_stand_for_it = [&](const std::string& other) {
      return other.starts_with(thread) && !is_among(in_before, other);
    };
    if (is_local && std::ranges::none_of(in_after, may_stand_for_it)) continue;
    throw Error(
        fmt::format("this test lacks '{}' of {}, and variables are matched by name: give it that variable, "
                    "or say what to observe with 'locations [...]'",
                    name, before.source->name()),
        {after.source->name()});
  }
}

void choose_observed(const Program& before, const Program& after, Pair& pair) {
  const Names in_before = listed_names(with_locations(before, {"*"}));
  const Names in_after = listed_names(with_locations(after, {"*"}));
  Names of_before = listed_names(before);
  Names of_after = listed_names(after);
  for (const std::string& name : of_before) {
    if (is_among(in_after, name)) continue;
    // An alias is in no list of variables, but both conditions may name it.
    if (is_among(of_after, name)) continue;
    throw before.source->error(
        before.condition.span,
        fmt::format("'{}' is observed, but {} has no variable of that name", name, after.source->name()));
  }
  if (of_before.empty() && of_after.empty()) {
    require_matches(before, in_before, after, in_after);
    of_before = in_before;
    of_after = in_after;
  }
  const auto sort_out = [&](const Names& names, const Names& all_others, const Names& others,
                            std::string_view side) {
    Names unmatched;
    for (const std::string& name : names) {
      Names& list = is_among(all_others, name) || is_among(others, name) ? pair.observed : unmatched;
      if (!is_among(list, name)) list.push_back(name);
    }
    if (!unmatched.empty())
      pair.notes.push_back(
          fmt::format("not compared, since only in {}: {}", side, fmt::join(unmatched, ", ")));
  };
  sort_out(of_before, in_after, of_after, "BEFORE");
  sort_out(of_after, in_before, of_before, "AFTER");
  if (pair.observed.empty() && !pair.notes.empty()) {
    throw Error(
        fmt::format("nothing can be compared with {}: variables are matched by name, and none matches",
                    before.source->name()),
        {after.source->name()});
  }
}

}  // namespace

Pair pair_up(const Program& before, const cat::Model& before_model, const Program& after,
             const cat::Model& after_model) {
  require_litmus_test(before);
  require_litmus_test(after);
  Pair pair;
  choose_observed(before, after, pair);
  pair.before = observing(before, before_model, pair.observed);
  pair.after = observing(after, after_model, pair.observed);
  std::ranges::set_intersection(assertion_texts(before), assertion_texts(after),
                                std::back_inserter(pair.shared_assertions));
  return pair;
}

std::optional<Value> address_named(const Program& program, std::string_view name) {
  std::optional<Value> found;
  for (std::size_t object = 0; object < program.objects.size(); ++object) {
    for (const Cell& cell : program.objects[object].cells) {
      if (cell.name != name) continue;
      if (found) return std::nullopt;
      found = address_of(object, cell.offset);
    }
  }
  return found;
}

}  // namespace fenceline::refine
