#pragma once

#include <z3++.h>

#include <vector>

namespace fenceline::contrasting {

/// Most pairs of a relation are sure to be absent, so formulas fold their constants as they are built.
using Bit = z3::expr;
using Bits = std::vector<Bit>;

inline Bit negation(const Bit& bit) {
  return bit.is_true() || bit.is_false() ? bit.ctx().bool_val(bit.is_false()) : !bit;
}
inline Bit both(const Bit& a, const Bit& b) {
  return a.is_false() || b.is_true() || z3::eq(a, b) ? a : b.is_false() || a.is_true() ? b : a && b;
}
inline Bit either(const Bit& a, const Bit& b) {
  return a.is_true() || b.is_false() || z3::eq(a, b) ? a : b.is_true() || a.is_false() ? b : a || b;
}

inline Bit any_of(z3::context& context, const Bits& bits) {
  z3::expr_vector open(context);
  for (const Bit& bit : bits) {
    if (bit.is_true()) return bit;
    if (!bit.is_false()) open.push_back(bit);
  }
  return open.empty() ? context.bool_val(false) : open.size() == 1 ? open[0] : z3::mk_or(open);
}

/// A relation on events.
class Matrix {
 public:
  Matrix(z3::context& context, std::size_t size) : size_(size), bits_(size * size, context.bool_val(false)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Bits& bits() const { return bits_; }
  Bit& operator()(std::size_t from, std::size_t to) { return bits_[from * size_ + to]; }
  const Bit& operator()(std::size_t from, std::size_t to) const { return bits_[from * size_ + to]; }

 private:
  std::size_t size_;
  Bits bits_;
};

}  // namespace fenceline::contrasting
