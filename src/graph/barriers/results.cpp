// What votes, shuffles and reductions give.

#include <limits>

#include "graph/barriers/settlement.hpp"

namespace fenceline::graph {
namespace {

using Fold = Barrier::Fold;

/// The value that changes nothing when it is folded in.
Value neutral(Fold fold, IntType type) {
  const Value sign = type.is_signed ? wrap(Value{1} << (type.bits - 1), type) : 0;
  switch (fold) {
    case Fold::Multiply:
      return 1;
    case Fold::Minimum:
      return wrap(~sign, type);
    case Fold::Maximum:
      return sign;
    case Fold::And:
      return wrap(-1, type);
    default:
      return 0;
  }
}

/// The first lane that a fold takes in, and the one after its last.
std::pair<int, int> lanes_of(const Barrier& barrier, int own) {
  const int cluster = own - own % barrier.cluster_size;
  switch (barrier.lanes) {
    case Barrier::Lanes::UpToOwn:
      return {0, own + 1};
    case Barrier::Lanes::BelowOwn:
      return {0, own};
    case Barrier::Lanes::OwnCluster:
      return {cluster, cluster + barrier.cluster_size};
    default:
      return {0, std::numeric_limits<int>::max()};
  }
}

class Exchange {
 public:
  Exchange(Settlement& settlement, const BarrierInstance& instance)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        lowered_(*settlement.graph.lowered),
        participants_(instance.participants) {}

  Term result(const Arrival& receiver) {
    const Barrier& barrier = *receiver.barrier;
    if (barrier.result == Barrier::Result::Shuffle) return shuffled(receiver);
    if (barrier.result == Barrier::Result::Match) return matching(receiver);
    const auto [first, end] = lanes_of(barrier, lowered_.lane(receiver.thread));
    return folded(barrier, first, end);
  }

 private:
  /// The last fold, kept so that the next receiver can extend it.
  struct PartialFold {
    const Barrier* barrier = nullptr;
    int first_lane = 0;
    /// How many participants the fold has looked at.
    std::size_t participants = 0;
    Term total;
  };

  [[nodiscard]] int lane_of(const BarrierInstance::Participant& participant) const {
    return lowered_.lane(participant.arrival->thread);
  }

  Term combined(Fold fold, IntType type, Term left, Term right) {
    if (fold == Fold::Minimum) return terms_.select(terms_.apply(Op::Less, type, right, left), right, left);
    if (fold == Fold::Maximum) return terms_.select(terms_.apply(Op::Less, type, left, right), right, left);
    const Op op = fold == Fold::Add        ? Op::Add
                  : fold == Fold::Multiply ? Op::Multiply
                  : fold == Fold::And      ? Op::BitAnd
                  : fold == Fold::Or       ? Op::BitOr
                                           : Op::BitXor;
    return terms_.apply(op, type, left, right);
  }

  /// The receivers come in the order of their lanes, so each fold can go on from the one before.
  Term folded(const Barrier& barrier, int first, int end) {
    const Term nothing = terms_.constant(neutral(barrier.fold, barrier.type));
    if (fold_.barrier != &barrier || fold_.first_lane != first) fold_ = {&barrier, first, 0, nothing};
    for (; fold_.participants < participants_.size() && lane_of(participants_[fold_.participants]) < end;
         ++fold_.participants) {
      const BarrierInstance::Participant& participant = participants_[fold_.participants];
      if (lane_of(participant) < first) continue;
      const Term part = terms_.select(participant.present, participant.arrival->operand, nothing);
      fold_.total = fold_.total == nothing ? part : combined(barrier.fold, barrier.type, fold_.total, part);
    }
    return fold_.total;
  }

  Term shuffled(const Arrival& receiver) {
    std::vector<std::pair<Term, Term>> sources;
    for (const BarrierInstance::Participant& participant : participants_) {
      if (terms_.is_constant(receiver.lane) && terms_[receiver.lane].value != lane_of(participant)) continue;
      const Term is_asked = terms_.equal(receiver.lane, terms_.constant(lane_of(participant)));
      const Term gives =
          terms_.both(is_asked, participant.arrival == &receiver ? always : participant.present);
      if (gives == always) return participant.arrival->operand;
      if (gives != never) sources.emplace_back(gives, participant.arrival->operand);
    }
    Term value = settlement_.any_value(receiver.thread, receiver.barrier->type);
    for (const auto& [gives, operand] : sources) value = terms_.select(gives, operand, value);
    return value;
  }

  Term matching(const Arrival& receiver) {
    Term mask = never;
    for (const BarrierInstance::Participant& participant : participants_) {
      const Term agrees =
          terms_.both(participant.present, terms_.equal(participant.arrival->operand, receiver.operand));
      const Term bit = terms_.constant(lowered_.mask_bit(participant.arrival->thread));
      mask = terms_.apply(Op::BitOr, unsigned_type, mask, terms_.select(agrees, bit, never));
    }
    return mask;
  }

  Settlement& settlement_;
  Terms& terms_;
  const LoweredProgram& lowered_;
  const std::vector<BarrierInstance::Participant>& participants_;
  PartialFold fold_;
};

}  // namespace

void define_results(Settlement& settlement, const BarrierInstance& instance) {
  Exchange exchange(settlement, instance);
  for (const Arrival* receiver : instance.receivers) {
    if (receiver->barrier->result == Barrier::Result::None) continue;
    settlement.deadline.poll();
    const Term value =
        settlement.graph.terms.apply(Op::Cast, receiver->barrier->type, exchange.result(*receiver));
    settlement.equations.define(settlement.step(*receiver).result, value);
  }
}

}  // namespace fenceline::graph
