// What votes, shuffles, reductions and scans give.

#include "grid/run/machine.hpp"

namespace fenceline::grid {
namespace {

using machine::Collective;

class Results {
 public:
  Results(const machine::GpuProgram& gpu, const std::deque<Thread>& threads, std::span<const Index> members)
      : gpu_(gpu) {
    for (const Index id : members) members_.push_back(&threads[id]);
  }

  std::array<Word, 2> of(const Thread& own, const Collective& collective) {
    using enum Collective::Result;
    switch (collective.result) {
      case None:
        return {};
      case Fold:
        return {fold(own, collective)};
      case Shuffle: {
        const auto source = std::ranges::lower_bound(members_, own.arrival.extra, {}, &Thread::lane);
        return {source != members_.end() && (*source)->lane == own.arrival.extra ? (*source)->arrival.operand
                                                                                 : Word{0, UINT64_MAX}};
      }
      case First:
        return {members_.front()->arrival.operand};
      case Ballot:
      case Match:
        break;
    }
    std::array<Word, 2> bits{};
    for (const Thread* const other : members_) {
      const Word& operand = other->arrival.operand;
      const bool is_in =
          collective.result == Ballot ? operand.bits != 0 : operand.bits == own.arrival.operand.bits;
      const bool is_unset =
          operand.unset != 0 || (collective.result == Match && own.arrival.operand.unset != 0);
      bits.at(other->lane / 64).bits |= std::uint64_t{is_in || is_unset} << other->lane % 64;
      bits.at(other->lane / 64).unset |= std::uint64_t{is_unset} << other->lane % 64;
    }
    return bits;
  }

 private:
  Word fold(const Thread& own, const Collective& collective) {
    using enum Collective::Lanes;
    if (collective.lanes == All && whole_.first == &collective) return whole_.second;
    Word sum{collective.identity};
    for (const Thread* const other : members_) {
      const std::uint64_t run = std::max<std::uint64_t>(own.arrival.extra, 1);
      if ((collective.lanes == UpToOwn && other->lane > own.lane) ||
          (collective.lanes == BelowOwn && other->lane >= own.lane) ||
          (collective.lanes == OwnCluster && other->lane / run != own.lane / run))
        continue;
      const Word& operand = other->arrival.operand;
      sum.bits = gpu_.functions[collective.fold](std::array{sum.bits, operand.bits});
      if (operand.unset != 0) sum.unset = UINT64_MAX;
    }
    sum.bits |= sum.unset;
    if (collective.lanes == All) whole_ = {&collective, sum};
    return sum;
  }

  const machine::GpuProgram& gpu_;
  std::vector<const Thread*> members_;
  std::pair<const Collective*, Word> whole_;
};

}  // namespace

void give_results(const machine::GpuProgram& gpu, std::deque<Thread>& threads,
                  std::span<const Index> members) {
  Results results(gpu, threads, members);
  for (const Index id : members)
    threads[id].results = results.of(threads[id], gpu.collectives[threads[id].arrival.collective]);
}

}  // namespace fenceline::grid
