// The lives of objects. An access must happen after the beginning of a life, and before its end.
//
// An object's slot follows from where it is made. So it has one address in all executions, and objects of
// different types seldom have the same. A local gets its slot again in the next call, which lets a loop come
// back to a state.

#include <fmt/format.h>

#include "machine/process/flows.hpp"
#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

struct SlotRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  [[nodiscard]] Address address(std::size_t thread, std::uint64_t hash, std::uint64_t size) const {
    return address_in_slot(thread + 1, first + hash % count, size);
  }
};

SlotRange slots_for(bool is_heap, std::uint64_t size) {
  if (size > largest_small_object)
    return is_heap ? SlotRange{large_slots / 4, large_slots / 4 * 3} : SlotRange{0, large_slots / 4};
  return is_heap ? SlotRange{small_slots / 4, small_slots / 4 * 3}
                 : SlotRange{thread_local_slots, small_slots / 4 - thread_local_slots};
}

constexpr std::size_t most_probes = 1000;

std::string too_large(std::uint64_t size) {
  return fmt::format("asks for {} bytes, which is more than the limit of {} for one object", size,
                     largest_object);
}

}  // namespace

bool Process::add_local(const Instruction& instruction) {
  const Variable& variable = image_.locals[instruction.other];
  const std::uint64_t size = use(registers_[instruction.a]);
  if (size > largest_object) return stop_for_good(Stop::Ending::Cut, too_large(size));
  const SlotRange range = slots_for(false, size);
  std::uint64_t hash = mix(own_->calls[now_.call].depth, std::uint64_t{instruction.other} << 16U);
  for (std::size_t probes = 0; probes < most_probes; ++probes, hash = mix(hash, now_.local)) {
    const Address start = range.address(thread_, hash >> 16U, size);
    Objects::Slot& slot = objects_.slot(start);
    Body* body = objects_.body_in(slot);
    if (body != nullptr && body->life != 0) continue;
    if (body == nullptr || body->variable != &variable || body->size != size) {
      body = &objects_.body_for(slot, start, Body::Kind::Local, size, &variable, false);
      flip(slot.body, body->id + 1);
    }
    variable.starts_dead ? flip(body->life, Body::held) : begin_life(*body);
    own_->locals.push({start, now_.local});
    now_.local = static_cast<std::uint32_t>(own_->locals.size());
    registers_[instruction.target] = {start};
    ++now_.at;
    return true;
  }
  return stop_for_good(Stop::Ending::Cut, "has too many local variables");
}

/// Null if the thread has stopped.
Body* Process::allocate(std::uint64_t size, bool is_zeroed, Body::Maker maker) {
  const SlotRange range = slots_for(true, size);
  const std::uint64_t place = mix(own_->calls[now_.call].path, now_.at);
  Objects::Slot& first = objects_.slot(range.address(thread_, place >> 16U, size));
  for (std::size_t probes = 0; probes < most_probes && size <= largest_object; ++probes) {
    const Address start = range.address(thread_, mix(place, first.tries) >> 16U, size);
    flip(first.tries, first.tries + 1);
    Objects::Slot& slot = objects_.slot(start);
    if (slot.body != 0) continue;
    Body& body = objects_.body_for(slot, start, Body::Kind::Heap, size, nullptr, is_zeroed, maker);
    flip(slot.body, body.id + 1);
    begin_life(body);
    if (is_traced_) body.story.birth = here();
    work_ += 100;
    return &body;
  }
  stop_for_good(Stop::Ending::Cut, size > largest_object ? too_large(size) : "allocates too many objects");
  return nullptr;
}

bool Process::free(Address address, Body::Maker maker) {
  Body* const body = objects_.find(address);
  if (body == nullptr || body->kind != Body::Kind::Heap || body->start != address)
    return fail({Fault::Kind::BadFree, address, body});
  if (!body->is_alive()) {
    report({Fault::Kind::DoubleFree, address, body});
    return true;
  }
  if (body->maker != maker) {
    constexpr std::array names = {"free", "delete", "delete[]"};
    report({.kind = Fault::Kind::MismatchedFree,
            .address = address,
            .body = body,
            .text = names.at(static_cast<std::size_t>(maker))});
  }
  note_use(*body, address, 0, true);
  end_life(*body);
  return true;
}

void Process::begin_life(Body& body) {
  flip(body.life, Body::alive | Body::held);
  if (blueprint_ != nullptr && (body.only_user == no_id || !body.cells.empty())) flip(body.born, steps_ + 1);
  now_.written += mix(0, body.start);
  if (flows_ != nullptr) flows_->change_life(body.start, Flows::Action::Kind::Birth);
}

