// An access goes to plain memory, or is a step for each cell that it touches.
//
// An atomic write is to exactly one cell. Any other access is cut into pieces. A piece that is a part of a
// cell reads all of it, and to write, it then writes all of it. An atomic load of several cells reads them
// once more, and counts only if they have stayed the same.

#include <cstring>

#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

using Phase = Pause::Phase;

const LabelId plain_read = program_label(Opcode::Load, Order::Plain);
const LabelId plain_write = program_label(Opcode::Store, Order::Plain);

bool is_plain(const Instruction& access) { return access.label == plain_read || access.label == plain_write; }
std::size_t size_of(const Instruction& access) { return access.is_wide ? 16 : access.type.bytes(); }

/// A compiler calls the runtime for an atomic object that it knows may be misaligned.
bool is_in_runtime(const Image& image, std::uint32_t at) {
  const PlaceId place = image.place_of[at];
  return place != no_id && image.places[place].frame.owner == Frame::Owner::Runtime;
}

Form fence_form(Order order) { return {Opcode::Fence, program_label(Opcode::Fence, order)}; }

/// Some bytes of the value of a cell.
Word part_of_cell(const WideValues& wide, const Claim& cell, Word value, std::size_t first,
                  std::size_t size) {
  if (cell.size > 8) {
    const WideValues::Halves halves = wide.unpack(value.bits);
    std::memcpy(&(value.bits = 0), reinterpret_cast<const char*>(halves.data()) + first, size);
  } else {
    value = value.without_first(first);
  }
  return {value.bits & mask_of_bytes(size), value.unset & mask_of_bytes(size)};
}

/// The value of a cell, with some bytes replaced.
Word with_part(const WideValues& wide, const Claim& cell, const Word& value, std::size_t first,
               std::size_t size, const Word& part) {
  if (cell.size > 8) {
    WideValues::Halves halves = wide.unpack(value.bits);
    const std::uint64_t bits = part.bits & ~part.unset;
    std::memcpy(reinterpret_cast<char*>(halves.data()) + first, &bits, size);
    return {wide.pack(halves), 0, part.counter};
  }
  const std::uint64_t mask = mask_of_bytes(size) << 8 * first;
  return {(value.bits & ~mask) | (part.bits << 8 * first & mask),
          (value.unset & ~mask) | (part.unset << 8 * first & mask), part.counter};
}

}  // namespace

bool Process::access(const Instruction& instruction) {
  if (instruction.op == Opcode::Fence) {
    const Form form = form_of(instruction);
    if (blueprint_ != nullptr && form != fence_form(Order::Relaxed)) return stop_at_step(form);
    ++now_.at;
    return true;
  }
  const bool is_atomic = !is_plain(instruction);
  const Address address = use(registers_[instruction.a]) + (is_atomic ? 0 : instruction.other);
  const std::size_t size = size_of(instruction);
  Body* body = objects_.find(address);
  if (!is_atomic && body != nullptr && body->only_user == thread_ && body->is_alive() &&
      body->cells.empty() && offset_of(address) + size <= body->size)
    return access_alone(instruction, body, address);
  if (blueprint_ == nullptr && (may_fail_spuriously(instruction) || is_companion(address)))
    return end_set_up();
  if (!is_companion(address)) body = reach(address, size, instruction.op != Opcode::Load);
  if (body == nullptr && !is_companion(address)) return false;
  if (is_atomic && address % size != 0 && !is_in_runtime(image_, now_.at))
    return fail({Fault::Kind::Misaligned, address, body, size, instruction.op != Opcode::Load});
  if (blueprint_ == nullptr) return access_alone(instruction, body, address);
  if (is_atomic && now_.phase == Phase::Start && instruction.op != Opcode::FinishUpdate) {
    if (const Edit* const edit = edit_here(); edit != nullptr && edit->fence_before != Order::Plain) {
      now_.phase = Phase::FenceBefore;
      return stop_at_step(fence_form(edit->fence_before));
    }
  }
  if (now_.phase <= Phase::FenceBefore) {
    now_.phase = Phase::Pieces;
    now_.done = 0;
    now_.partial = {};
  }
  return is_atomic && (instruction.op != Opcode::Load || instruction.is_wide)
             ? update_cell(instruction, body, address)
             : access_pieces(instruction, body, address);
}

