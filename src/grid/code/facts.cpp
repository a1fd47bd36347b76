#include "grid/code/facts.hpp"

#include <boost/dynamic_bitset.hpp>

#include <numeric>
#include <set>

namespace fenceline::grid {

using machine::Builtin;
using machine::Routine;

Facts::Facts(const Image& image, bool is_litmus)
    : image_(image),
      builtins_(image.routines.size()),
      rejoins_(image.code.size(), none),
      loops_(rejoins_),
      outer_loops_(rejoins_),
      states_(image.code.size()),
      has_useful_result_(image.code.size()),
      all_registers_(image.unset) {
  std::iota(all_registers_.begin(), all_registers_.end(), 0);
  for (int number = 0; number <= static_cast<int>(Builtin::Report); ++number) {
    const std::string symbol = symbol_of(static_cast<Builtin>(number));
    for (std::size_t index = 0; index < builtins_.size(); ++index) {
      if (image.routines[index].symbol == symbol) builtins_[index] = static_cast<Builtin>(number);
    }
  }
  for (const Routine& routine : image.routines) {
    if (routine.first == routine.end) continue;
    std::vector<std::vector<Index>> before(routine.end - routine.first);
    for (Index at = routine.first; at < routine.end; ++at) {
      for (const Index next : successors(at)) before[next - routine.first].push_back(at);
    }
    find_loops(routine, before, is_litmus);
    find_rejoins(routine, before);
    find_states(routine);
  }
}

std::optional<Builtin> Facts::builtin_at(Index at) const {
  const Instruction& call = image_.code[at];
  if (call.op != Opcode::Call || call.a <= image_.unset) return std::nullopt;
  const std::size_t routine = machine::routine_at(image_.registers[call.a]);
  return routine < builtins_.size() ? builtins_[routine] : std::nullopt;
}

bool Facts::only_computes(Index at) const {
  const Opcode op = image_.code[at].op;
  const std::optional<Builtin> called = builtin_at(at);
  return op <= Opcode::Select || op == Opcode::CompilerFence || called == Builtin::Special ||
         called == Builtin::Compute || called == Builtin::Clock;
}

bool Facts::is_tested(Index read) const {
  const machine::Few own = results_of(image_.code[read]);
  std::set<Register> results(own.begin(), own.end());
  for (Index at = read + 1;; ++at) {
    const Instruction& next = image_.code[at];
    const machine::Transfer no_transfer;
    const machine::Transfer& transfer = next.op == Opcode::Call ? image_.transfers[next.other] : no_transfer;
    const auto is_result = [&](Register id) { return results.contains(id); };
    const bool depends = std::ranges::any_of(operands_of(next), is_result) ||
                         std::ranges::any_of(transfer.arguments, is_result);
    if (next.op == Opcode::JumpIf || next.op == Opcode::JumpUnless || builtin_at(at) == Builtin::Meet)
      return depends;
    if (next.op == Opcode::FinishUpdate || next.op == Opcode::Use) continue;
    if (!only_computes(at)) return false;
    const auto define = [&](Register id) { depends ? void(results.insert(id)) : void(results.erase(id)); };
    std::ranges::for_each(results_of(next), define);
    std::ranges::for_each(transfer.results, define);
  }
}

machine::Few Facts::successors(Index at) const {
  using enum Opcode;
  const Instruction& instruction = image_.code[at];
  const Opcode op = instruction.op;
  const std::optional<Builtin> called = builtin_at(at);
  if (op == Return || op == Fail || called == Builtin::Exit || called == Builtin::FailAssertion) return {};
  if (op == Jump) return {{instruction.other}, 1};
  return {{at + 1, instruction.other}, op == JumpIf || op == JumpUnless || op == CompareExchange ? 2U : 1U};
}

// Blocks are in reverse postorder, so an outer header comes first, and its inner ones then claim their own.
void Facts::find_loops(const Routine& routine, const std::vector<std::vector<Index>>& before,
                       bool is_litmus) {
  for (Index header = routine.first; header < routine.end; ++header) {
    if (image_.code[header].op != Opcode::Loop) continue;
    outer_loops_[header] = std::exchange(loops_[header], header);
    std::vector<Index> todo = before[header - routine.first];
    for (Index at = todo.empty() ? 0 : std::ranges::max(todo); is_litmus && at > header; --at)
      todo.push_back(at);
    while (!todo.empty()) {
      const Index at = todo.back();
      todo.pop_back();
      if (at < header || std::exchange(loops_[at], header) == header) continue;
      todo.insert(todo.end(), before[at - routine.first].begin(), before[at - routine.first].end());
    }
  }
}

bool Facts::is_in_loop(Index at, Index header) const {
  Index loop = loops_[at];
  while (loop != none && loop > header) loop = outer_loops_[loop];
  return loop == header;
}

bool Facts::leads_to(Index from, Index to) const {
  const auto [known, is_new] = leads_.try_emplace({from, to});
  std::set<Index> seen;
  for (std::vector<Index> todo = {from}; is_new && !todo.empty() && !known->second;) {
    const Index at = todo.back();
    todo.pop_back();
    known->second = at == to;
    for (const Index next : successors(at)) {
      if ((next > at || !is_in_loop(to, next)) && seen.insert(next).second) todo.push_back(next);
    }
  }
  return known->second;
}

// Post-dominators, after Cooper, Harvey and Kennedy. A way that ends in a failure keeps no lanes apart.
void Facts::find_rejoins(const Routine& routine, const std::vector<std::vector<Index>>& before) {
  const Index first = routine.first;
  const Index exit = routine.end - first;
  std::vector<Index> ends;
  for (Index at = first; at < routine.end; ++at) {
    if (image_.code[at].op == Opcode::Return || builtin_at(at) == Builtin::Exit) ends.push_back(at);
  }
  std::vector<Index> order;
  std::vector<Index> numbers(exit + 1, none);
  std::vector<bool> is_seen(exit + 1);
  for (std::vector<std::pair<Index, std::size_t>> path = {{exit, 0}}; !path.empty();) {
    auto& [node, done] = path.back();
    const std::vector<Index>& others = node == exit ? ends : before[node];
    if (done == others.size()) {
      numbers[node] = order.size();
      order.push_back(node);
      path.pop_back();
    } else if (const Index other = others[done++] - first; !is_seen[other]) {
      is_seen[other] = true;
      path.emplace_back(other, 0);
    }
  }
  std::vector<Index> after(exit + 1, none);
  after[exit] = exit;
  const auto meet = [&](Index a, Index b) {
    while (a != b) (numbers[a] < numbers[b] ? a : b) = after[numbers[a] < numbers[b] ? a : b];
    return a;
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
      const machine::Few following = successors(*node + first);
      Index common = following.count == 0 ? exit : none;
      for (const Index next : following) {
        if (after[next - first] != none) common = common == none ? next - first : meet(common, next - first);
      }
      has_changed |= std::exchange(after[*node], common) != common;
    }
  }
  for (Index node = 0; node < exit; ++node)
    rejoins_[first + node] = after[node] < exit ? first + after[node] : none;
}

