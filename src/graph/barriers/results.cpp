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
  Exchange(Settlement& settlement, const Gathering& gathering)
      : settlement_(settlement),
        terms_(settlement.graph.terms),
        lowered_(*settlement.graph.lowered),
        guests_(gathering.guests) {}

  Term result(const Arrival& host) {
    const Barrier& barrier = *host.barrier;
    if (barrier.result == Barrier::Result::Shuffle) return shuffled(host);
    if (barrier.result == Barrier::Result::Match) return matching(host);
    const auto [first, end] = lanes_of(barrier, lowered_.lane(host.thread));
    return folded(barrier, first, end);
  }

 private:
  struct PartialFold {
    const Barrier* barrier = nullptr;
    int first_lane = 0;
    /// How many it has looked at.
    std::size_t guests = 0;
    Term total;
  };

  [[nodiscard]] int lane_of(const Gathering::Guest& guest) const {
    return lowered_.lane(guest.arrival->thread);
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

  /// The hosts come in the order of their lanes, so each fold can go on from the one before.
  Term folded(const Barrier& barrier, int first, int end) {
    const Term nothing = terms_.constant(neutral(barrier.fold, barrier.type));
    if (fold_.barrier != &barrier || fold_.first_lane != first) fold_ = {&barrier, first, 0, nothing};
    for (; fold_.guests < guests_.size() && lane_of(guests_[fold_.guests]) < end; ++fold_.guests) {
      const Gathering::Guest& guest = guests_[fold_.guests];
      if (lane_of(guest) < first) continue;
      const Term part = terms_.select(guest.present, guest.arrival->operand, nothing);
      fold_.total = fold_.total == nothing ? part : combined(barrier.fold, barrier.type, fold_.total, part);
    }
    return fold_.total;
  }

  Term shuffled(const Arrival& host) {
    std::vector<std::pair<Term, Term>> sources;
    for (const Gathering::Guest& guest : guests_) {
      if (terms_.is_constant(host.lane) && terms_[host.lane].value != lane_of(guest)) continue;
      const Term is_asked = terms_.equal(host.lane, terms_.constant(lane_of(guest)));
      const Term gives = terms_.both(is_asked, guest.arrival == &host ? always : guest.present);
      if (gives == always) return guest.arrival->operand;
      if (gives != never) sources.emplace_back(gives, guest.arrival->operand);
    }
    Term value = settlement_.any_value(host.thread, host.barrier->type);
    for (const auto& [gives, operand] : sources) value = terms_.select(gives, operand, value);
    return value;
  }

  Term matching(const Arrival& host) {
    Term mask = never;
    for (const Gathering::Guest& guest : guests_) {
      const Term agrees = terms_.both(guest.present, terms_.equal(guest.arrival->operand, host.operand));
      const Term bit = terms_.constant(lowered_.mask_bit(guest.arrival->thread));
      mask = terms_.apply(Op::BitOr, unsigned_type, mask, terms_.select(agrees, bit, never));
    }
    return mask;
  }

  Settlement& settlement_;
  Terms& terms_;
  const LoweredProgram& lowered_;
  const std::vector<Gathering::Guest>& guests_;
  PartialFold fold_;
};

}  // namespace

void define_results(Settlement& settlement, const Gathering& gathering) {
  Exchange exchange(settlement, gathering);
  for (const Arrival* host : gathering.hosts) {
    if (host->barrier->result == Barrier::Result::None) continue;
    settlement.deadline.poll();
    const Term value = settlement.graph.terms.apply(Op::Cast, host->barrier->type, exchange.result(*host));
    settlement.equations.define(settlement.step(*host).result, value);
  }
}

}  // namespace fenceline::graph