/// To an object that no other thread can see yet.
bool Process::access_alone(const Instruction& instruction, Body* body, Address address) {
  const std::uint64_t offset = offset_of(address);
  const std::size_t size = std::min<std::size_t>(size_of(instruction), 8);
  const Word operand = registers_[instruction.b];
  ++now_.at;
  if (is_write(instruction.op) && instruction.is_wide) {
    const WideValues::Halves halves = set_up_.wide_values.unpack(operand.bits);
    for (std::size_t half = 0; half < 2; ++half) write_bytes(*body, offset + 8 * half, 8, {halves[half]});
  } else if (is_write(instruction.op)) {
    write_bytes(*body, offset, size, operand);
  } else {
    Word read = body->read(offset, size);
    if (instruction.is_wide)
      read.bits = set_up_.wide_values.pack({read.bits, body->read(offset + 8, 8).bits});
    note_read(read, body, address, size);
    registers_[instruction.target] = read;
    if (instruction.op != Opcode::CompareExchange) return true;
    if (read.unset == mask_of_bytes(size)) use(read);
    const bool succeeds = read.bits == (operand.bits & ~operand.unset);
    registers_[instruction.c] = {std::uint64_t{succeeds}};
    if (!succeeds) now_.at = instruction.other;
  }
  return true;
}

bool Process::update_cell(const Instruction& instruction, const Body* body, Address address) {
  const Claim* const cell = cell_holding(body, address);
  if (cell == nullptr || cell->address != address || cell->size != size_of(instruction))
    return claim(Claim::Kind::AtomicWrite, address, size_of(instruction));
  const bool has_operand = instruction.op != Opcode::Load && instruction.op != Opcode::Update;
  return stop_at_cell(form_of(instruction), body, *cell, has_operand ? registers_[instruction.b] : Word());
}

bool Process::access_pieces(const Instruction& instruction, Body* body, Address address) {
  const std::size_t size = size_of(instruction);
  const bool writes = is_write(instruction.op);
  while (now_.done < size) {
    const Address next = address + now_.done;
    if (const Claim* const cell = cell_holding(body, next))
      return stop_at_piece(instruction, body, *cell, next);
    if (!is_plain(instruction) || body == nullptr) return claim(Claim::Kind::AtomicRead, address, size);
    const std::uint64_t offset = offset_of(next);
    const unsigned cells_ahead = (body->granules[offset / 8].cell_bytes | 0x100U) >> offset % 8;
    const std::size_t bytes = std::min<std::size_t>(size - now_.done, std::countr_zero(cells_ahead));
    if (!is_ordered(*body, offset, bytes, writes)) return claim(Claim::Kind::Race, next, bytes);
    touch(*body, offset, bytes, writes);
    if (writes) {
      write_bytes(*body, offset, bytes, registers_[instruction.b].without_first(now_.done));
    } else {
      now_.partial.append(body->read(offset, bytes), now_.done);
    }
    now_.done += bytes;
  }
  if (!writes) {
    registers_[instruction.target] = now_.partial;
    note_read(now_.partial, body, address, size);
  }
  return finish_access(instruction, now_.at + 1);
}

bool Process::stop_at_piece(const Instruction& instruction, const Body* body, const Claim& cell,
                            Address address) {
  const std::size_t first = address - cell.address;
  now_.piece =
      static_cast<std::uint8_t>(std::min<std::size_t>(size_of(instruction) - now_.done, cell.size - first));
  if (!is_write(instruction.op)) return stop_at_cell(form_of(instruction), body, cell, {});
  const Word part = registers_[instruction.b].without_first(now_.done);
  if (now_.piece == cell.size) return stop_at_cell(form_of(instruction), body, cell, part);
  if (cell.kind == Claim::Kind::Race) return claim(Claim::Kind::Race, address, now_.piece);
  if (now_.phase != Phase::WriteMerged) {
    now_.phase = Phase::ReadToMerge;
    return stop_at_cell({Opcode::Load, plain_read}, body, cell, {});
  }
  return stop_at_cell(form_of(instruction), body, cell,
                      with_part(set_up_.wide_values, cell, now_.partial, first, now_.piece, part));
}

