// The order of the passes, and what is worth inlining.
//
// Unoptimised, `flag.load(std::memory_order_acquire)` is three calls and a switch over the orders, and the
// machine would run all that in each execution. Routines are made short callees first, so that it becomes one
// instruction.

#include "assemble/passes.hpp"
#include "machine/live_registers.hpp"

namespace fenceline::assemble {
namespace {

/// In steps and blocks: a routine that is inlined, one that may shrink to that for its constant arguments,
/// and one into which no more is inlined.
constexpr std::size_t small_routine = 40;
constexpr std::size_t shrinkable_routine = 400;
constexpr std::size_t large_routine = 3000;
/// Each round of inlining can show the constants that the next needs.
constexpr int inlining_rounds = 5;
constexpr int simplifying_rounds = 10;
/// A place has an entry for each call that it is inlined into.
constexpr int deepest_inlining = 32;

std::size_t size_of(const Body& body) {
  std::size_t size = 0;
  for (const Block& block : body.blocks) size += block.steps.size() + 1;
  return size;
}

/// A `Local` lasts until its routine is left, so it cannot move to the caller.
bool can_be_inlined(const Body& body) {
  return size_of(body) <= small_routine && std::ranges::none_of(body.blocks, [](const Block& block) {
           return std::ranges::count(block.steps, Opcode::Local, &Step::op) > 0;
         });
}

/// Drops the gaps in the numbers of the registers, which inlining would multiply.
void compact(Body& body) {
  Registers renamed(std::exchange(body.registers, 0), no_id);
  const auto rename = [&](Register& id) {
    if (is_constant(id)) return;
    if (renamed[id] == no_id) renamed[id] = body.fresh();
    id = renamed[id];
  };
  std::ranges::for_each(body.parameters, rename);
  std::ranges::for_each(body.unchecked_parameters, rename);
  for (Block& block : body.blocks) {
    for (Step& step : block.steps) {
      for_each_operand(step, rename);
      for_each_result(step, rename);
    }
    rename(block.exit.tested);
  }
}

void simplify(Draft& draft, Body& body) {
  tidy(body);
  for (int round = 0; round < simplifying_rounds; ++round) {
    bool has_changed = propagate(draft, body);
    if (has_changed) tidy(body);
    has_changed |= prune(body);
    has_changed |= promote(draft, body);
    const std::size_t blocks = body.blocks.size();
    tidy(body);
    if (!has_changed && blocks == body.blocks.size()) break;
  }
  compact(body);
}

template <typename Visit>
void visit_within_limits(Draft& draft, std::size_t routine, Visit& visit) try {
  visit(routine);
} catch (const machine::TooManyLiveRegisters&) {
  const Block& first = draft.bodies[routine].blocks.front();
  const auto placed = std::ranges::find_if(first.steps, [](const Step& step) { return step.place != no_id; });
  const PlaceId place = placed != first.steps.end() ? placed->place : first.exit.place;
  throw machine::too_many_live_registers(draft.image, draft.image.routines[routine],
                                         draft.places.publish(place, draft.image));
}

/// Visits each routine that direct calls reach from the roots, after those that it calls.
template <typename Visit>
void for_each_routine(Draft& draft, Visit visit) {
  enum class State : std::uint8_t { New, Open, Done };
  std::vector<State> states(draft.bodies.size());
  for (std::vector<std::size_t> todo = draft.roots; !todo.empty();) {
    const std::size_t routine = todo.back();
    if (states[routine] != State::New) {
      todo.pop_back();
      if (std::exchange(states[routine], State::Done) == State::Open && !draft.bodies[routine].blocks.empty())
        visit_within_limits(draft, routine, visit);
      continue;
    }
    states[routine] = State::Open;
    for (const Block& block : draft.bodies[routine].blocks) {
      for (const Step& step : block.steps) {
        const std::optional<std::size_t> callee = draft.callee_of(step);
        if (callee && states[*callee] == State::New) todo.push_back(*callee);
      }
    }
  }
}

class Optimiser {
 public:
  explicit Optimiser(Draft& draft) : draft_(draft), depths_(draft.bodies.size(), deepest_inlining) {}