/// For each instruction, the branches that decide whether it runs.
std::vector<std::vector<Index>> Facts::deciding_branches(const Routine& routine) const {
  std::vector<std::vector<Index>> deciding(routine.end - routine.first);
  for (Index branch = routine.first; branch < routine.end; ++branch) {
    const machine::Few arms = successors(branch);
    if (arms.count < 2) continue;
    for (Index at : arms) {
      for (; at != none && at != rejoins_[branch]; at = rejoins_[at])
        deciding[at - routine.first].push_back(branch);
    }
  }
  return deciding;
}

// An instruction is needed if it has an effect, gives a value to one that is needed, or decides whether such
// a one runs.
void Facts::find_states(const Routine& routine) {
  using Set = boost::dynamic_bitset<>;
  const std::vector<std::vector<Index>> deciding = deciding_branches(routine);
  std::vector<Set> live(deciding.size(), Set(image_.unset));
  std::vector<bool> decides(deciding.size());
  Set set(image_.unset);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Index at = routine.end; at-- > routine.first;) {
      const Instruction& instruction = image_.code[at];
      const bool transfers = instruction.op == Opcode::Call || instruction.op == Opcode::Return;
      const machine::Transfer no_transfer;
      const machine::Transfer& transfer = transfers ? image_.transfers[instruction.other] : no_transfer;
      const bool is_header = instruction.op == Opcode::Loop;
      const bool jumps = instruction.op >= Opcode::Jump && instruction.op <= Opcode::JumpUnless;
      // No way from here returns, so nothing says where its arms meet.
      bool is_needed = jumps ? decides[at - routine.first] || rejoins_[at] == none : !only_computes(at);
      set.reset();
      for (const Index next : successors(at)) set |= live[next - routine.first];
      const auto define = [&](Register id) {
        if (set.test_set(id, false)) has_useful_result_[at] = is_needed = true;
      };
      const auto need = [&](Register id) {
        if (is_needed && id < image_.unset) set.set(id);
      };
      if (!is_header) std::ranges::for_each(results_of(instruction), define);
      std::ranges::for_each(transfer.results, define);
      if (!is_header) std::ranges::for_each(operands_of(instruction), need);
      std::ranges::for_each(transfer.arguments, need);
      for (const Index branch : deciding[at - routine.first]) {
        has_changed |= is_needed && !decides[branch - routine.first];
        if (is_needed) decides[branch - routine.first] = true;
      }
      has_changed |= set != live[at - routine.first];
      live[at - routine.first] = set;
    }
  }
  for (Index at = routine.first; at < routine.end; ++at) {
    // The result of an update is useful only if something after its write needs it.
    if (image_.code[at].op == Opcode::Update) {
      Index finish = at;
      while (image_.code[finish].op != Opcode::FinishUpdate) ++finish;
      has_useful_result_[at] = live[finish + 1 - routine.first].test(image_.code[at].target);
    }
    if (only_computes(at)) continue;
    const Set& its = live[at - routine.first];
    for (std::size_t id = its.find_first(); id != Set::npos; id = its.find_next(id))
      states_[at].push_back(id);
  }
}

}  // namespace fenceline::grid
