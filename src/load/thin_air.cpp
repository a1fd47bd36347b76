// A value comes out of thin air along a cycle: each write depends on a read, which reads the next write. So
// this collects the dependencies that the code may have, links each to those that may read what it writes,
// and looks at the strongly connected components. A cycle in one of them is impossible if all its accesses
// are of one location, by coherence; if all its dependencies acquire and release, since a read would then
// happen before the write that it reads; or if it stays in one thread. Any other is taken to be possible.

#include "load/thin_air.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/components.hpp"

namespace fenceline::load {
namespace {

/// A bit for each of Vulkan's storage classes. The memory of any other language is in the first.
using Classes = std::uint8_t;
constexpr Classes every_class = 0xF;

/// A write that may depend on a read. An address that is not constant is unset.
struct Dependency {
  std::size_t body = 0;
  std::optional<Value> read;
  std::optional<Value> written;
  /// The storage classes of the two accesses, and those for which they are sure to acquire and release.
  Classes accessed = every_class;
  Classes ordered = 0;
  /// Both are of one location, and are coherent for all threads.
  bool is_coherent = false;
  /// It goes through an alias, or the write is another thread's. So even its own thread may read it early.
  bool can_feed_itself = false;

  friend auto operator<=>(const Dependency&, const Dependency&) = default;
};

/// What is true of every path from a read to some instruction.
struct SinceRead {
  Classes acquired = 0;
  Classes released = 0;
  /// The expression of the read's address still has the same value.
  bool keeps_address = true;

