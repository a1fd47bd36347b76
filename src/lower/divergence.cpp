// Runs the lanes together for as long as each branch depends only on known values and goes the same way in
// every lane. At any other branch, every instruction up to where the arms rejoin may diverge, and the
// registers that those instructions set become unknown.

#include "lower/divergence.hpp"

#include <algorithm>
#include <optional>

#include "lower/flow.hpp"

namespace fenceline {
namespace {

/// The registers of all the lanes. A register is either known in every lane, or unknown.
class LaneRegisters {
 public:
  LaneRegisters(const Body& body, std::vector<std::vector<Value>> lanes)
      : lanes_(std::move(lanes)), is_known_(body.registers, true) {}

  /// True if every lane jumps, and false if none does. Nothing, if they disagree or the condition is unknown.
  [[nodiscard]] std::optional<bool> agreed(const Expr& condition) const {
    if (!knows(condition)) return std::nullopt;
    const auto jumps = [&](const std::vector<Value>& registers) {
      return condition.evaluate(registers) != 0;
    };
    const bool first = jumps(lanes_.front());
    return std::ranges::count(lanes_, !first, jumps) == 0 ? std::optional(first) : std::nullopt;
  }

  void run(const Operation& operation) {
    const auto* assign = std::get_if<Assign>(&operation);
    if (assign == nullptr || !knows(assign->value)) return forget(operation);
    for (std::vector<Value>& registers : lanes_)
      registers[assign->target] = assign->value.evaluate(registers);
    is_known_[assign->target] = true;
  }

  /// Makes the results of an instruction unknown.
  void forget(const Operation& operation) {
    for (const RegisterId id : targets_of(operation)) is_known_[id] = false;
  }

 private:
  [[nodiscard]] bool knows(const Expr& expression) const {
    bool is_known = true;
    expression.for_each_register([&](RegisterId id) { is_known = is_known && is_known_[id]; });
    return is_known;
  }

  std::vector<std::vector<Value>> lanes_;
  std::vector<bool> is_known_;
};

}  // namespace

std::vector<bool> divergent_branches(const Body& body, const std::vector<std::size_t>& rejoin,
                                     std::vector<std::vector<Value>> lanes, std::size_t steps) {
  const std::size_t end = body.code.size();
  std::vector<bool> diverges(end);
  LaneRegisters registers(body, std::move(lanes));
  for (std::size_t at = 0, done = 0; at < end; ++done) {
    if (done > steps) return std::vector<bool>(end, true);
    const auto* jump = std::get_if<Jump>(&body.code[at].operation);
    if (jump == nullptr) {
      registers.run(body.code[at++].operation);
    } else if (const std::optional<bool> jumps = registers.agreed(jump->condition)) {
      at = *jumps ? jump->target : at + 1;
    } else {
      const std::vector<bool> inside = region(body, at, rejoin[at]);
      for (std::size_t other = 0; other < end; ++other) {
        if (!inside[other]) continue;
        diverges[other] = true;
        registers.forget(body.code[other].operation);
        ++done;
      }
      at = rejoin[at];
    }
  }
  return diverges;
}

}  // namespace fenceline
