// Plain memory: its values, and the check that conflicting accesses are ordered.

#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

std::uint8_t bytes_at(std::uint64_t offset, std::size_t size) {
  return static_cast<std::uint8_t>(((1U << size) - 1) << offset % 8);
}

/// The lanes of one half of a `Touch` that stand for these bytes.
std::uint64_t lanes_of(std::uint8_t bytes, std::size_t half) {
  const std::uint64_t four = bytes >> 4 * half & 15U;
  return (four * 0x0000'2000'4000'8001 & 0x0001'0001'0001'0001) * 0xFFFF;
}

std::uint32_t latest(const std::array<std::uint64_t, 2>& steps, std::uint8_t bytes) {
  std::uint64_t found = 0;
  for (std::size_t half = 0; half < 2; ++half) {
    for (std::uint64_t lanes = steps[half] & lanes_of(bytes, half); lanes != 0; lanes >>= 16U)
      found = std::max<std::uint64_t>(found, lanes & 0xFFFFU);
  }
  return static_cast<std::uint32_t>(found);
}

std::uint32_t version_of(const Granule& granule, std::uint8_t bytes, std::uint32_t reader) {
  std::uint32_t version = 0;
  for (const Touch* touch = granule.touches; touch != nullptr; touch = touch->next) {
    if (touch->thread != reader) version += latest(touch->written, bytes);
  }
  return version;
}

