// The "outline" of a test is an event graph made without unrolling. It has two optional copies of each
// instruction's events, which stand for any two runs of that instruction. Every execution maps into the
// outline with all its edges, so a relation whose upper bound is empty there is empty in every execution.

#include "solve/goals/outline.hpp"

#include <algorithm>

#include "solve/model_relations.hpp"

namespace fenceline::solve {
namespace {

void add_copy(graph::EventGraph& graph, ThreadId thread, std::size_t at, const EventLabel& label,
              const std::vector<Value>& all_cells) {
  Event event{label, thread, at, graph.add_free()};
  event.label.tags.add(Tag::Global, graph.lowered->covers_all(label.scope));
  if (const Access* const access = access_of(graph.lowered->instruction(thread, at).operation);
      event.is_access()) {
    const bool is_known =
        access->address.is_constant() && graph.program().cell_at(access->address.value) != nullptr;
    event.address = is_known ? graph.terms.constant(access->address.value)
                             : graph.add_variable({.kind = graph::Variable::Kind::Free}, long_type);
    event.cells = is_known ? std::vector{access->address.value} : all_cells;
    event.reference = access->reference;
  }
  graph.events.push_back(std::move(event));
}

std::optional<graph::EventGraph> outline_of(const LoweredProgram& lowered) {
  constexpr std::size_t largest = 1250;
  const Program& program = lowered.program();
  std::vector<Value> all_cells;
  for (std::size_t object = 0; object < program.objects.size(); ++object) {
    for (const Cell& cell : program.objects[object].cells)
      all_cells.push_back(address_of(object, cell.offset));
  }
  graph::EventGraph graph{.lowered = &lowered};
  for (std::size_t thread = 0; thread < lowered.threads(); ++thread) {
    const std::vector<InstructionLabels>& code = lowered.translation().bodies[program.threads[thread].body];
    for (std::size_t at = 0; at < code.size(); ++at) {
      for (const auto& label : {code[at].leading_fence, code[at].first, code[at].write, code[at].failed_read,
                                code[at].trailing_fence}) {
        for (int copy = 0; copy < 2 && label; ++copy)
          add_copy(graph, ThreadId(thread), at, *label, all_cells);
      }
      if (graph.events.size() + all_cells.size() > largest) return std::nullopt;
    }
  }
  graph.add_initial_writes();
  return graph;
}

/// Whether two threads could meet at different calls of aligned barriers, or in different iterations of one.
bool may_misalign(const Body& body) {
  std::vector<std::size_t> calls;
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    const auto* const barrier = std::get_if<Barrier>(&body.code[at].operation);
    if (barrier != nullptr && barrier->aligned_call) calls.push_back(at);
    const auto* const jump = std::get_if<Jump>(&body.code[at].operation);
    if (calls.size() > 1 || (!calls.empty() && jump != nullptr && jump->target <= calls[0])) return true;
  }
  return false;
}

}  // namespace

bool never_fails_assertion(const Program& program) {
  return std::ranges::all_of(program.bodies, [&](const Body& body) {
    return !may_misalign(body) && std::ranges::none_of(body.code, [&](const Instruction& instruction) {
      const Access* const access = access_of(instruction.operation);
      if (access == nullptr)
        return std::holds_alternative<Assert>(instruction.operation) ||
               std::holds_alternative<Lifetime>(instruction.operation);
      const Cell* const cell =
          access->address.is_constant() ? program.cell_at(access->address.value) : nullptr;
      return cell == nullptr || cell->start == Cell::Start::Unset;
    });
  });
}

bool never_raises(const Context& context, const std::string& flag) {
  std::optional<graph::EventGraph> outline = outline_of(context.lowered);
  if (!outline) return false;
  graph::Relations relations = relations_for(*outline, context.model, context.deadline);
  for (const Base base :
       {Base::ProgramOrder, Base::Rmw, Base::Address, Base::Data, Base::Control, Base::RealDependency,
        Base::Barrier, Base::Awaited, Base::ExclusivePair, Base::PickAddress, Base::PickData}) {
    const bool joins_threads = base == Base::Barrier || base == Base::Awaited;
    relations.may(base) = joins_threads ? relations.compatible : relations.may(Base::SameThread);
    relations.must(base).reset(outline->events.size());
  }
  for (const Base base : {Base::SameValue, Base::Numbering}) {
    relations.may(base) = BitMatrix::full(outline->events.size());
    relations.must(base).reset(outline->events.size());
  }
  // An execution can order any number of runs of one instruction, and several of them map to the same copy.
  // The closure lets these orders relate a copy to itself.
  for (const Base order : {Base::Coherence, Base::FenceOrder})
    relations.may(order) = relations.may(order).closure();
  Bounds bounds(context.model, *outline, relations, context.deadline);
  return std::ranges::all_of(context.model.flags, [&](const cat::Check& check) {
    return check.name != flag || (!check.when_empty && bounds.may(check.node).empty());
  });
}

}  // namespace fenceline::solve