  friend bool operator==(SinceRead, SinceRead) = default;
  friend SinceRead operator&(SinceRead a, SinceRead b) {
    return {static_cast<Classes>(a.acquired & b.acquired), static_cast<Classes>(a.released & b.released),
            a.keeps_address && b.keeps_address};
  }
};

Classes class_of(const Mode& mode) { return mode.vulkan ? 1U << mode.vulkan->storage_class : 1; }

/// What an operation's order covers, if it reaches all threads.
Classes covered_by(const LoweredProgram& lowered, const Mode& mode) {
  if (!lowered.covers_all(mode.scope)) return 0;
  return mode.vulkan ? mode.vulkan->semantics : every_class;
}

/// For each instruction that can run after the read: what holds before it.
std::map<std::size_t, SinceRead> follow_read(const LoweredProgram& lowered, const Body& body,
                                             std::size_t read) {
  const Access& source = *access_of(body.code[read].operation);
  const auto* const update = std::get_if<Update>(&body.code[read].operation);
  const bool may_fail_relaxed = update != nullptr && update->condition && !acquires(update->failure);
  SinceRead start;
  if (acquires(source.mode.order) && !may_fail_relaxed) start.acquired = covered_by(lowered, source.mode);

  std::map<std::size_t, SinceRead> before;
  for (std::vector<std::pair<std::size_t, SinceRead>> todo = {{read, start}}; !todo.empty();) {
    auto [at, state] = todo.back();
    todo.pop_back();
    const Operation& operation = body.code[at].operation;
    if (const auto* const fence = std::get_if<Fence>(&operation);
        fence && fence->kind == Fence::Kind::Memory) {
      if (acquires(fence->mode.order)) state.acquired |= covered_by(lowered, fence->mode);
      if (releases(fence->mode.order)) state.released |= covered_by(lowered, fence->mode);
    }
    source.address.for_each_register(
        [&, &keeps = state.keeps_address](RegisterId id) { keeps = keeps && !defines(operation, id); });
    for (const std::size_t next : successors(body, at)) {
      if (next == body.code.size()) continue;
      const auto [known, is_new] = before.try_emplace(next, state);
      const SinceRead both = known->second & state;
      if (std::exchange(known->second, both) != both || is_new) todo.emplace_back(next, both);
    }
  }
  return before;
}

std::optional<Value> address_in(const Access& access) {
  return access.address.is_constant() ? std::optional(access.address.value) : std::nullopt;
}

/// For each instruction, whether it may depend on the read. The branches inside the loop `waits`, if there is
/// one, do not count. With `data` false, an access does not depend on the read through the value that it
/// stores.
std::vector<bool> dependents(const Body& body, std::size_t read, const Loop* waits, bool data) {
  std::vector<bool> depends(body.code.size());
  std::set<RegisterId> tainted;
  bool has_branched = false;
  for (std::size_t at = read; at < body.code.size(); ++at) {
    const Operation& operation = body.code[at].operation;
    const auto* const jump = std::get_if<Jump>(&operation);
    const bool is_tainted =
        at == read || has_branched ||
        std::ranges::any_of(uses(operation), [&](RegisterId id) { return tainted.contains(id); });
    for (std::size_t id = 0; id < body.registers && is_tainted; ++id) {
      if (defines(operation, RegisterId(id))) tainted.insert(RegisterId(id));
    }
    const Access* const access = access_of(operation);
    depends[at] = is_tainted && (data || has_branched || access == nullptr || !access->address.is_constant());
    if (jump == nullptr || (waits != nullptr && waits->contains(at))) continue;
    has_branched = has_branched || is_tainted;
    if (jump->target <= read) return std::vector<bool>(body.code.size(), true);
  }
  return depends;
}

/// The innermost loop around a read, if that is all that it accesses.
const Loop* waiting_loop(const LoweredProgram& lowered, std::size_t index, std::size_t read) {
  const Program& program = lowered.program();
  const auto thread = std::ranges::find(program.threads, index, &Thread::body);
  if (thread == program.threads.end()) return nullptr;
  const Loop* found = nullptr;
  for (const Loop& loop : lowered.flow(ThreadId(thread - program.threads.begin())).loops) {
    if (loop.contains(read)) found = &loop;
  }
  const auto accesses = [](const Instruction& one) { return access_of(one.operation) != nullptr; };
  const auto code = std::span(program.bodies[index].code);
  return found != nullptr &&
                 std::ranges::count_if(code.subspan(found->header, found->end - found->header), accesses) == 1
             ? found
             : nullptr;
}

bool opens_on_exit(const Instruction& instruction) {
  const auto* const barrier = std::get_if<Barrier>(&instruction.operation);
  return barrier != nullptr && (barrier->members == Barrier::Members::LiveWorkgroup ||
                                barrier->members == Barrier::Members::LiveLanes);
}

/// For a read that may decide whether its thread exits past a barrier: any write behind one may depend on it.
void add_dependencies_on_exit(const Program& program, std::size_t index, const Access& source,
                              std::set<Dependency>& found) {
  for (const Body& body : program.bodies) {
    for (auto one = std::ranges::find_if(body.code, opens_on_exit); one != body.code.end(); ++one) {
      const Access* const target = access_of(one->operation);
      if (target != nullptr && !std::holds_alternative<Load>(one->operation))
        found.insert({.body = index,
                      .read = address_in(source),
                      .written = address_in(*target),
                      .can_feed_itself = true});
    }
  }
}

void add_dependencies(const LoweredProgram& lowered, std::size_t index, std::size_t first,
                      bool is_well_behaved, std::set<Dependency>& found) {
  const Body& body = lowered.program().bodies[index];
  const Access& source = *access_of(body.code[first].operation);
  const std::vector<bool> depends =
      is_well_behaved
          ? dependents(body, first, waiting_loop(lowered, index, first), source.mode.order != Order::Plain)
          : dependents_of(body, first);
  // Accesses that may race neither synchronize nor are coherent.
  const auto is_safe = [&](const Mode& mode) {
    return is_well_behaved || (mode.order != Order::Plain && lowered.covers_all(mode.scope));
  };
  // Where threads may stay stuck, any branch can decide an exit.
  bool decides_exit = !is_well_behaved && may_decide_a_branch(body, first);
  for (const auto& [at, since] : follow_read(lowered, body, first)) {
    if (at == first || !depends[at]) continue;
    decides_exit = decides_exit || opens_on_exit(body.code[at]);
    const Operation& operation = body.code[at].operation;
    const Access* const target = std::holds_alternative<Load>(operation) ? nullptr : access_of(operation);
    if (target == nullptr) continue;
    const bool are_safe = is_safe(source.mode) && is_safe(target->mode);
    const Classes released =
        since.released | (releases(target->mode.order) ? covered_by(lowered, target->mode) : 0);
    const bool has_one_reference = target->reference == source.reference;
    found.insert({.body = index,
                  .read = address_in(source),
                  .written = address_in(*target),
                  .accessed = static_cast<Classes>(class_of(source.mode) | class_of(target->mode)),
                  .ordered = static_cast<Classes>(are_safe ? since.acquired & released : 0),
                  .is_coherent = are_safe && since.keeps_address && target->address == source.address &&
                                 has_one_reference && lowered.covers_all(source.mode.scope) &&
                                 lowered.covers_all(target->mode.scope),
                  .can_feed_itself = !has_one_reference});
  }
  if (decides_exit) add_dependencies_on_exit(lowered.program(), index, source, found);
}

/// The dependencies that lie on a cycle, by strongly connected component.
std::map<std::size_t, std::vector<Dependency>> cycles_among(const std::vector<Dependency>& all) {
  EdgeList feeds;
  for (std::size_t from = 0; from < all.size(); ++from) {
    for (std::size_t to = 0; to < all.size(); ++to) {
      if (!all[from].written || !all[to].read || all[from].written == all[to].read)
        feeds.emplace_back(from, to);
    }
  }
  const std::vector<std::size_t> component = strong_components(all.size(), feeds);
  std::vector<bool> is_on_cycle(all.size());
  for (const auto& [from, to] : feeds)
    is_on_cycle[from] = is_on_cycle[from] || component[from] == component[to];
  std::map<std::size_t, std::vector<Dependency>> cycles;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_on_cycle[i]) cycles[component[i]].push_back(all[i]);
  }
  return cycles;
}