/// All the bits of each byte that is not 0.
std::uint64_t whole_bytes(std::uint64_t word) {
  constexpr std::uint64_t low = 0x7F7F'7F7F'7F7F'7F7F;
  return ((((word & low) + low) | word) >> 7U & 0x0101'0101'0101'0101) * 0xFF;
}

/// All the bits of each two bytes that a mask of whole bytes touches.
std::uint64_t whole_pairs(std::uint64_t mask) {
  return ((mask | mask >> 8U) & 0x0001'0001'0001'0001) * 0xFFFF;
}

/// Calls `visit` with the offset and the size of each part that lies in one granule.
template <typename Visit>
void for_each_part(std::uint64_t offset, std::uint64_t size, const Visit& visit) {
  for (const std::uint64_t end = offset + size; offset < end; offset += 8 - offset % 8)
    visit(offset, std::min(end - offset, 8 - offset % 8));
}

}  // namespace

void Process::flip(std::uint64_t& word, std::uint64_t value) {
  if (word != value && blueprint_ != nullptr) own_->flips.push({&word, word ^ value});
  word = value;
}

// It is linear in each byte. So the difference that a write makes does not depend on the bytes around it,
// which may be another thread's.
std::uint64_t Process::hash_of_granule(const Body& body, std::size_t index) {
  const Granule& granule = body.granules[index];
  const auto folded = [](std::uint64_t word) {
    return (word & UINT32_MAX) + (word >> 32U) * 0x9FB21C651E98DF25;
  };
  std::uint64_t sum = body.is_zeroed ? 0 : folded(granule.set) * 0xC2B2AE3D27D4EB4F;
  const std::uint64_t counters = granule.counters == 0 ? 0 : whole_bytes(granule.counters);
  sum += folded(granule.bits & ~counters) + folded(counters) * 0xA0761D6478BD642F;
  return sum * (mix(1, body.start + 8 * index) | 1U);
}

void Process::set_granule(Body& body, std::size_t index, const Granule& value, std::uint8_t bytes) {
  Granule& granule = body.granules[index];
  if (granule.bits == value.bits && granule.set == value.set && granule.counters == value.counters) return;
  now_.written -= hash_of_granule(body, index);
  if (granule.bits != value.bits && blueprint_ != nullptr)
    own_->flips.push(
        {&granule.bits, granule.bits ^ value.bits, body.only_user == thread_ ? body.id : no_id, bytes});
  granule.bits = value.bits;
  flip(granule.set, value.set);
  flip(granule.counters, value.counters);
  now_.written += hash_of_granule(body, index);
  body.granules_in_use = std::max(body.granules_in_use, index + 1);
}

/// Up to 8 bytes.
void Process::write_bytes(Body& body, std::uint64_t offset, std::size_t size, const Word& word) {
  const std::size_t here = std::min<std::size_t>(size, 8 - offset % 8);
  const std::uint64_t shift = offset % 8 * 8;
  const std::uint64_t mask = mask_of_bytes(here) << shift;
  const auto merged = [&](std::uint64_t old, std::uint64_t fresh) {
    return (old & ~mask) | (fresh << shift & mask);
  };
  // What another thread may read is no mere counter.
  const bool keeps_counter = body.only_user == thread_;
  if (word.counter != 0 && !keeps_counter) use_counter(word.counter, false, false);
  const Granule& old = body.granules[offset / 8];
  set_granule(body, offset / 8,
              {merged(old.bits, word.bits & ~word.unset), merged(old.set, ~word.unset),
               merged(old.counters, keeps_counter ? word.counter * 0x0101'0101'0101'0101U : 0)},
              bytes_at(offset, here));
  if (has_marks_ && keeps_counter) {
    std::uint64_t& reads_at = body.granules[offset / 8].reads_at;
    const std::uint64_t pairs = whole_pairs(mask);
    flip(reads_at, (reads_at & ~pairs) | (word.read_at * 0x0001'0001'0001'0001U & pairs));
  }
  if (here < size) write_bytes(body, offset + here, size - here, word.without_first(here));
}

/// Whether each conflicting access of another thread happens before this one, which is within a granule.
bool Process::is_ordered(Body& body, std::uint64_t offset, std::size_t size, bool writes) {
  const std::uint8_t bytes = bytes_at(offset, size);
  for (const Touch* touch = body.granules[offset / 8].touches; touch != nullptr; touch = touch->next) {
    if (touch->thread == thread_) continue;
    const std::uint32_t last =
        std::max(latest(touch->written, bytes), writes ? latest(touch->read, bytes) : 0);
    if (last != 0 && !ordering_->is_before(touch->thread, last - 1, thread_, steps_)) return false;
  }
  return true;
}

/// Records an access that is within a granule.
void Process::touch(Body& body, std::uint64_t offset, std::size_t size, bool writes) {
  if (blueprint_ == nullptr || body.only_user == thread_ || body.kind == Body::Kind::Constant) return;
  ++stop_.exposures;
  now_.shared_writes += static_cast<std::uint32_t>(writes);
  Granule& granule = body.granules[offset / 8];
  const std::uint8_t bytes = bytes_at(offset, size);
  Touch& own = objects_.touch_of(granule.touches, thread_);
  std::array<std::uint64_t, 2>& steps = writes ? own.written : own.read;
  const std::array<std::uint64_t, 2> before = steps;
  for (std::size_t half = 0; half < 2; ++half) {
    const std::uint64_t lanes = lanes_of(bytes, half);
    flip(steps[half], (steps[half] & ~lanes) | ((steps_ + 1) * 0x0001'0001'0001'0001U & lanes));
  }
  if (steps == before) return;
  expose(body.start + offset, false);
  if (writes) note_change(body, body.start + offset, false);
  if (!writes) own_->reads.push({&granule, bytes, version_of(granule, bytes, thread_)});
}

/// Whether another thread has since written what this one has read after so many steps.
bool Process::has_missed_a_write(std::size_t step) const {
  const std::size_t first = step == 0 ? 0 : own_->pauses[step - 1].sizes.reads;
  return std::any_of(own_->reads.begin() + first, own_->reads.end(), [&](const SharedRead& read) {
    return version_of(*read.granule, read.bytes, thread_) != read.version;
  });
}

/// Copies, or with no source fills. Returns whether it could, or nothing if the thread has stopped.
std::optional<bool> Process::try_copy(Address target, std::optional<Address> source, Word byte,
                                      std::uint64_t size) {
  if (size == 0) return true;
  Body* const from = source ? reach(*source, size, false) : nullptr;
  Body* const to = source && from == nullptr ? nullptr : reach(target, size, true);
  work_ += size / 2;
  if (to == nullptr || !keeps_to_budget()) return std::nullopt;
  const std::array<std::pair<Body*, std::uint64_t>, 2> sides = {
      {{from, offset_of(source.value_or(0))}, {to, offset_of(target)}}};
  bool has_cells = false;
  std::set<Claim> races;
  for (const bool writes : {false, true}) {
    Body* const body = sides[std::size_t{writes}].first;
    if (body == nullptr) continue;
    for_each_part(sides[std::size_t{writes}].second, size, [&](std::uint64_t offset, std::size_t bytes) {
      constexpr std::size_t most_races = 64;
      has_cells = has_cells || (body->granules[offset / 8].cell_bytes & bytes_at(offset, bytes)) != 0;
      if (!has_cells && races.size() < most_races && !is_ordered(*body, offset, bytes, writes))
        races.insert({Claim::Kind::Race, static_cast<std::uint8_t>(bytes), body->start + offset});
    });
  }
  if (has_cells) return false;
  if (!races.empty()) {
    needs_ = {.claims = std::move(races)};
    needs_shape();
    return std::nullopt;
  }
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  const Word filling{(byte.bits & 0xFFU) * each_byte, (byte.unset & 0xFFU) * each_byte, byte.counter};
  const bool goes_backward = from == to && target > source;
  for (std::uint64_t done = 0; done < size; done += 8) {
    const std::size_t bytes = std::min<std::uint64_t>(8, size - done);
    const std::uint64_t at = goes_backward ? size - done - bytes : done;
    write_bytes(*to, sides[1].second + at, bytes,
                from != nullptr ? from->read(sides[0].second + at, bytes) : filling);
    if (done % (1U << 20U) == 8 * 1024) deadline_.poll();
  }
  for (const bool writes : {false, true}) {
    Body* const body = sides[std::size_t{writes}].first;
    if (body == nullptr) continue;
    for_each_part(sides[std::size_t{writes}].second, size,
                  [&](std::uint64_t offset, std::size_t bytes) { touch(*body, offset, bytes, writes); });
  }
  return true;
}

/// Leaves one flip for each word that has changed since the last step.
void Process::merge_flips() {
  Stack<Flip>& flips = own_->flips;
  std::sort(flips.begin() + floor_.flips, flips.end(),
            [](const Flip& a, const Flip& b) { return std::less()(a.word, b.word); });
  std::size_t kept = floor_.flips;
  for (std::size_t index = floor_.flips; index < flips.size(); ++index) {
    if (kept == floor_.flips || flips[kept - 1].word != flips[index].word) {
      flips[kept++] = flips[index];
      continue;
    }
    flips[kept - 1].bits ^= flips[index].bits;
    flips[kept - 1].bytes |= flips[index].bytes;
  }
  flips.cut(kept);
  most_flips_ = kept + std::max<std::size_t>(kept - floor_.flips, 1U << 16U);
  for (std::size_t index = floor_.visits; index < own_->visits.size(); ++index)
    own_->visits[index].flips = floor_.flips;
}

}  // namespace fenceline::machine
