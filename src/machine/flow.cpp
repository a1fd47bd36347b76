#include "machine/flow.hpp"

#include <set>
#include <utility>

#include "machine/uses.hpp"
#include "support/components.hpp"

namespace fenceline::machine {
namespace {

using Lists = std::vector<std::vector<std::uint32_t>>;

EdgeList edges_of(const Function& function) {
  EdgeList edges;
  edges.reserve(function.code.size());
  for (std::size_t at = 0; at < function.code.size(); ++at) {
    for (const std::size_t next : successors(function, at)) edges.emplace_back(at, next);
  }
  return edges;
}

EdgeList reversed_edges_of(const Function& function) {
  EdgeList edges = edges_of(function);
  for (auto& [from, to] : edges) std::swap(from, to);
  return edges;
}

Lists predecessors_of(const Function& function) {
  Lists before(function.code.size());
  for (const auto& [from, to] : edges_of(function)) before[to].push_back(static_cast<std::uint32_t>(from));
  return before;
}

/// For each register, the instructions that read it.
Lists readers_of(const Function& function, std::size_t registers) {
  Lists readers(registers);
  for (std::uint32_t at = 0; at < function.code.size(); ++at) {
    const Instruction& instruction = function.code[at];
    for (const Register id : operands_of(instruction)) readers[id].push_back(at);
    if (instruction.op != Opcode::Loop) continue;
    for (const Register id : function.loops[instruction.other].state) readers[id].push_back(at);
  }
  for (const Register id : function.results)
    readers[id].push_back(static_cast<std::uint32_t>(function.code.size() - 1));
  return readers;
}

std::size_t registers_of(const Function& function) { return function.is_input.size(); }

/// Walks back from each use of a register to the instructions that write it.
void find_live_registers(Function& function, const Lists& before) {
  Lists readers = readers_of(function, registers_of(function));
  std::vector<bool> is_written(registers_of(function));
  for (const Instruction& instruction : function.code) {
    for (const Register id : results_of(instruction)) is_written[id] = true;
  }
  std::vector<std::size_t> last_seen(function.code.size(), SIZE_MAX);
  for (Register id = 0; id < readers.size(); ++id) {
    std::vector<std::uint32_t>& todo = readers[id];
    function.is_input[id] = !is_written[id] && !todo.empty();
    while (is_written[id] && !todo.empty()) {
      const std::uint32_t at = todo.back();
      todo.pop_back();
      if (std::exchange(last_seen[at], id) == id) continue;
      const Opcode op = function.code[at].op;
      if (is_step(op) || op == Opcode::Loop) function.sites[at].live.push_back(id);
      if (at == 0) function.is_input[id] = true;
      for (const std::uint32_t from : before[at]) {
        if (!results_of(function.code[from]).has(id)) todo.push_back(from);
      }
    }
  }
}

void find_ways_round(Loop& loop, const Lists& before) {
  loop.leads_round.resize(loop.end - loop.header);
  for (std::vector<std::uint32_t> todo = {loop.header}; !todo.empty();) {
    const std::uint32_t at = todo.back();
    todo.pop_back();
    if (!loop.contains(at) || loop.leads_round[at - loop.header]) continue;
    loop.leads_round[at - loop.header] = true;
    todo.insert(todo.end(), before[at].begin(), before[at].end());
  }
}

}  // namespace

void analyse(Function& function, std::size_t registers) {
  function.is_input.resize(registers);
  const Lists before = predecessors_of(function);
  find_live_registers(function, before);
  find_uses_of_reads(function);
  if (function.loops.empty()) return;
  const Influence influence(function);
  for (Loop& loop : function.loops) {
    find_ways_round(loop, before);
    for (std::size_t at = loop.header; at < loop.end && !loop.is_open; ++at) {
      const auto leaves = [&](std::size_t next) { return !loop.contains(next) || next == loop.header; };
      loop.is_open = std::ranges::any_of(successors(function, at), leaves) && influence.is_varying_branch(at);
    }
  }
}

Influence::Influence(const Function& function)
    : function_(function),
      predecessors_(predecessors_of(function)),
      deciders_(function.code.size()),
      is_varying_register_(registers_of(function)),
      is_varying_branch_(function.code.size()),
      is_under_varying_branch_(function.code.size()) {
  find_deciders();
  find_varying_registers();
}

// A branch decides the instructions that post-dominate one of its arms, but not the branch.
void Influence::find_deciders() {
  const std::size_t end = function_.code.size() - 1;
  EdgeList reversed = reversed_edges_of(function_);
  if (reversed.size() == end && function_.loops.empty()) return;
  const std::vector<bool> ends = reachable_from(end + 1, reversed, end);
  for (const Loop& loop : function_.loops) {
    if (!ends[loop.header]) reversed.emplace_back(end, loop.header);
  }
  const std::vector<std::size_t> rejoin = immediate_dominators(end + 1, reversed, end);
  for (std::uint32_t at = 0; at < end; ++at) {
    const Few arms = successors(function_, at);
    for (std::size_t inside : arms) {
      for (; arms.count > 1 && inside != rejoin[at] && inside != end; inside = rejoin[inside])
        deciders_[inside].push_back(at);
    }
  }
}

// The order of the instructions is ignored: a register varies if any write to it does.
void Influence::find_varying_registers() {
  const Lists readers = readers_of(function_, registers_of(function_));
  Lists decided(function_.code.size());
  std::vector<std::uint32_t> todo;
  for (std::uint32_t at = 0; at < function_.code.size(); ++at) {
    for (const std::uint32_t branch : deciders_[at]) decided[branch].push_back(at);
    const Opcode op = function_.code[at].op;
    if (is_read(op) || op == Opcode::Choose) todo.push_back(at);
  }
  for (std::vector<bool> varies(function_.code.size()); !todo.empty();) {
    const std::uint32_t at = todo.back();
    todo.pop_back();
    if (varies[at]) continue;
    varies[at] = true;
    for (const Register id : results_of(function_.code[at])) {
      if (!is_varying_register_[id]) todo.insert(todo.end(), readers[id].begin(), readers[id].end());
      is_varying_register_[id] = true;
    }
    is_varying_branch_[at] = true;
    for (const std::uint32_t inside : decided[at]) {
      is_under_varying_branch_[inside] = true;
      todo.push_back(inside);
    }
  }
}

bool Influence::has_varying_address(std::size_t at) const {
  return is_access(function_.code[at].op) && is_varying_register_[function_.code[at].a];
}

bool Influence::has_varying_operands(std::size_t at) const {
  const Instruction& access = function_.code[at];
  return is_varying_register_[access.a] || (operands_of(access).count > 1 && is_varying_register_[access.b]);
}

bool Influence::dominates(std::size_t first, std::size_t second) const {
  if (dominators_.empty()) dominators_ = immediate_dominators(function_.code.size(), edges_of(function_), 0);
  while (second != first && second != 0) second = dominators_[second];
  return second == first;
}

bool Influence::may_be_skipped(std::size_t at) const {
  if (!is_under_varying_branch_[at]) return false;
  // A branch that the instruction dominates can only make it run again.
  return std::ranges::any_of(deciders_[at], [&](std::size_t branch) {
    return is_varying_branch_[branch] && !dominates(at, branch);
  });
}

std::vector<bool> Influence::slice(std::size_t at) const {
  std::vector<std::uint32_t> instructions = {static_cast<std::uint32_t>(at)};
  const std::vector<bool> can_come_first =
      reachable_from(function_.code.size(), reversed_edges_of(function_), at);
  // A thread may stay in a loop or a wait for ever, so each that can come first decides too.
  for (std::uint32_t other = 0; other < function_.code.size(); ++other) {
    const Opcode op = function_.code[other].op;
    const bool can_hold = op == Opcode::Loop || op == Opcode::Wait || op == Opcode::Depart;
    if (can_hold && can_come_first[other]) instructions.push_back(other);
  }
  return follow_back(std::move(instructions), {});
}

bool Influence::may_happen_otherwise(std::size_t at) const {
  return is_under_varying_branch_[at] || has_varying_address(at);
}

std::vector<bool> Influence::deciders_of(std::size_t at) const {
  std::vector<Use> address;
  if (is_access(function_.code[at].op)) address.emplace_back(at, function_.code[at].a);
  return follow_back(deciders_[at], std::move(address));
}

std::vector<bool> Influence::follow_back(std::vector<std::uint32_t> instructions,
                                         std::vector<Use> uses) const {
  std::vector<bool> is_needed(function_.code.size());
  for (std::set<Use> seen; !instructions.empty() || !uses.empty();) {
    if (!instructions.empty()) {
      const std::uint32_t next = instructions.back();
      instructions.pop_back();
      if (is_needed[next]) continue;
      is_needed[next] = true;
      instructions.insert(instructions.end(), deciders_[next].begin(), deciders_[next].end());
      for (const Register id : operands_of(function_.code[next])) uses.emplace_back(next, id);
      continue;
    }
    const auto [user, id] = uses.back();
    uses.pop_back();
    if (!seen.emplace(user, id).second) continue;
    for (const std::uint32_t from : predecessors_[user]) {
      if (results_of(function_.code[from]).has(id)) {
        instructions.push_back(from);
      } else {
        uses.emplace_back(from, id);
      }
    }
  }
  return is_needed;
}

std::vector<bool> instructions_after(const Function& function, std::size_t at) {
  return reachable_from(function.code.size(), edges_of(function), at);
}

}  // namespace fenceline::machine
