#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace fenceline {

/// A stack of plain values for an inner loop. Unlike a vector, it grows without clearing the new items.
template <typename Item>
class Stack {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  Item& operator[](std::size_t index) { return items_[index]; }
  const Item& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] Item* begin() { return items_.data(); }
  [[nodiscard]] Item* end() { return items_.data() + size_; }
  [[nodiscard]] const Item* begin() const { return items_.data(); }
  [[nodiscard]] const Item* end() const { return items_.data() + size_; }
  Item& back() { return items_[size_ - 1]; }
  [[nodiscard]] const Item& back() const { return items_[size_ - 1]; }

  /// Adds so many items, with any values, and returns the first.
  Item* extend(std::size_t count) {
    if (size_ + count > capacity_) [[unlikely]]
      grow(size_ + count);
    size_ += count;
    return end() - count;
  }
  void push(Item item) { *extend(1) = item; }
  Item pop() { return items_[--size_]; }
  /// Keeps the first `size` items.
  void cut(std::size_t size) { size_ = size; }

  void insert(std::size_t index, Item item) {
    extend(1);
    for (std::size_t at = size_ - 1; at > index; --at) items_[at] = items_[at - 1];
    items_[index] = item;
  }
  void erase(std::size_t index) {
    for (--size_; index < size_; ++index) items_[index] = items_[index + 1];
  }
  /// Moves the last `count` items, in their order, to the top of another stack.
  void move_top(std::size_t count, Stack& other) {
    size_ -= count;
    std::copy_n(end(), count, other.extend(count));
  }

 private:
  [[gnu::noinline]] void grow(std::size_t needed) {
    constexpr std::size_t least = 8;
    // The vector doubles its room, but only what is in use takes memory.
    constexpr std::size_t most_spare = 1U << 16U;
    capacity_ = std::max(needed + std::min(needed, most_spare), least);
    items_.resize(capacity_);
  }

  std::vector<Item> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace fenceline
