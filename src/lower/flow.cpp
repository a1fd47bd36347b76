// Liveness here is that of aggressive dead-code elimination: nothing is needed until an access, a barrier, an
// assertion or a loop that might not end is seen to depend on it, by data or by control. Plain liveness would
// keep a back-off counter alive through its own increment and test.

#include "lower/flow.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <unordered_map>
#include <utility>

#include "support/components.hpp"

namespace fenceline {
namespace {

std::vector<Loop> find_loops(const Body& body) {
  std::map<std::size_t, std::vector<std::size_t>> latches;
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    const auto* jump = std::get_if<Jump>(&body.code[at].operation);
    if (jump != nullptr && jump->target <= at) latches[jump->target].push_back(at);
  }
  std::vector<Loop> loops;
  for (const auto& [header, jumps] : latches)
    loops.push_back({header, jumps.back() + 1, jumps.back(), jumps.size() > 1});
  for (auto outer = loops.rbegin(); outer != loops.rend(); ++outer) {
    for (auto inner = outer.base(); inner != loops.end() && inner->header < outer->end; ++inner) {
      outer->end = std::max(outer->end, inner->end);
    }
  }
  return loops;
}

using Predecessors = std::vector<std::vector<std::size_t>>;

Predecessors predecessors_of(const Body& body) {
  Predecessors before(body.code.size() + 1);
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    for (const std::size_t next : successors(body, at)) before[next].push_back(at);
  }
  return before;
}

/// A loop with no way out gets an extra edge to the end of the body, so that its instructions have
/// post-dominators too.
std::vector<std::size_t> post_dominators(const Predecessors& before, const std::vector<Loop>& loops) {
  const std::size_t end = before.size() - 1;
  EdgeList reversed;
  for (std::size_t at = 0; at <= end; ++at) {
    for (const std::size_t from : before[at]) reversed.emplace_back(at, from);
  }
  const std::vector<bool> ends = reachable_from(before.size(), reversed, end);
  for (const Loop& loop : loops) {
    if (!ends[loop.latch]) reversed.emplace_back(end, loop.latch);
  }
  return immediate_dominators(before.size(), reversed, end);
}

/// Whether the operation affects nothing but registers and control flow.
bool is_pure(const Operation& operation) {
  const auto* fence = std::get_if<Fence>(&operation);
  return std::holds_alternative<Assign>(operation) || std::holds_alternative<Jump>(operation) ||
         (fence != nullptr && fence->kind == Fence::Kind::Compiler);
}

/// The type of what an operation leaves in a register that it defines.
IntType type_defined(const Operation& operation) {
  if (const Access* const access = access_of(operation)) return access->type;
  const auto* assign = std::get_if<Assign>(&operation);
  const bool wraps = assign != nullptr && assign->value.op >= Op::Cast && assign->value.op <= Op::ShiftRight;
  return wraps ? assign->value.type : long_type;
}

/// A type that has every value that the loop leaves in the register. Nothing, if it leaves it alone.
std::optional<IntType> type_of_changes(const Body& body, const Loop& loop, RegisterId id) {
  std::optional<IntType> type;
  for (std::size_t at = loop.header; at < loop.end; ++at) {
    if (!defines(body.code[at].operation, id)) continue;
    const IntType defined = type_defined(body.code[at].operation);
    type = type.value_or(defined) == defined ? defined : long_type;
  }
  return type;
}

/// A sparse set of (instruction, register) pairs. A register is live over runs of consecutive instructions,
/// so its bits are kept in blocks, and only the blocks in which it is live are allocated.
class LiveSet {
 public:
  [[nodiscard]] bool contains(std::size_t at, RegisterId id) const {
    const auto block = blocks_.find(key_of(at, id));
    return block != blocks_.end() && block->second[at % block_size];
  }
  /// Returns whether the pair is new.
  bool insert(std::size_t at, RegisterId id) {
    if (std::exchange(last_key_, key_of(at, id)) != key_of(at, id)) last_ = &blocks_[last_key_];
    const bool is_new = !last_->test(at % block_size);
    last_->set(at % block_size);
    return is_new;
  }

 private:
  static constexpr std::size_t block_size = 512;
  static std::size_t key_of(std::size_t at, RegisterId id) { return (at / block_size) << 32 | id; }

