#include "parse/clike/translate/interleaving.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace fenceline::parse::clike {
namespace {

using Fragment = Emitter::Fragment;

/// The most copies of parts that interleaving may emit. It is enough for five calls in one sum.
constexpr std::size_t most_part_copies = 200;

bool is_plain_access(const Instruction& instruction) {
  const Access* const access = access_of(instruction.operation);
  return access != nullptr && access->mode.order == Order::Plain;
}

/// Whether the order of two shared instructions can show in a value.
bool order_shows(const Instruction& first, const Instruction& second) {
  if (!is_plain_access(first) && !is_plain_access(second)) return true;
  const Access* const a = access_of(first.operation);
  const Access* const b = access_of(second.operation);
  if (a == nullptr || b == nullptr) return false;
  if (a->address.is_constant() && b->address.is_constant() && a->address.value != b->address.value)
    return false;
  return !std::holds_alternative<Load>(first.operation) || !std::holds_alternative<Load>(second.operation);
}

/// Whether the order of two shared instructions can show in a value, or decide whether there is a race.
bool interferes(const Instruction& first, const Instruction& second) {
  return !is_plain_access(first) || !is_plain_access(second) || order_shows(first, second);
}

template <typename Relation>
bool is_related(const Instruction& instruction, const Fragment& other, const Relation& relation) {
  return is_shared(instruction) && std::ranges::any_of(other.code, [&](const Instruction& theirs) {
           return is_shared(theirs) && relation(instruction, theirs);
         });
}

bool is_same_expression(const Expr& a, const Expr& b) {
  return a.op == b.op && a.value == b.value && std::ranges::equal(a.operands, b.operands, is_same_expression);
}

/// Whether two shared instructions in a row, outside any call, are one evaluation: a built-in, or `x += 1`.
bool belong_together(const Instruction& first, const Instruction& second) {
  const auto* const load = std::get_if<Load>(&first.operation);
  const auto* const store = std::get_if<Store>(&second.operation);
  return first.origin.span == second.origin.span ||
         (load != nullptr && store != nullptr &&
          is_same_expression(load->access.address, store->access.address));
}

/// The code of an operand, cut into "stretches": runs of instructions that a jump from outside can enter only
/// at the start. Each part of the operand starts a stretch, and only there can the other operand cut in.
class Stretches {
 public:
  Stretches(const Fragment& fragment, std::size_t depth) : fragment_(fragment), depth_(depth) {
    find_parts();
    join_what_is_whole();
    starts_ = parts_;
    starts_.insert({0, size()});
    // The target of a jump out of a stretch must start a stretch. That split may make another jump leave its
    // stretch, so this repeats until nothing changes.
    for (std::size_t known = 0; known != starts_.size();) {
      known = starts_.size();
      for (std::size_t at = 0; at < size(); ++at) {
        if (target_of(at) >= end_of(at)) starts_.insert(target_of(at));
      }
    }
  }

  [[nodiscard]] const Fragment& fragment() const { return fragment_; }
  [[nodiscard]] std::size_t size() const { return fragment_.code.size(); }
  [[nodiscard]] std::size_t parts() const { return parts_.size(); }
  [[nodiscard]] bool starts_a_part(std::size_t at) const { return parts_.contains(at); }
  [[nodiscard]] std::size_t end_of(std::size_t at) const { return *starts_.upper_bound(at); }

  /// Two unsequenced accesses stay in one stretch, so `other` is never run between them. Returns whether that
  /// could lose a value.
  [[nodiscard]] bool hides_an_order_from(const Fragment& other) const {
    const auto shows = [&](std::size_t at) { return is_related(fragment_.code[at], other, order_shows); };
    for (std::size_t at = 0; at < size(); ++at) {
      if (call_at(fragment_.code[at], depth_)) continue;
      for (const std::size_t earlier : fragment_.code[at].unsequenced) {
        if (shows(at) && shows(earlier - fragment_.origin)) return true;
      }
    }
    return false;
  }

 private:
  /// The target of the jump at `at`, or `at` itself if that is no jump.
  [[nodiscard]] std::size_t target_of(std::size_t at) const {
    const auto* const jump = std::get_if<Jump>(&fragment_.code[at].operation);
    return jump != nullptr ? jump->target - fragment_.origin : at;
  }

