// Updates that commute, and whose results nobody uses, are taken in the order in which they come. That holds
// for as long as no other access can tell. Once one could, the next search tries every order at that address.

#include <cmath>

#include "grid/run/machine.hpp"

namespace fenceline::grid {

/// Whether the update that the thread is at can simply follow the last write.
bool Machine::joins_batch(Index id) {
  Cell& cell = log_.cells[id];
  const Operation& kind = operation();
  const questions::Task& task = subject_.task;
  const bool is_unused =
      !self_->is_on_host && kind.commutes_as != 0 && !subject_.facts.has_useful_result(self_->at);
  if (!(is_unused || kind.is_phased) || cell.is_loose || plan_.lessons.exact.contains(cell.address) ||
      !task.options.optimise || !task.options.reductions.commuting)
    return false;
  Batch& batch = cell.batch;
  if (batch.first != none && !kind.is_phased && batch.commutes_as != kind.commutes_as) {
    need_every_order(cell);
    return false;
  }
  if (batch.first == none) {
    // Nothing before the batch may be open to choice.
    const View view = view_of(cell, kind.first);
    if (!view.is_complete || readable(cell, view).size() > 1 ||
        cell.chains[log_.chain_of(cell.last_write)].has_later)
      return false;
    batch.commutes_as = kind.commutes_as;
  } else if (batch.base != none && !is_kept_before(batch.base, kind.first) && !has_read(batch.base)) {
    need_every_order(cell);
  }
  if (batch.completion != none && !self_->causes.has(log_.access(batch.completion).number) &&
      !has_seen_phase(cell))
    need_every_order(cell);
  return true;
}

bool Machine::has_read(Index write) const {
  return std::ranges::any_of(self_->events, [&](Index id) {
    return log_.events[id].kind == Event::Kind::Read && log_.access(id).source == write;
  });
}

/// Whether all the arrivals of the last phase come before the thread, although it has not waited for them.
bool Machine::has_seen_phase(const Cell& cell) {
  Index write = cell.batch.completion;
  do {
    if (!relation_to({log_.events[write].spot, log_.events[write].label}, operation().first).is_kept)
      return false;
    write = log_.access(write).previous;
  } while (write != none && log_.access(write).is_partial);
  self_->causes.add(log_.access(cell.batch.completion).causes);
  return true;
}

void Machine::note_member(Cell& cell, Index write) {
  Access& access = log_.access(write);
  const Event& read = log_.events[access.partner];
  const Word old = log_.access(access.partner).value;
  Batch& batch = cell.batch;
  batch.first = std::min(batch.first, write);
  if (access.previous != none) access.causes = log_.access(access.previous).causes;
  access.causes.add(self_->causes);
  if (cell.is_phased) {
    access.is_partial = (old.bits ^ access.value.bits) >> (8U * cell.size - 1) == 0;
    if (access.is_partial) return;
    access.causes.add(access.number = state_.numbers++);
    batch.completion = write;
    return;
  }
  const Word operand = updated(read.spot.at, {});
  batch.counts =
      batch.counts && operand.bits != 0 &&
      read.label == log_.events[log_.access(batch.first).partner].label &&
      (batch.first == write || operand.bits == batch.step) &&
      updated(read.spot.at, operand).bits == (2 * operand.bits & machine::mask_of_bytes(cell.size));
  batch.step = operand.bits;
  updated(read.spot.at, old);
  if (!subject_.operation_at(false, read.spot.at).rounds) return;
  if (batch.first == write) add_summand(cell, old.bits);
  add_summand(cell, operand.bits);
  const bool is_exact = batch.magnitude < std::ldexp(batch.unit, cell.size == 4   ? 24
                                                                 : cell.size == 8 ? 53
                                                                                  : 0);
  // Two that are added to 0 give the same either way.
  if (is_exact || batch.summands <= 2) return;
  cell.is_rounded = true;
  state_.gaps_in_values.emplace(rounding_gap);
}

void Machine::add_summand(Cell& cell, std::uint64_t bits) {
  const double number =
      cell.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  if (number == 0) return;
  int exponent = 0;
  const double fraction = std::isfinite(number) ? std::frexp(std::abs(number), &exponent) : 0.5;
  Batch& batch = cell.batch;
  batch.unit =
      std::min(batch.unit,
               std::ldexp(1.0, exponent - 53 +
                                   std::countr_zero(static_cast<std::uint64_t>(std::ldexp(fraction, 53)))));
  batch.magnitude += std::abs(number);
  ++batch.summands;
}

/// A read may come among updates that only count, if it waits until it has seen them all.
void Machine::check_split_batch(Cell& cell, const std::vector<Index>& sources,
                                const std::vector<bool>& idles) {
  bool is_safe = instruction().op == Opcode::Load && cell.batch.first != none && cell.batch.counts;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Index source = sources[index];
    const bool is_in_batch = source == cell.batch.base || (source != none && source >= cell.batch.first);
    is_safe = is_safe && is_in_batch && (idles[index] || source == cell.last_write);
  }
  if (!is_safe) need_every_order(cell);
}

}  // namespace fenceline::grid
