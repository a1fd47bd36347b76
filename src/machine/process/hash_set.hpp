#pragma once

#include <bitset>
#include <cstdint>

namespace fenceline::machine {

/// A small set of hashes. It may seem to have more than were added.
class HashSet {
 public:
  void add(std::uint32_t hash) { bits_.set(hash % bits_.size()); }
  void add(const HashSet& other) { bits_ |= other.bits_; }
  [[nodiscard]] bool has(std::uint32_t hash) const { return bits_.test(hash % bits_.size()); }
  [[nodiscard]] bool overlaps(const HashSet& other) const { return (bits_ & other.bits_).any(); }

 private:
  std::bitset<8192> bits_;
};

}  // namespace fenceline::machine
