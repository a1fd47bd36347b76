#include "fix/same_program.hpp"

#include <algorithm>

namespace fenceline::fixes {

bool take_origins(Program& written, const Program& edited) {
  const auto kind = [](const Instruction& instruction) { return instruction.operation.index(); };
  const auto pair_up = [&](const Body& a, const Body& b) {
    return std::ranges::equal(a.code, b.code, {}, kind, kind);
  };
  if (!std::ranges::equal(written.bodies, edited.bodies, pair_up)) return false;
  for (std::size_t body = 0; body < edited.bodies.size(); ++body) {
    const std::vector<Instruction>& code = edited.bodies[body].code;
    for (std::size_t at = 0; at < code.size(); ++at) written.bodies[body].code[at].origin = code[at].origin;
  }
  written.source = edited.source;
  written.condition.span = edited.condition.span;
  written.condition.proposition_span = edited.condition.proposition_span;
  return true;
}

bool is_same_program(const Program& written, const Program& edited) {
  // The rest comes from the test's header, which no edit touches.
  return written.objects == edited.objects && written.bodies == edited.bodies &&
         written.threads == edited.threads && written.system_synchronized == edited.system_synchronized &&
         written.condition == edited.condition;
}

}  // namespace fenceline::fixes