  void optimise(std::size_t routine) {
    Body& body = draft_.bodies[routine];
    simplify(draft_, body);
    int depth = 0;
    for (int round = 0; round < inlining_rounds; ++round) {
      std::size_t size = size_of(body);
      const auto choose = [&](const Step& call) {
        const Body* const callee = size < large_routine ? body_for(call) : nullptr;
        if (callee == nullptr) return callee;
        size += size_of(*callee);
        depth = std::max(depth, depths_[*draft_.callee_of(call)] + 1);
        return callee;
      };
      if (!inline_calls(draft_, body, choose)) break;
      simplify(draft_, body);
    }
    depths_[routine] = depth;
  }

 private:
  const Body* body_for(const Step& call) {
    const std::optional<std::size_t> routine = draft_.callee_of(call);
    if (!routine || depths_[*routine] >= deepest_inlining) return nullptr;
    const Body& general = draft_.bodies[*routine];
    if (can_be_inlined(general)) return &general;
    if (size_of(general) > shrinkable_routine) return nullptr;
    // Orders and flags are small numbers.
    Registers known = call.arguments;
    known.resize(general.parameters.size(), no_id);
    for (Register& id : known)
      id = id != no_id && draft_.constants.value_of(id).value_or(UINT8_MAX) < 8 ? id : no_id;
    if (std::ranges::all_of(known, [](Register id) { return id == no_id; })) return nullptr;
    const auto [entry, is_new] = special_.try_emplace({*routine, known});
    if (is_new) entry->second = specialised(general, known);
    return entry->second ? &*entry->second : nullptr;
  }

  std::optional<Body> specialised(Body body, const Registers& known) {
    std::vector<Step>& start = body.blocks.front().steps;
    for (std::size_t at = 0; at < known.size(); ++at) {
      if (known[at] == no_id) continue;
      const Register parameter = std::exchange(body.parameters[at], body.fresh());
      start.insert(start.begin(),
                   {{.op = Opcode::Move, .target = parameter, .a = known[at]}, body.blocks.front().place});
    }
    simplify(draft_, body);
    return can_be_inlined(body) ? std::optional(std::move(body)) : std::nullopt;
  }

  Draft& draft_;
  /// How deeply routines are inlined into each. One that is not yet done counts as too deep.
  std::vector<int> depths_;
  std::map<std::pair<std::size_t, Registers>, std::optional<Body>> special_;
};

/// Puts the constants that the code uses after the registers that the routines share.
void place_constants(Draft& draft, Register shared) {
  machine::Image& image = draft.image;
  image.unset = shared;
  image.registers.assign(shared + 1, 0);
  std::unordered_map<Register, Register> placed = {{Constants::unset, image.unset}};
  const auto place = [&](Register& id) {
    if (!is_constant(id)) return;
    const auto [entry, is_new] = placed.try_emplace(id, image.registers.size());
    if (is_new) image.registers.push_back(static_cast<Value>(*draft.constants.value_of(id)));
    id = entry->second;
  };
  for (machine::Instruction& instruction : image.code) {
    for (Register* const id : {&instruction.a, &instruction.b, &instruction.c}) place(*id);
  }
  for (machine::Transfer& transfer : image.transfers) std::ranges::for_each(transfer.arguments, place);
}

}  // namespace

void assemble(Draft& draft) {
  Optimiser optimiser(draft);
  for_each_routine(draft, [&](std::size_t routine) { optimiser.optimise(routine); });
  Register shared = 0;
  for_each_routine(draft, [&](std::size_t routine) {
    allocate_registers(draft.bodies[routine]);
    shared = std::max(shared, draft.bodies[routine].registers + 1);
    lay_out(draft, routine);
  });
  place_constants(draft, shared);
}

}  // namespace fenceline::assemble
