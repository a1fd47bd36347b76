#pragma once

#include <optional>
#include <vector>

#include "machine/code.hpp"

namespace fenceline::machine {

/// What one thread's registers can hold, wherever in its code they are read.
class Constants {
 public:
  Constants(const Code& code, std::size_t thread);

  /// Set if the register always has this value.
  [[nodiscard]] std::optional<Value> value(Register id) const;
  /// The addresses of the cells that it may point to, sorted.
  [[nodiscard]] std::vector<Value> cells(Register id) const;
  /// Whether it always points into one object.
  [[nodiscard]] bool knows_object(Register id) const { return known_[id].is_address(); }
  /// Whether it may be the same address as a register of some thread.
  [[nodiscard]] bool may_alias(Register own, const Constants& thread, Register other) const;

 private:
  struct Known {
    enum class Kind : std::uint8_t { Nothing, Constant, InObject, Any };
    Kind kind = Kind::Nothing;
    /// The constant, or an address in the object.
    Value value = 0;

    [[nodiscard]] bool is_address() const;
    friend bool operator==(const Known&, const Known&) = default;
  };

  static Known join(Known first, Known second);
  [[nodiscard]] Known result_of(const Instruction& instruction) const;

  const Memory& memory_;
  std::vector<Known> known_;
};

}  // namespace fenceline::machine