// The contents of a freed object stay, so that a thread which uses it can go on to show other faults.
void Process::end_life(Body& body) {
  for (const Touch* use = body.uses; use != nullptr; use = use->next) {
    if (use->thread == thread_ || use->read[0] == 0 ||
        ordering_->is_before(use->thread, use->read[0] - 1, thread_, steps_))
      continue;
    Fault fault{Fault::Kind::UnorderedDeath, body.start, &body};
    if (is_traced_) {
      const Body::Story::Access& last = body.story.accesses.at(use->thread);
      fault.access = last.spot;
      fault.address = last.address;
      fault.size = last.size;
    }
    report(std::move(fault));
    break;
  }
  for (std::size_t index = 0; index < body.granules_in_use; ++index) {
    if (body.granules[index].set == 0) continue;
    if (body.kind == Body::Kind::Heap) {
      now_.written -= hash_of_granule(body, index);
    } else {
      set_granule(body, index, {}, 0);
    }
  }
  work_ += body.granules_in_use / 4;
  if (blueprint_ != nullptr && body.only_user == no_id) note_change(body, body.start, true);
  flip(body.life, Body::held);
  now_.written -= mix(0, body.start);
  if (flows_ != nullptr) flows_->change_life(body.start, Flows::Action::Kind::Death);
  if (is_traced_ && body.only_user == no_id) body.story.death = here();
}

/// Only those that another thread uses can be missed.
void Process::end_thread_locals() {
  for (const Address start : blueprint_->shape.shared_locals) {
    Body* const body = owner_of(start) == thread_ + 1 ? objects_.find(start) : nullptr;
    if (body != nullptr && body->kind == Body::Kind::ThreadLocal) end_life(*body);
  }
}

/// The object that has these bytes. Null if the thread has stopped.
Body* Process::reach(Address address, std::uint64_t size, bool writes) {
  Body* const body = objects_.find(address);
  const auto fault = [&](Fault::Kind kind, const Body* its) {
    return Fault{kind, address, its, size, writes};
  };
  bool goes_on = true;
  if (body == nullptr) {
    const Body* const next = objects_.find(address + largest_small_object / 2);
    const bool is_null = address + largest_small_object < 2 * largest_small_object;
    goes_on = fail(is_null ? fault(Fault::Kind::Null, nullptr)
                           : fault(next != nullptr ? Fault::Kind::OutOfBounds : Fault::Kind::Wild, next));
  } else if (body->kind == Body::Kind::Missing) {
    goes_on = refuse(fmt::format("'{}' is defined outside the program: give its source with --with",
                                 body->variable->name));
  } else if (size > body->size || offset_of(address) > body->size - size) {
    goes_on = fail(fault(Fault::Kind::OutOfBounds, body));
  } else if (body->only_user != no_id && body->only_user != thread_) {
    needs_ = {.shared_locals = {body->start}};
    goes_on = needs_shape();
  } else if (writes && body->kind == Body::Kind::Constant) {
    goes_on = fail(fault(Fault::Kind::WritesConstant, body));
  } else if (body->is_mortal()) {
    goes_on = note_use(*body, address, size, writes);
  }
  return goes_on ? body : nullptr;
}

bool Process::note_use(Body& body, Address address, std::uint64_t size, bool writes) {
  if (!body.is_alive()) {
    report({Fault::Kind::AfterDeath, address, &body, size, writes});
    return body.kind == Body::Kind::Heap || stop_for_good(Stop::Ending::Quit);
  }
  const std::size_t owner = owner_of(body.start) - 1;
  if (blueprint_ == nullptr || (owner == thread_ && body.kind != Body::Kind::Heap)) return true;
  if (is_traced_) body.story.accesses[thread_] = {here(), address, size};
  if (flows_ != nullptr)
    flows_->use(address, size, writes, size > 0 && cell_holding(&body, address) != nullptr);
  Touch& use = objects_.touch_of(body.uses, thread_);
  if (use.read[0] == steps_ + 1) return true;
  flip(use.read[0], steps_ + 1);
  expose(body.start, true);
  if (owner != thread_ && body.born != 0 && !ordering_->is_before(owner, body.born - 1, thread_, steps_)) {
    Fault fault{Fault::Kind::UnorderedBirth, address, &body, size, writes};
    fault.access = spot_of(owner, body.born - 1);
    report(std::move(fault));
  }
  return true;
}

}  // namespace fenceline::machine
