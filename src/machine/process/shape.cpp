#include "machine/process/shape.hpp"

#include <algorithm>
#include <utility>

namespace fenceline::machine {
namespace {

class CellCutter {
 public:
  /// Adds the bytes of the claim that no cell has yet.
  void fill(const Claim& claim) {
    const Address end = claim.address + claim.size;
    for (Address at = claim.address; at < end;) {
      const auto next = cells_.upper_bound(at);
      if (next != cells_.begin() && end_of(std::prev(next)->second) > at) {
        at = end_of(std::prev(next)->second);
        continue;
      }
      const Address stop = next == cells_.end() ? end : std::min(end, next->first);
      cells_[at] = {claim.kind, static_cast<std::uint8_t>(stop - at), at};
      at = stop;
    }
  }

  /// Starts a new cell at the address, if that is in the middle of one that only races have claimed.
  void cut(Address address) {
    const auto next = cells_.lower_bound(address);
    if (next == cells_.begin()) return;
    Claim& cell = std::prev(next)->second;
    if (cell.kind != Claim::Kind::Race || end_of(cell) <= address) return;
    cells_[address] = {cell.kind, static_cast<std::uint8_t>(end_of(cell) - address), address};
    cell.size = static_cast<std::uint8_t>(address - cell.address);
  }

  [[nodiscard]] std::vector<Claim> cells() const {
    std::vector<Claim> all;
    all.reserve(cells_.size());
    for (const auto& [address, cell] : cells_) all.push_back(cell);
    return all;
  }

 private:
  static Address end_of(const Claim& cell) { return cell.address + cell.size; }

  std::map<Address, Claim> cells_;
};

template <typename Set>
void add_all(Set& set, const Set& other) {
  set.insert(other.begin(), other.end());
}

}  // namespace

void Shape::add(const Shape& other) {
  for (const auto& thread : other.threads) {
    if (std::ranges::count(threads, thread) == 0 && threads.size() + 1 < most_threads)
      threads.push_back(thread);
  }
  add_all(claims, other.claims);
  add_all(forms, other.forms);
  add_all(shared_locals, other.shared_locals);
  add_all(exact_counters, other.exact_counters);
  add_all(late_counters, other.late_counters);
  add_all(timed_loops, other.timed_loops);
  add_all(watched, other.watched);
}

std::vector<Claim> cells_of(const Shape& shape) {
  CellCutter cutter;
  for (const Claim& claim : shape.claims) {
    cutter.fill(claim);
    cutter.cut(claim.address);
    cutter.cut(claim.address + claim.size);
  }
  return cutter.cells();
}

void CounterUses::add(const CounterUses& other) {
  add_all(uses, other.uses);
  add_all(quiet, other.quiet);
  add_all(ignored, other.ignored);
  add_all(outlast_changes, other.outlast_changes);
  add_all(spun_after, other.spun_after);
  add_all(on_time, other.on_time);
  add_all(turn_after_reads, other.turn_after_reads);
  add_all(after_reads, other.after_reads);
  add_all(quiet_after_reads, other.quiet_after_reads);
  add_all(meet_reads, other.meet_reads);
  add_all(hidden, other.hidden);
}

std::set<Counter> CounterUses::that_are_late() const {
  std::set<Counter> found;
  for (const auto& [counter, use] : after_reads) {
    if (turn_after_reads.contains(counter) && !quiet_after_reads.contains(use)) found.insert(counter);
  }
  return found;
}

bool CounterUses::may_have_skipped_a_phase() const {
  struct Ways {
    std::set<Way> before;
    std::set<Way> after;
  };
  std::map<std::uint32_t, std::map<std::uint32_t, Ways>> loops;
  for (const auto& [loop, has_leapt, use] : on_time) {
    Ways& ways = loops[loop][use.first];
    (has_leapt ? ways.after : ways.before).insert(use.second);
  }
  const auto follows_leap = [](const auto& branch) { return !branch.second.after.empty(); };
  const auto may_be_deadline = [](const auto& branch) {
    return branch.second.before.size() < 2 && branch.second.before != branch.second.after;
  };
  return std::ranges::any_of(loops, [&](const auto& loop) {
    return std::ranges::any_of(loop.second, follows_leap) &&
           std::ranges::count_if(loop.second, may_be_deadline) > 1;
  });
}

std::set<Counter> CounterUses::that_matter(bool is_over) const {
  std::set<std::pair<Counter, Use>> all = uses;
  for (std::size_t known = 0; std::exchange(known, all.size()) < all.size();) {
    for (const auto& [kept, other] : hidden) {
      for (auto use = all.lower_bound({kept, {}}); use != all.end() && use->first == kept; ++use)
        all.insert({other, use->second});
    }
  }
  std::set<Counter> may_run_out_unseen;
  for (const auto& [counter, change] : outlast_changes) {
    if (change == 0 || (is_over && !spun_after.contains(change))) may_run_out_unseen.insert(counter);
  }
  std::set<Counter> found;
  for (const auto& [counter, use] : all) {
    if (!ignored.contains(counter)) continue;
    const bool is_branch = use.second != Way::NoBranch;
    if (is_branch && meet_reads.contains(counter)) found.insert(counter);
    if (quiet.contains(use)) continue;
    const bool only_ends_the_wait =
        is_branch && quiet.contains({use.first, use.second == Way::True ? Way::False : Way::True});
    if (only_ends_the_wait ? may_run_out_unseen.contains(counter) : is_over || !is_branch)
      found.insert(counter);
  }
  return found;
}

}  // namespace fenceline::machine
