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

  friend auto operator<=>(const Dependency&, const Dependency&) = default;
};

std::optional<Value> address_in(const Access& access) {
  return access.address.is_constant() ? std::optional(access.address.value) : std::nullopt;
}

void add_dependencies(const Body& body, std::size_t index, std::size_t first, std::set<Dependency>& found) {
  const Operation& read = body.code[first].operation;
  const Access& source = *access_of(read);
  std::set<RegisterId> tainted = {std::holds_alternative<Load>(read) ? std::get<Load>(read).target : std::get<Update>(read).target};
  bool has_branched = false;
  bool has_acquired = acquires(source.mode.order);
  bool has_released = false;
  for (const Instruction& next : std::span(body.code).subspan(first + 1)) {
    const Operation& operation = next.operation;
    const bool depends = std::ranges::any_of(uses(operation), [&](RegisterId id) { return tainted.contains(id); });
    for (std::size_t id = 0; id < body.registers && (depends || has_branched); ++id) {
      if (defines(operation, RegisterId(id))) tainted.insert(RegisterId(id));
    }
    has_branched = has_branched || (depends && std::holds_alternative<Jump>(operation));
    if (const auto* const fence = std::get_if<Fence>(&operation)) {
      has_acquired = has_acquired || acquires(fence->mode.order);
      has_released = has_released || releases(fence->mode.order);
    }
    const Access* const target = std::holds_alternative<Load>(operation) ? nullptr : access_of(operation);
    if (target == nullptr || !(depends || has_branched) || (target->address == source.address && target->reference == source.reference)) continue;
    if (!has_acquired || !(has_released || releases(target->mode.order))) found.insert({index, address_in(source), address_in(*target)});
  }
}

}  // namespace

bool may_cause_itself(const LoweredProgram& lowered) {
  const Program& program = lowered.program();
  std::set<Dependency> left;
  for (std::size_t index = 0; index < program.bodies.size(); ++index) {
    const Body& body = program.bodies[index];
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      const Operation& operation = body.code[at].operation;
      if (std::holds_alternative<Load>(operation) || std::holds_alternative<Update>(operation)) add_dependencies(body, index, at, left);
    }
  }
  const auto is_fed = [&](const Dependency& one) {
    const bool is_shared = std::ranges::count(program.threads, one.body, &Thread::body) > 1;
    return std::ranges::any_of(left, [&](const Dependency& other) {
      return (is_shared || other.body != one.body || (one.read && one.read == other.written && other.read == other.written)) && (!one.read || !other.written || one.read == other.written);
    });
  };
  for (auto one = left.begin(); one != left.end();) one = is_fed(*one) ? std::next(one) : (left.erase(one), left.begin());
  return !left.empty();
}

}  // namespace fenceline::load
