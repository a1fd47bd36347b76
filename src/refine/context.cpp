// Appends the threads of a context to a parsed test.

#include "refine/context.hpp"

#include <fmt/format.h>

namespace fenceline::refine {
namespace {

Mode mode_of(const Action& action, const Program& program, std::uint8_t storage_class) {
  Mode mode{action.order, action.order == Order::Plain ? Scope::None : action.scope};
  if (program.traits.vocabulary == Vocabulary::Vulkan) {
    constexpr std::uint8_t every_class = 0xF;
    mode.vulkan = {.storage_class = storage_class,
                   .semantics = every_class,
                   .non_private = true,
                   .make_available = true,
                   .make_visible = true};
  }
  return mode;
}

Operation operation_of(const Action& action, const Access& access, RegisterId target) {
  const Expr value = Expr::constant(wrap(action.value, access.type), access.type);
  if (action.kind == Action::Kind::Load) return Load{target, access};
  if (action.kind == Action::Kind::Exchange) return Update{target, access, value};
  if (action.kind != Action::Kind::Lock) return Store{access, value};
  return Update{
      target, access, value,
      Expr::make(Op::Equal, access.type, Expr::of(target, access.type), Expr::constant(0, access.type))};
}

void add_thread(const Alphabet& alphabet, const OtherThread& thread, std::size_t number, std::size_t side,
                std::span<const Span> spans, Program& program) {
  const ThreadId id(program.threads.size());
  Body body;
  for (std::size_t i = 0; i < thread.actions.size(); ++i) {
    const Action& action = thread.actions[i];
    const Origin origin{spans.empty() ? Span() : spans[i]};
    if (action.is_absent()) continue;
    if (action.kind == Action::Kind::Fence) {
      body.code.push_back({Fence{.mode = mode_of(action, program, 0)}, origin});
      continue;
    }
    const SharedVariable& variable = alphabet.variables[action.variable];
    const Value address = address_named(program, variable.name).value();
    const IntType type = program.cell_at(address)->type;
    const RegisterId target(body.registers);
    const Access access{Expr::constant(address, long_type), type,
                        mode_of(action, program, variable.storage_class[side])};
    body.code.push_back({operation_of(action, access, target), origin});
    if (!action.reads()) continue;
    program.condition.observed.push_back(
        {.name = fmt::format("{}:r{}", number, body.registers++), .type = type, .thread = id, .id = target});
    if (!action.guard) continue;
    const Expr wanted = Expr::constant(wrap(*action.guard, type), type);
    body.code.push_back(
        {Jump{Expr::negation(Expr::make(Op::Equal, type, Expr::of(target, type), wanted))}, origin});
  }
  for (Instruction& instruction : body.code) {
    if (auto* const jump = std::get_if<Jump>(&instruction.operation)) jump->target = body.code.size();
  }
  const Placement placement = placement_in(program, alphabet.places[thread.place]);
  program.threads.push_back({fmt::format("P{}", number), program.bodies.size(), placement});
  program.bodies.push_back(std::move(body));
}

}  // namespace

Placement placement_in(const Program& program, Place place) {
  const auto unused = [&](int Placement::*group) {
    int most = 0;
    for (const Thread& thread : program.threads) most = std::max(most, thread.placement.*group);
    return most + 1;
  };
  Placement placement = program.threads[place.anchor].placement;
  if (place.level > Scope::Subgroup) placement.subgroup = static_cast<int>(program.threads.size());
  if (place.level > Scope::Workgroup) placement.workgroup = unused(&Placement::workgroup);
  if (place.level > Scope::Cluster) placement.cluster = unused(&Placement::cluster);
  if (place.level > Scope::QueueFamily) placement.queue_family = unused(&Placement::queue_family);
  if (place.level > Scope::Device) placement.device = unused(&Placement::device);
  return placement;
}

Program with_context(const Pair& pair, const Subject& subject, const Alphabet& alphabet,
                     const Context& context, const Listing* listing) {
  Program program = subject.program;
  std::uint32_t offset = 0;
  if (listing != nullptr) {
    std::string text = subject.typed->text();
    if (!text.ends_with('\n')) text += '\n';
    offset = static_cast<std::uint32_t>(text.size());
    program.source = std::make_shared<const Source>(subject.typed->name(), text + listing->text);
  }
  for (std::size_t t = 0; t < context.size(); ++t) {
    std::vector<Span> spans = listing != nullptr ? listing->spans[t] : std::vector<Span>();
    for (Span& span : spans) span = {span.begin + offset, span.end + offset};
    add_thread(alphabet, context[t], first_number(pair) + t, &subject == &pair.before ? 0 : 1, spans,
               program);
  }
  return program;
}

}  // namespace fenceline::refine