  std::unordered_map<std::size_t, std::bitset<block_size>> blocks_;
  std::size_t last_key_ = SIZE_MAX;
  std::bitset<block_size>* last_ = nullptr;
};

/// Finds the needed instructions and the live registers, working backwards from what is passed to `need`.
class Relevance {
 public:
  Relevance(const Body& body, const Predecessors& before, const std::vector<std::size_t>& rejoin)
      : body_(body), before_(before), deciders_(body.code.size() + 1), needed_(body.code.size()) {
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      const std::vector<std::size_t> arms = successors(body, at);
      if (arms.size() < 2) continue;
      for (std::size_t inside : arms) {
        for (; inside != rejoin[at] && inside != body.code.size(); inside = rejoin[inside])
          deciders_[inside].push_back(at);
      }
    }
  }

  void need(std::size_t instruction) { instructions_.push_back(instruction); }
  void need(std::size_t at, RegisterId id) { registers_.emplace_back(at, id); }
  [[nodiscard]] bool needed(std::size_t instruction) const { return needed_[instruction]; }
  [[nodiscard]] bool live(std::size_t at, RegisterId id) const { return live_.contains(at, id); }

  void solve(const Deadline& deadline) {
    while (!instructions_.empty() || !registers_.empty()) {
      deadline.spend(10);
      if (!instructions_.empty()) {
        const std::size_t at = instructions_.back();
        instructions_.pop_back();
        if (needed_[at]) continue;
        needed_[at] = true;
        instructions_.insert(instructions_.end(), deciders_[at].begin(), deciders_[at].end());
        for (const RegisterId id : uses(body_.code[at].operation)) need(at, id);
        continue;
      }
      const auto [at, id] = registers_.back();
      registers_.pop_back();
      if (!live_.insert(at, id)) continue;
      for (const std::size_t from : before_[at])
        defines(body_.code[from].operation, id) ? need(from) : need(from, id);
    }
  }

 private:
  const Body& body_;
  const Predecessors& before_;
  /// For each instruction, the branches that decide whether it runs.
  std::vector<std::vector<std::size_t>> deciders_;
  std::vector<bool> needed_;
  LiveSet live_;
  std::vector<std::size_t> instructions_;
  std::vector<std::pair<std::size_t, RegisterId>> registers_;
};

/// Marks what is needed for its own sake: the instructions that do more than compute on registers, and the
/// backward jumps of each loop that is not sure to end. Incidental assertions in loops are not marked.
void need_loops(const Body& body, const Flow& flow, Relevance& relevance, const Deadline& deadline) {
  std::vector<bool> is_needed(body.code.size());
  std::size_t loops_end = 0;
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    if (const Loop* const loop = flow.loop_at(at)) loops_end = std::max(loops_end, loop->end);
    const auto* assertion = std::get_if<Assert>(&body.code[at].operation);
    const bool is_incidental = assertion != nullptr && assertion->is_incidental && at < loops_end;
    is_needed[at] = !is_pure(body.code[at].operation) && !is_incidental;
  }
  for (auto loop = flow.loops.rbegin(); loop != flow.loops.rend(); ++loop) {
    deadline.spend(100 * body.registers);
    const bool pure = std::find(is_needed.begin() + loop->header, is_needed.begin() + loop->end, true) ==
                      is_needed.begin() + loop->end;
    if (pure && counts_to_an_end(body, flow, *loop)) continue;
    for (std::size_t at = loop->header; at < loop->end; ++at) {
      const auto* jump = std::get_if<Jump>(&body.code[at].operation);
      if (jump != nullptr && jump->target == loop->header) is_needed[at] = true;
    }
  }
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    if (is_needed[at]) relevance.need(at);
  }
}

}  // namespace

bool defines(const Operation& operation, RegisterId id) {
  return std::visit(Overloaded{
                        [&](const Update& update) { return update.target == id || update.succeeded == id; },
                        [&](const Barrier& barrier) {
                          return barrier.result != Barrier::Result::None && barrier.target == id;
                        },
                        [&](const Assign& assign) { return assign.target == id; },
                        [&](const Load& load) { return load.target == id; },
                        [&](const Choose& choose) { return choose.target == id; },
                        [](const auto&) { return false; },
                    },
                    operation);
}