bool Process::stop_at_cell(const Form& form, const Body* body, const Claim& cell, const Word& value) {
  const std::uint64_t mask = mask_of_bytes(cell.size);
  const std::uint64_t bits = use({value.bits & ~value.unset & mask, 0, value.counter});
  now_.unset = value.unset & mask;
  now_.born = body != nullptr ? body->born : 0;
  if (body != nullptr) now_.last_body = body;
  now_.may_publish = body == nullptr || !is_unpublished(*body);
  stop_.has_no_rival =
      (form.label == plain_read || form.label == plain_write) && (!now_.may_publish || is_alone());
  const bool writes_back = form.op == Opcode::FinishUpdate && bits == registers_[image_.code[now_.at].c].bits;
  return stop_at_step(form, static_cast<CellId>(&cell - blueprint_->cells.data()), static_cast<Value>(bits),
                      writes_back);
}

bool Process::claim(Claim::Kind kind, Address address, std::size_t size) {
  const Claim wanted{kind, static_cast<std::uint8_t>(size), address};
  if (blueprint_->shape.claims.contains(wanted))
    return refuse("this atomic write overlaps an atomic write of another size, which is not supported");
  needs_ = {.claims = {wanted}};
  return needs_shape();
}

const Claim* Process::cell_holding(const Body* body, Address address) const {
  if (body != nullptr && (body->granules[offset_of(address) / 8].cell_bytes >> address % 8 & 1) == 0)
    return nullptr;
  const std::span<const Claim> cells = body != nullptr ? body->cells : blueprint_->cells;
  const auto after = std::ranges::upper_bound(cells, address, {}, &Claim::address);
  return after != cells.begin() && address - (after - 1)->address < (after - 1)->size ? &*(after - 1)
                                                                                      : nullptr;
}

// Going on from a step.

bool Process::finish_step(const Instruction& instruction, const Answer& answer) {
  if (stop_.op == Opcode::Repeat) leave_repeat();
  if (instruction.op == Opcode::Loop) return start_iteration(last_visit(*own_, now_));
  stop_.changes += static_cast<std::uint32_t>(is_write(stop_.op) && !stop_.writes_back);
  if (is_write(stop_.op) && now_.may_publish) now_.published = steps_;
  if (instruction.op == Opcode::Call) return give(image_.transfers[instruction.other], answer.value);
  if (instruction.op == Opcode::Fence || now_.phase == Phase::FenceAfter) {
    now_.at = instruction.op == Opcode::Fence ? now_.at + 1 : now_.next;
    now_.phase = Phase::Start;
    return true;
  }
  if (now_.phase == Phase::FenceBefore) return access(instruction);
  const Word read = is_read(stop_.op) ? word_read(answer) : Word();
  if (is_plain(instruction) || (instruction.op == Opcode::Load && !instruction.is_wide))
    return finish_piece(instruction, read);
  if (is_write(instruction.op)) return finish_access(instruction, now_.at + 1);
  const Claim& cell = blueprint_->cells[stop_.cell];
  note_read(read, now_.last_body, cell.address, cell.size);
  registers_[instruction.target] = read;
  if (instruction.op == Opcode::CompareExchange) {
    if (read.unset == mask_of_bytes(cell.size)) use(read);
    const bool succeeds = answer.value == stop_.value && !answer.fails_spuriously;
    registers_[instruction.c] = {std::uint64_t{succeeds}, 0, 0, present_read()};
    if (!succeeds) return finish_access(instruction, instruction.other);
  }
  if (instruction.op == Opcode::Load) return finish_access(instruction, now_.at + 1);
  now_.phase = Phase::Start;
  ++now_.at;
  return true;
}

