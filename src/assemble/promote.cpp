// Local variables to registers.
//
// No other thread can see a variable whose address goes only to plain loads and stores at constant offsets.
// If those are also within its bounds and its life, all that memory would add is to know which bits are
// unset, and registers know that too. The variable is cut wherever an access begins or ends, and each piece
// gets a register.

#include <boost/dynamic_bitset.hpp>

#include "assemble/builder.hpp"
#include "assemble/passes.hpp"

namespace fenceline::assemble {
namespace {

/// Each piece is saved at every call that it lives across, so a large variable is better off in memory.
constexpr std::size_t most_pieces = 32;

struct Candidate {
  std::uint64_t size = 0;
  bool starts_dead = false;
  bool is_promoted = true;
  /// The offsets at which pieces begin or end.
  std::vector<std::uint32_t> cuts;
  /// That of the first piece. The others follow.
  Register first = 0;
};

bool changes_life(const Step& step) { return step.op == Opcode::BeginLife || step.op == Opcode::EndLife; }

class Promotion {
 public:
  Promotion(Draft& draft, Body& body) : draft_(draft), body_(body), index_(body.registers, no_id) {}

  bool run() {
    for (const Step& step : body_.blocks.front().steps) {
      const std::optional<std::uint64_t> size = draft_.constants.value_of(step.a);
      if (step.op != Opcode::Local || !size || *size > machine::largest_small_object) continue;
      index_[step.target] = candidates_.size();
      candidates_.push_back({*size, draft_.image.locals[step.other].starts_dead});
    }
    if (candidates_.empty()) return false;
    for (const Block& block : body_.blocks) {
      for (const Step& step : block.steps) examine(step);
      reject(block.exit.tested);
    }
    if (!has_any()) return false;
    reject_accesses_after_death();
    for (Candidate& candidate : candidates_) cut_up(candidate);
    for (BlockId at = 0; at < body_.blocks.size(); ++at) rewrite(at);
    return has_any();
  }

 private:
  [[nodiscard]] bool has_any() const { return std::ranges::any_of(candidates_, &Candidate::is_promoted); }

  Candidate* candidate_at(Register address) {
    if (address >= index_.size() || index_[address] == no_id) return nullptr;
    Candidate& candidate = candidates_[index_[address]];
    return candidate.is_promoted ? &candidate : nullptr;
  }

  void reject(Register address) {
    if (Candidate* const candidate = candidate_at(address)) candidate->is_promoted = false;
  }

  void examine(const Step& step) {
    if (changes_life(step)) return;
    if (!step.is_plain_access()) return for_each_operand(step, [&](Register id) { reject(id); });
    if (step.op == Opcode::Store) reject(step.b);
    if (Candidate* const candidate = candidate_at(step.a)) {
      const std::uint32_t end = step.other + step.type.bytes();
      candidate->cuts.insert(candidate->cuts.end(), {step.other, end});
      candidate->is_promoted = end <= candidate->size;
    }
  }

  void reject_accesses_after_death() {
    using Set = boost::dynamic_bitset<>;
    std::vector<Set> may_be_dead(body_.blocks.size(), Set(candidates_.size()));
    for (std::size_t index = 0; index < candidates_.size(); ++index)
      may_be_dead[0][index] = candidates_[index].starts_dead;
    Set dead;
    for (bool goes_again = true; std::exchange(goes_again, false);) {
      for (BlockId at = 0; at < body_.blocks.size(); ++at) {
        dead = may_be_dead[at];
        for (const Step& step : body_.blocks[at].steps) {
          if (!(changes_life(step) || is_access(step.op)) || candidate_at(step.a) == nullptr) continue;
          if (changes_life(step)) dead[index_[step.a]] = step.op == Opcode::EndLife;
          if (is_access(step.op) && dead[index_[step.a]]) reject(step.a);
        }
        for (const BlockId next : body_.blocks[at].successors()) {
          goes_again |= next <= at && !dead.is_subset_of(may_be_dead[next]);
          may_be_dead[next] |= dead;
        }
      }
    }
  }

  void cut_up(Candidate& candidate) {
    std::vector<std::uint32_t>& cuts = candidate.cuts;
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    candidate.is_promoted &= cuts.size() <= most_pieces + 1;
    candidate.first = body_.registers;
    if (candidate.is_promoted) body_.registers += cuts.size();
  }

  /// Visits the register of each piece in a range of bytes, its width, and how many bits come before it.
  template <typename Visit>
  static void for_each_piece(const Candidate& variable, std::uint64_t begin, std::uint64_t end, Visit visit) {
    const std::vector<std::uint32_t>& cuts = variable.cuts;
    for (std::size_t at = 0; at + 1 < cuts.size(); ++at) {
      const unsigned bits = 8 * (cuts[at + 1] - cuts[at]);
      // A longer one is a gap that nothing accesses.
      if (cuts[at] >= begin && cuts[at] < end && bits <= 64)
        visit(variable.first + at, bits, 8 * (cuts[at] - begin));
    }
  }

  static void rewrite(const Step& step, const Candidate& variable, Builder& out) {
    const std::uint64_t end = step.other + step.type.bytes();
    if (step.op == Opcode::Load) {
      Register whole = out.constant(0);
      for_each_piece(variable, step.other, end, [&](Register piece, unsigned, unsigned shift) {
        whole = out.apply(Opcode::Or, whole, out.apply(Opcode::ShiftLeft, piece, out.constant(shift)));
      });
      out.move(step.target, whole);
      if (step.pointee != no_id)
        out.emit({.op = Opcode::Move, .target = out.fresh(), .a = step.target}).pointee = step.pointee;
    } else if (step.op == Opcode::Store) {
      for_each_piece(variable, step.other, end, [&](Register piece, unsigned bits, unsigned shift) {
        const Register rest = out.apply(Opcode::ShiftRight, step.b, out.constant(shift));
        out.move(piece, shift + bits == step.type.bits ? rest : out.cut(rest, bits));
      });
    } else if (step.op != Opcode::EndLife) {
      for_each_piece(variable, 0, variable.size, [&](Register piece, unsigned bits, unsigned) {
        out.move(piece, out.cut(Constants::unset, bits));
      });
    }
  }

  void rewrite(BlockId at) {
    Builder out(draft_, body_);
    out.enter(at);
    std::vector<Step> steps = std::exchange(out.block().steps, {});
    out.block().steps.reserve(steps.size());
    for (Step& step : steps) {
      const bool names_one = changes_life(step) || is_access(step.op) || step.op == Opcode::Local;
      const Candidate* const variable =
          names_one ? candidate_at(step.op == Opcode::Local ? step.target : step.a) : nullptr;
      out.place = step.place;
      if (variable != nullptr) {
        rewrite(step, *variable, out);
      } else {
        out.block().steps.push_back(std::move(step));
      }
    }
  }

  Draft& draft_;
  Body& body_;
  /// By the register that has its address.
  std::vector<std::uint32_t> index_;
  std::vector<Candidate> candidates_;
};

}  // namespace

bool promote(Draft& draft, Body& body) { return Promotion(draft, body).run(); }

}  // namespace fenceline::assemble