bool is_possible(const Program& program, const std::vector<Dependency>& cycle) {
  const std::size_t body = cycle.front().body;
  bool leaves_thread = std::ranges::count(program.threads, body, &Thread::body) > 1;
  Classes accessed = 0;
  Classes ordered = every_class;
  for (const Dependency& one : cycle) {
    leaves_thread = leaves_thread || one.body != body || one.can_feed_itself;
    accessed |= one.accessed;
    ordered &= one.ordered;
  }
  return leaves_thread && (accessed & ~ordered) != 0 && !std::ranges::all_of(cycle, &Dependency::is_coherent);
}

}  // namespace

std::vector<bool> dependents_of(const Body& body, std::size_t read) {
  return dependents(body, read, nullptr, true);
}

bool may_decide_a_branch(const Body& body, std::size_t read) {
  const std::vector<bool> depends = dependents_of(body, read);
  for (std::size_t at = 0; at < depends.size(); ++at) {
    const Operation& operation = body.code[at].operation;
    if (depends[at] &&
        (std::holds_alternative<Jump>(operation) || std::holds_alternative<Barrier>(operation)))
      return true;
  }
  return false;
}

bool may_cause_itself(const LoweredProgram& lowered, bool is_well_behaved) {
  const Program& program = lowered.program();
  std::set<Dependency> found;
  for (std::size_t index = 0; index < program.bodies.size(); ++index) {
    const Body& body = program.bodies[index];
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      const Operation& operation = body.code[at].operation;
      if (std::holds_alternative<Load>(operation) || std::holds_alternative<Update>(operation))
        add_dependencies(lowered, index, at, is_well_behaved, found);
    }
  }
  return std::ranges::any_of(cycles_among({found.begin(), found.end()}),
                             [&](const auto& cycle) { return is_possible(program, cycle.second); });
}

}  // namespace fenceline::load