bool Process::finish_piece(const Instruction& instruction, Word read) {
  const Claim& cell = blueprint_->cells[stop_.cell];
  const Address address = registers_[instruction.a].bits + (is_plain(instruction) ? instruction.other : 0);
  const std::size_t size = size_of(instruction);
  if (now_.phase == Phase::ReadToMerge) {
    now_.partial = read;
    now_.phase = Phase::WriteMerged;
    return access(instruction);
  }
  if (is_read(stop_.op))
    read = part_of_cell(set_up_.wide_values, cell, read, address + now_.done - cell.address, now_.piece);
  if (now_.phase == Phase::PiecesAgain) {
    if (read.bits != (now_.partial.without_first(now_.done).bits & mask_of_bytes(now_.piece)))
      return stop_for_good(Stop::Ending::Discarded);
  } else {
    now_.phase = Phase::Pieces;
    now_.partial.append(read, now_.done);
  }
  now_.done += now_.piece;
  if (now_.done == size && now_.piece < size && !is_plain(instruction) && now_.phase == Phase::Pieces) {
    now_.phase = Phase::PiecesAgain;
    now_.done = 0;
  }
  // The last piece has been read after the first reads of the others, and before their second.
  if (now_.phase == Phase::PiecesAgain && now_.done > 0) {
    const Claim* const next = cell_holding(nullptr, address + now_.done);
    if (next != nullptr && next->address + next->size >= address + size)
      now_.done = static_cast<std::uint8_t>(size);
  }
  if (now_.done < size) return access(instruction);
  if (is_read(instruction.op)) {
    now_.partial.read_at = present_read();
    registers_[instruction.target] = now_.partial;
    note_read(now_.partial, now_.last_body, address, size);
    if (is_traced_) note_pointee(now_.at);
  }
  return finish_access(instruction, now_.at + 1);
}

bool Process::finish_access(const Instruction& instruction, std::uint32_t next) {
  const Edit* const edit = is_plain(instruction) ? nullptr : edit_here();
  if (edit != nullptr && edit->fence_after != Order::Plain) {
    now_.phase = Phase::FenceAfter;
    now_.next = next;
    return stop_at_step(fence_form(edit->fence_after));
  }
  now_.phase = Phase::Start;
  now_.at = next;
  return true;
}

/// A write of an earlier life gives no value to a later one.
Word Process::word_read(const Answer& answer) const {
  Word word{static_cast<std::uint64_t>(answer.value), 0, 0, present_read()};
  if (answer.writer == Answer::unknown) return word;
  const bool is_initial = answer.writer == Answer::initial;
  const Pause* const write = is_initial ? nullptr : &pause(answer.writer, answer.write_step);
  word.unset = is_initial ? blueprint_->initial_values[stop_.cell].unset : write->unset;
  if ((is_initial ? 0 : write->born) != now_.born && !now_.last_body->is_zeroed)
    word.unset = mask_of_bytes(blueprint_->cells[stop_.cell].size);
  return word;
}

const Edit* Process::edit_at(std::uint32_t at, const Activation& call) const {
  if (image_.edits.empty()) return nullptr;
  const auto found = image_.edits.find(user_place(at, call));
  return found == image_.edits.end() ? nullptr : &found->second;
}

LabelId Process::label_of_write(const Spot& spot) const {
  const Edit* const edit = edit_at(spot.at, histories_[spot.thread].calls[spot.call]);
  if (edit != nullptr && edit->order) return program_label(Opcode::FinishUpdate, *edit->order);
  return std::ranges::find(image_.code.begin() + spot.at, image_.code.end(), Opcode::FinishUpdate,
                           &Instruction::op)
      ->label;
}

/// The standard library is trusted to try again.
bool Process::may_fail_spuriously(const Instruction& instruction) const {
  return instruction.op == Opcode::CompareExchange && instruction.is_weak &&
         is_the_users(now_.at, own_->calls[now_.call]);
}

Form Process::form_of(const Instruction& instruction) const {
  const bool compares = instruction.op == Opcode::CompareExchange;
  Form form{instruction.op, instruction.label, compares ? instruction.failed_label : LabelId{0},
            may_fail_spuriously(instruction)};
  const Edit* const edit = is_plain(instruction) ? nullptr : edit_here();
  if (edit != nullptr && edit->order) form.label = program_label(form.op, *edit->order);
  if (edit != nullptr && edit->failure && compares) form.failed_label = label_of_failure(*edit->failure);
  return form;
}

}  // namespace fenceline::machine