std::vector<RegisterId> targets_of(const Operation& operation) {
  return std::visit(Overloaded{[](const Assign& assign) { return std::vector{assign.target}; },
                               [](const Load& load) { return std::vector{load.target}; },
                               [](const Choose& choose) { return std::vector{choose.target}; },
                               [](const Update& update) {
                                 return std::vector{update.target, update.succeeded.value_or(update.target)};
                               },
                               [](const Barrier& barrier) {
                                 return std::vector(barrier.result == Barrier::Result::None ? 0 : 1,
                                                    barrier.target);
                               },
                               [](const auto&) { return std::vector<RegisterId>(); }},
                    operation);
}

std::vector<RegisterId> uses(const Operation& operation) {
  std::vector<RegisterId> used;
  const auto add = [&](const Expr& expression) {
    expression.for_each_register([&](RegisterId id) { used.push_back(id); });
  };
  std::visit(Overloaded{
                 [&](const Assign& assign) { add(assign.value); },
                 [&](const Load& load) { add(load.access.address); },
                 [&](const Store& store) {
                   add(store.access.address), add(store.value);
                   if (store.reservation) used.push_back(*store.reservation);
                 },
                 [&](const Update& update) {
                   add(update.value), add(update.condition.value_or(Expr()));
                   std::erase(used, update.target);
                   add(update.access.address);
                 },
                 [&](const Barrier& barrier) {
                   add(barrier.id.value_or(Expr())), add(barrier.operand), add(barrier.lane);
                 },
                 [&](const Jump& jump) { add(jump.condition); },
                 [&](const Assert& assertion) { add(assertion.condition); },
                 [&](const Wait& wait) { add(wait.access.address), add(wait.old); },
                 [&](const Notify& notify) { add(notify.address); },
                 [&](const Lifetime& lifetime) { add(lifetime.address); },
                 [](const auto&) {},
             },
             operation);
  return used;
}

const Loop* Flow::loop_at(std::size_t header) const {
  const auto found = std::ranges::lower_bound(loops, header, {}, &Loop::header);
  return found != loops.end() && found->header == header ? &*found : nullptr;
}

std::vector<std::size_t> successors(const Body& body, std::size_t instruction) {
  const auto* jump = std::get_if<Jump>(&body.code[instruction].operation);
  if (jump == nullptr) return {instruction + 1};
  if (jump->condition.is_constant()) return {jump->condition.value != 0 ? jump->target : instruction + 1};
  return {instruction + 1, jump->target};
}

std::vector<bool> region(const Body& body, std::size_t start, std::size_t stop) {
  std::vector<bool> inside(body.code.size() + 1);
  for (std::vector<std::size_t> todo = {start}; !todo.empty();) {
    const std::size_t at = todo.back();
    todo.pop_back();
    if (at == stop || at == body.code.size() || inside[at]) continue;
    inside[at] = true;
    for (const std::size_t next : successors(body, at)) todo.push_back(next);
  }
  return inside;
}

Flow analyse_flow(const Body& body, const std::vector<RegisterId>& observed, bool with_rejoins,
                  const Deadline& deadline) {
  Flow flow{find_loops(body)};
  if (flow.loops.empty() && !with_rejoins) return flow;
  const Predecessors before = predecessors_of(body);
  flow.rejoin = post_dominators(before, flow.loops);

  Relevance relevance(body, before, flow.rejoin);
  need_loops(body, flow, relevance, deadline);
  for (const RegisterId id : observed) relevance.need(body.code.size(), id);
  relevance.solve(deadline);
  for (Loop& loop : flow.loops) {
    deadline.spend(20 * body.registers);
    for (std::size_t id = 0; id < body.registers; ++id) {
      if (relevance.live(loop.header, RegisterId(id))) loop.live.emplace_back(id);
    }
    for (const RegisterId id : std::exchange(loop.live, {})) {
      deadline.spend(5 * (loop.end - loop.header));
      const std::optional<IntType> type = type_of_changes(body, loop, id);
      if (type && is_dead_at(body, loop.header, id, std::ranges::count(observed, id) > 0)) continue;
      loop.live.push_back(id);
      if (type) loop.changed.emplace_back(id, *type);
    }
    bool needed = false;
    for (std::size_t at = loop.header; at < loop.end; ++at) needed = needed || relevance.needed(at);
    std::size_t after = loop.header;
    while (loop.contains(after)) after = flow.rejoin[after];
    if (!needed && after >= loop.end) loop.bypass = after;
  }
  return flow;
}

}  // namespace fenceline
