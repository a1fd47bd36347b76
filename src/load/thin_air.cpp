#include "load/thin_air.hpp"

#include <algorithm>
#include <set>

namespace fenceline::load {
namespace {

/// A write that may depend on a read of another location. An address that is not constant is unset.
struct Dependency {
  std::size_t body = 0;
  std::optional<Value> read;
  std::optional<Value> written;
  /// It goes through an alias, or the write is another thread's. So even its own thread may read it early.
  bool can_feed_itself = false;

  friend auto operator<=>(const Dependency&, const Dependency&) = default;
};

std::optional<Value> address_in(const Access& access) {
  return access.address.is_constant() ? std::optional(access.address.value) : std::nullopt;
}

/// With `waits`, the branches that only keep a thread in that loop do not count. With `data` false, nor do
/// values.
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
        found.insert({index, address_in(source), address_in(*target), true});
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
  const auto is_wide = [&](const Mode& mode) { return lowered.covers_all(mode.scope); };
  bool has_acquired = acquires(source.mode.order) && is_wide(source.mode);
  bool has_released = false;
  // Where threads may stay stuck, any branch can decide an exit.
  bool decides_exit = !is_well_behaved && may_decide_a_branch(body, first);
  for (std::size_t at = first + 1; at < body.code.size(); ++at) {
    decides_exit = decides_exit || (depends[at] && opens_on_exit(body.code[at]));
    const Operation& operation = body.code[at].operation;
    if (const auto* const fence = std::get_if<Fence>(&operation); fence != nullptr && is_wide(fence->mode)) {
      has_acquired = has_acquired || acquires(fence->mode.order);
      has_released = has_released || releases(fence->mode.order);
    }
    const Access* const target = std::holds_alternative<Load>(operation) ? nullptr : access_of(operation);
    if (target == nullptr || !depends[at]) continue;
    const bool is_coherent = target->address == source.address && target->reference == source.reference &&
                             is_wide(source.mode) && is_wide(target->mode);
    const bool is_ordered =
        has_acquired && (has_released || (releases(target->mode.order) && is_wide(target->mode)));
    if (!is_coherent && !is_ordered)
      found.insert({index, address_in(source), address_in(*target), target->reference != source.reference});
  }
  if (decides_exit) add_dependencies_on_exit(lowered.program(), index, source, found);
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
  std::set<Dependency> left;
  for (std::size_t index = 0; index < program.bodies.size(); ++index) {
    const Body& body = program.bodies[index];
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      const Operation& operation = body.code[at].operation;
      if (std::holds_alternative<Load>(operation) || std::holds_alternative<Update>(operation))
        add_dependencies(lowered, index, at, is_well_behaved, left);
    }
  }
  const auto is_fed = [&](const Dependency& one) {
    const bool is_shared = std::ranges::count(program.threads, one.body, &Thread::body) > 1;
    return std::ranges::any_of(left, [&](const Dependency& other) {
      return (is_shared || other.body != one.body || other.can_feed_itself) &&
             (!one.read || !other.written || one.read == other.written);
    });
  };
  for (auto one = left.begin(); one != left.end();)
    one = is_fed(*one) ? std::next(one) : (left.erase(one), left.begin());
  return !left.empty();
}

}  // namespace fenceline::load