  void find_parts() {
    std::optional<Span> call;
    std::size_t call_start = 0;
    const Instruction* last_bare = nullptr;
    for (std::size_t at = 0; at < size(); ++at) {
      const Instruction& instruction = fragment_.code[at];
      if (const std::optional<Span> own = call_at(instruction, depth_); own != std::exchange(call, own))
        call_start = at;
      if (std::holds_alternative<Jump>(instruction.operation) && target_of(at) > at) last_bare = nullptr;
      if (!is_shared(instruction)) continue;
      if (call) parts_.insert(call_start);
      if (!call && (last_bare == nullptr || !belong_together(*last_bare, instruction))) parts_.insert(at);
      last_bare = call ? nullptr : &instruction;
    }
  }

  /// No part starts inside a loop, or between accesses that are unsequenced.
  void join_what_is_whole() {
    for (std::size_t at = 0; at < size(); ++at) {
      std::size_t first = std::min(at, target_of(at));
      for (const std::size_t earlier : fragment_.code[at].unsequenced)
        first = std::min(first, earlier - fragment_.origin);
      const auto inside = parts_.upper_bound(first);
      if (inside == parts_.end() || *inside > at) continue;
      parts_.erase(inside, parts_.upper_bound(at));
      parts_.insert(first);
    }
  }

  const Fragment& fragment_;
  std::size_t depth_;
  std::set<std::size_t> parts_;
  std::set<std::size_t> starts_;
};

/// Emits a copy of the next stretch of either operand for each pair of positions that the two can be at.
void interleave_two(Emitter& code, const std::array<Stretches, 2>& operands, Span span) {
  using Positions = std::array<std::size_t, 2>;
  std::map<Positions, Label> labels = {{{0, 0}, {}}};
  const auto advance = [&](Positions from, std::size_t side) {
    const auto label_at = [&](std::size_t position) -> Label& {
      Positions to = from;
      to[side] = position;
      return labels[to];
    };
    const std::size_t end = operands[side].end_of(from[side]);
    code.paste_stretch(operands[side].fragment(), from[side], end, label_at);
    code.jump(label_at(end), span);
  };
  // Each jump leads to later positions, which this loop has yet to come to.
  for (auto& [at, label] : labels) {
    code.place(label);
    const bool first_is_done = at[0] == operands[0].size();
    const bool second_is_done = at[1] == operands[1].size();
    if (first_is_done && second_is_done) break;
    if (second_is_done || (!first_is_done && !operands[0].starts_a_part(at[0]))) {
      advance(at, 0);
    } else if (first_is_done || !operands[1].starts_a_part(at[1])) {
      advance(at, 1);
    } else {
      Label other;
      code.jump_by_choice(other, span);
      advance(at, 0);
      code.place(other);
      advance(at, 1);
    }
  }
}

}  // namespace

std::optional<Span> call_at(const Instruction& instruction, std::size_t depth) {
  const std::vector<Span>& calls = instruction.origin.calls;
  return calls.size() > depth ? std::optional(calls[calls.size() - depth - 1]) : std::nullopt;
}

bool clash_in_memory(std::span<const Instruction> first, std::span<const Instruction> second,
                     std::size_t depth) {
  const auto is_bare = [&](const Instruction& one) { return is_plain_access(one) && !call_at(one, depth); };
  return std::ranges::any_of(first, [&](const Instruction& a) {
    return is_bare(a) && std::ranges::any_of(second, [&](const Instruction& b) {
             return is_bare(b) && order_shows(a, b) &&
                    is_same_expression(access_of(a.operation)->address, access_of(b.operation)->address);
           });
  });
}

bool may_overlap(std::span<const Fragment* const> operands, std::size_t depth) {
  return std::ranges::any_of(operands, [&](const Fragment* operand) {
    std::set<Span> parts;
    for (const Instruction& instruction : operand->code) {
      const Span part = call_at(instruction, depth).value_or(instruction.origin.span);
      const auto is_disturbed = [&](const Fragment* other) {
        return other != operand && is_related(instruction, *other, interferes);
      };
      if (!parts.contains(part) && std::ranges::any_of(operands, is_disturbed)) parts.insert(part);
    }
    return parts.size() > 1;
  });
}

bool interleave(Emitter& code, std::span<const Fragment* const> operands, Span span) {
  const std::size_t start = code.size();
  code.paste(*operands[0]);
  for (const Fragment* next : operands.subspan(1)) {
    const Fragment so_far = code.cut(start);
    const std::array both = {Stretches(so_far, code.depth()), Stretches(*next, code.depth())};
    const std::size_t copies = 2 * both[0].parts() * both[1].parts() + both[0].parts() + both[1].parts();
    if (copies > most_part_copies || both[0].hides_an_order_from(*next) ||
        both[1].hides_an_order_from(so_far))
      return false;
    interleave_two(code, both, span);
  }
  return true;
}

}  // namespace fenceline::parse::clike
