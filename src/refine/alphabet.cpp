// Reads from the two tests which variables, values, scopes and places can matter to a context.

#include "refine/alphabet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <set>

#include "vocabulary/labels.hpp"

namespace fenceline::refine {
namespace {

constexpr std::size_t most_values = 8;

void add_constants(const Expr& expr, std::set<Value>& constants) {
  if (expr.is_constant()) constants.insert(expr.value);
  for (const Expr& operand : expr.operands) add_constants(operand, constants);
}

/// What decides the way that a thread takes: registers, and the constants that they meet.
struct Influence {
  std::set<RegisterId> registers;
  std::set<Value> constants;

  void add(const Expr& expr) {
    expr.for_each_register([&](RegisterId id) { registers.insert(id); });
    if (!expr.is_constant()) add_constants(expr, constants);
  }
};

/// It ignores the order of the instructions, and so errs towards more.
Influence influence_in(const Body& body) {
  Influence influence;
  const auto visit = Overloaded{
      [&](const Jump& jump) { influence.add(jump.condition); },
      [&](const Assert& assertion) {
        if (assertion.kind == FailureKind::User) influence.add(assertion.condition);
      },
      [&](const Update& update) {
        if (update.condition) influence.add(*update.condition);
      },
      [&](const Assign& assign) {
        if (!influence.registers.contains(assign.target)) return;
        influence.add(assign.value);
        add_constants(assign.value, influence.constants);
      },
      [](const auto&) {},
  };
  for (std::size_t known = SIZE_MAX; known != influence.registers.size();) {
    known = influence.registers.size();
    for (const Instruction& instruction : body.code) std::visit(visit, instruction.operation);
  }
  return influence;
}

/// The front end makes a mutex of a compare-exchange from 0 to 1 that is not typed as an atomic operation.
bool takes_a_mutex(const Program& program, const Instruction& instruction) {
  const auto* const update = std::get_if<Update>(&instruction.operation);
  if (update == nullptr || !update->succeeded || !update->value.is_constant() || update->value.value != 1 ||
      update->access.mode != Mode{Order::Acquire, Scope::System})
    return false;
  const Span span = instruction.origin.span;
  return std::ranges::none_of(program.sites.operations, [&](const OperationSite& site) {
    return site.whole.begin < span.end && span.begin < site.whole.end;
  });
}

void note_access(const Instruction& instruction, const Influence& influence, SharedVariable& variable) {
  const Operation& operation = instruction.operation;
  (access_of(operation)->mode.order == Order::Plain ? variable.is_plain : variable.is_atomic) = true;
  bool is_tested = std::holds_alternative<Wait>(operation);
  std::visit(
      [&](const auto& one) {
        if constexpr (requires {
                        one.target;
                        one.access;
                      })
          is_tested = influence.registers.contains(one.target);
        if constexpr (requires { one.value.is_constant(); }) {
          if (one.value.is_constant()) add_value(variable, one.value.value);
        }
      },
      operation);
  if (!is_tested) return;
  variable.is_tested = true;
  for (const Value value : influence.constants) add_value(variable, value);
}

void note_accesses(const Program& program, std::size_t side, std::vector<SharedVariable>& variables) {
  for (const Body& body : program.bodies) {
    const Influence influence = influence_in(body);
    for (SharedVariable& variable : variables) {
      const Value address = address_named(program, variable.name).value();
      add_value(variable, program.cell_at(address)->initial);
      for (const Instruction& instruction : body.code) {
        const Access* const access = access_of(instruction.operation);
        if (access == nullptr) continue;
        const bool is_sure = access->address.is_constant();
        if (is_sure ? access->address.value != address : access->type != program.cell_at(address)->type)
          continue;
        note_access(instruction, influence, variable);
        variable.is_mutex = variable.is_mutex || (is_sure && takes_a_mutex(program, instruction));
        if (access->mode.vulkan) variable.storage_class[side] = access->mode.vulkan->storage_class;
      }
    }
  }
}

void choose_variables(const Pair& pair, Alphabet& alphabet) {
  std::set<std::string> left_out;
  for (const Object& object : pair.before.program.objects) {
    for (const Cell& cell : object.cells) {
      // A local that lives in memory is named after its thread.
      if (cell.name.empty() || std::isdigit(static_cast<unsigned char>(cell.name.front())) != 0) continue;
      const std::optional<Value> twin = address_named(pair.after.program, cell.name);
      if (twin && !cell.is_pointer && !object.workgroup &&
          !pair.after.program.objects[object_of(*twin)].workgroup) {
        alphabet.variables.push_back({cell.name, cell.type});
      } else {
        left_out.insert(cell.name);
      }
    }
  }
  alphabet.left_out.assign(left_out.begin(), left_out.end());
  note_accesses(pair.before.program, 0, alphabet.variables);
  note_accesses(pair.after.program, 1, alphabet.variables);
  for (SharedVariable& variable : alphabet.variables) {
    variable.is_atomic = variable.is_atomic || !variable.is_plain;
    if (variable.fresh) continue;
    add_value(variable, 0);
    add_value(variable, 1);
  }
}

void choose_scopes(const Pair& pair, Alphabet& alphabet) {
  std::set<Scope> scopes = {Scope::System};
  for (const Subject* const subject : {&pair.before, &pair.after}) {
    const Vocabulary vocabulary = subject->model->vocabulary;
    alphabet.has_seq_cst_accesses = alphabet.has_seq_cst_accesses || !is_of_gpu(vocabulary);
    alphabet.has_seq_cst_fences = alphabet.has_seq_cst_fences || vocabulary != Vocabulary::Vulkan;
    const auto add = [&](Scope scope) {
      if (scope != Scope::None && fit_scope(scope, vocabulary) < fit_scope(Scope::System, vocabulary))
        scopes.insert(fit_scope(scope, vocabulary));
    };
    for (const Body& body : subject->program.bodies) {
      for (const Instruction& instruction : body.code) {
        const Operation& operation = instruction.operation;
        if (const Access* const access = access_of(operation)) add(access->mode.scope);
        if (const auto* const fence = std::get_if<Fence>(&operation)) add(fence->mode.scope);
        alphabet.has_barriers = alphabet.has_barriers || std::holds_alternative<Barrier>(operation);
      }
    }
  }
  alphabet.scopes.assign(scopes.begin(), scopes.end());
}

/// What tells the group of a thread at `level` from the others.
std::pair<int, int> group_at(const Placement& placement, Scope level) {
  if (level == Scope::Subgroup) return {placement.workgroup, placement.subgroup.value_or(-1)};
  if (level == Scope::Workgroup) return {placement.workgroup, 0};
  if (level == Scope::Cluster) return {placement.cluster, 0};
  return {level == Scope::QueueFamily ? placement.queue_family : placement.device, 0};
}

void choose_places(const Pair& pair, Alphabet& alphabet) {
  const std::span<const Scope> narrow = std::span(alphabet.scopes).first(alphabet.scopes.size() - 1);
  const Scope widest = narrow.empty() ? Scope::None : narrow.back();
  alphabet.places = {{0, widest == Scope::Device        ? Scope::System
                         : widest == Scope::QueueFamily ? Scope::Device
                                                        : Scope::QueueFamily}};
  const std::vector<Thread>& before = pair.before.program.threads;
  const std::vector<Thread>& after = pair.after.program.threads;
  for (std::size_t i = narrow.size(); i > 0; --i) {
    const Scope level = narrow[i - 1];
    if (alphabet.has_barriers && level <= Scope::Cluster) break;
    std::set<std::array<std::pair<int, int>, 2>> seen;
    for (std::size_t t = 0; t < std::min(before.size(), after.size()); ++t) {
      if (seen.insert({group_at(before[t].placement, level), group_at(after[t].placement, level)}).second)
        alphabet.places.push_back({t, level});
    }
  }
}

std::string_view group_noun(Scope scope) {
  constexpr std::array nouns = {"thread",       "subgroup", "workgroup", "cluster",
                                "queue family", "device",   "system"};
  return nouns.at(static_cast<std::size_t>(scope));
}

std::string describe_variable(const SharedVariable& variable) {
  if (variable.is_mutex) return "try_lock, and then unlock";
  const std::string_view accesses = !variable.is_plain ? "atomic loads, stores and exchanges"
                                    : !variable.is_atomic
                                        ? "plain loads and stores"
                                        : "plain and atomic loads and stores, and exchanges";
  if (variable.fresh && !variable.is_tested) return fmt::format("{}, which write new values", accesses);
  return fmt::format("{}, which write {}{}", accesses, fmt::join(variable.values, ", "),
                     variable.fresh ? " or new values" : "");
}

}  // namespace

void add_value(SharedVariable& variable, Value value) {
  if (wrap(value, variable.type) != value) return;
  const auto at = std::ranges::lower_bound(variable.values, value);
  const bool is_new = at == variable.values.end() || *at != value;
  if (is_new && variable.values.size() < most_values) variable.values.insert(at, value);
  // Far below the end of the narrowest type, so that a test can add to a new value.
  constexpr Value most_fresh = 100;
  if (variable.type == bool_type) return;
  variable.fresh = std::max(variable.fresh.value_or(1), value < most_fresh ? value + 1 : 1);
  while (std::ranges::any_of(variable.values, [&](Value known) {
    return known >= *variable.fresh && known < *variable.fresh + most_accesses;
  }))
    ++*variable.fresh;
}

Alphabet alphabet_of(const Pair& pair) {
  Alphabet alphabet;
  choose_variables(pair, alphabet);
  choose_scopes(pair, alphabet);
  choose_places(pair, alphabet);
  return alphabet;
}

std::vector<std::string> describe(const Pair& pair, const Alphabet& alphabet) {
  std::vector<std::string> lines = {
      fmt::format("one or more threads with no loops, with a fence or none between two accesses; {}",
                  alphabet.has_seq_cst_accesses ? "every order"
                  : alphabet.has_seq_cst_fences ? "every order, but seq_cst only on fences"
                                                : "every order up to acq_rel")};
  std::map<std::string, std::vector<std::string>> alike;
  std::vector<std::string> plain;
  for (const SharedVariable& variable : alphabet.variables) {
    alike[describe_variable(variable)].push_back(variable.name);
    if (variable.is_plain && !variable.is_mutex) plain.push_back(variable.name);
  }
  for (const auto& [text, names] : alike)
    lines.push_back(fmt::format("{}: {}", fmt::join(names, ", "), text));
  if (!plain.empty()) {
    lines.push_back(
        fmt::format("a thread may also make its access to {} depend on the value of an atomic read",
                    fmt::join(plain, " or ")));
  }
  if (!alphabet.left_out.empty()) {
    lines.push_back(fmt::format("no access to {}: a pointer, a workgroup's own memory, or only in BEFORE",
                                fmt::join(alphabet.left_out, ", ")));
  }
  if (!is_of_gpu(pair.before.model->vocabulary) && !is_of_gpu(pair.after.model->vocabulary)) return lines;
  std::vector<std::string> places = {"in a workgroup of its own"};
  if (alphabet.places[0].level == Scope::Device) places = {"in a queue family of its own"};
  if (alphabet.places[0].level == Scope::System) places = {"on a device of its own"};
  for (const Place& place : std::span(alphabet.places).subspan(1)) {
    places.push_back(fmt::format("in the {} of {}", group_noun(place.level),
                                 pair.before.program.threads[place.anchor].name));
  }
  std::vector<std::string_view> scopes;
  for (const Scope scope : alphabet.scopes)
    scopes.push_back(scope == Scope::System ? "the widest" : group_noun(scope));
  lines.push_back(
      fmt::format("scopes: {}; each thread runs {}", fmt::join(scopes, ", "), fmt::join(places, ", or ")));
  return lines;
}

}  // namespace fenceline::refine
