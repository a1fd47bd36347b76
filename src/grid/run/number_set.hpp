#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace fenceline::grid {

/// A set of small numbers. Copies share their storage, so the threads that leave a barrier have one between
/// them, and a kernel with no atomics has none.
class NumberSet {
 public:
  [[nodiscard]] bool has(std::size_t number) const {
    return words_ && number / 64 < words_->size() && ((*words_)[number / 64] >> number % 64 & 1) != 0;
  }
  [[nodiscard]] bool includes(const NumberSet& other) const {
    if (words_ == other.words_ || !other.words_) return true;
    // The last word is never 0.
    return words_ && words_->size() >= other.words_->size() &&
           std::equal(other.words_->begin(), other.words_->end(), words_->begin(),
                      [](std::uint64_t part, std::uint64_t whole) { return (part & ~whole) == 0; });
  }

  void add(std::size_t number) { own(number / 64 + 1)[number / 64] |= std::uint64_t{1} << number % 64; }
  void add(const NumberSet& other) {
    if (includes(other)) return;
    if (other.includes(*this)) {
      words_ = other.words_;
      return;
    }
    std::vector<std::uint64_t>& words = own(other.words_->size());
    for (std::size_t i = 0; i < other.words_->size(); ++i) words[i] |= (*other.words_)[i];
  }

 private:
  std::vector<std::uint64_t>& own(std::size_t least_size) {
    using Words = std::vector<std::uint64_t>;
    if (words_.use_count() != 1)
      words_ = words_ ? std::make_shared<Words>(*words_) : std::make_shared<Words>();
    words_->resize(std::max(words_->size(), least_size));
    return *words_;
  }

  std::shared_ptr<std::vector<std::uint64_t>> words_;
};

}  // namespace fenceline::grid
