// The search leaves out idle iterations. That would lose a race of one of their plain accesses, or a use of
// an object that is then freed. But most memory is written only before anyone else can have its address, or
// once all the others have been joined, and is freed only then too. The rest are the hazards.

#include "machine/process/set_up.hpp"

namespace fenceline::machine {
namespace {

/// The lowest bit says whether it stands for the life of an object.
std::uint32_t hash_of_memory(Address granule, bool is_life) {
  return static_cast<std::uint32_t>(mix(1, granule / 8) >> 32U) * 2 + std::uint32_t{is_life};
}

}  // namespace

void Process::expose(Address granule, bool is_life) { own_->exposed.push(hash_of_memory(granule, is_life)); }

// What it had used on arrival, any iteration from that state uses. To use such an object again adds nothing,
// unless the thread has made a release in between.
std::vector<std::uint32_t> Process::exposures_after(std::size_t thread, std::size_t step,
                                                    bool has_written) const {
  const History& history = histories_[thread];
  const std::uint32_t* const first =
      history.exposed.begin() + (step == 0 ? 0 : history.pauses[step - 1].sizes.exposed);
  const std::uint32_t* const arrival = history.exposed.begin() + history.pauses[step].sizes.exposed;
  std::vector<std::uint32_t> found;
  std::copy_if(arrival, history.exposed.end(), std::back_inserter(found), [&](std::uint32_t hash) {
    return hash % 2 == 0 || has_written || std::find(first, arrival, hash) == arrival;
  });
  return found;
}

void Process::note_change(const Body& body, Address granule, bool is_life) {
  const std::uint32_t hash = hash_of_memory(granule, is_life);
  if (!hazards_.has(hash) && !is_unpublished(body) && !is_alone()) hazards_.add(hash);
}

bool Process::is_unpublished(const Body& body) const {
  return body.is_mortal() && owner_of(body.start) == thread_ + 1 && body.born > now_.published;
}

/// Whether each other thread has yet to be started, or has ended before this point.
bool Process::is_alone() const {
  for (std::size_t other = 0; other < histories_.size(); ++other) {
    if (other == thread_) continue;
    if (other > 0) {
      const auto [parent, earlier] = blueprint_->shape.threads[other - 1];
      if (parent != thread_ && histories_[parent].pauses.empty()) continue;
      if ((parent == thread_ ? now_ : histories_[parent].pauses.back()).children <= earlier) continue;
    }
    const Stack<Pause>& pauses = histories_[other].pauses;
    if (pauses.size() < 2 || !pauses.back().has_ended ||
        !ordering_->is_before(other, pauses.size() - 2, thread_, steps_))
      return false;
  }
  return true;
}

}  // namespace fenceline::machine
