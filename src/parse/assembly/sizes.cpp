#include "parse/assembly/sizes.hpp"

#include <fmt/format.h>

#include "parse/assembly/arithmetic.hpp"
#include "parse/columns/locations.hpp"

namespace fenceline::parse::assembly {
namespace {

class Sizes {
 public:
  Sizes(const Memory& memory, const Pointers& pointers, Program& program)
      : memory_(memory), pointers_(pointers), program_(program), bits_(program.objects.size()) {}

  void settle() {
    for_each_access([&](const Access& access, Targets reaches, Span span) {
      if (const std::optional<std::size_t> object = only_target(access, reaches))
        claim(*object, access.type.bits, span);
    });
    // Where an access can reach several locations, an execution that mixes sizes is refused when it is found.
    for_each_access([&](const Access& access, Targets reaches, Span) {
      if (only_target(access, reaches)) return;
      for (std::size_t object = 0; object < bits_.size(); ++object) {
        if ((reaches & target_of(object)) != 0 && bits_[object] == 0) bits_[object] = access.type.bits;
      }
    });
    for (std::size_t object = 0; object < bits_.size(); ++object) {
      if (pointers_.in_objects[object] != 0) widened_bits_ |= bits_[object];
    }
    for (std::size_t object = 0; object < bits_.size(); ++object) give_type(object);
    for (std::size_t thread = 0; thread < program_.bodies.size(); ++thread) {
      std::vector<Instruction>& code = program_.bodies[thread].code;
      for (std::size_t at = 0; at < code.size(); ++at) fit(code[at].operation, pointers_.uses[thread][at]);
    }
  }

 private:
  template <typename Visit>
  void for_each_access(const Visit& visit) const {
    for (std::size_t thread = 0; thread < program_.bodies.size(); ++thread) {
      const std::vector<Instruction>& code = program_.bodies[thread].code;
      for (std::size_t at = 0; at < code.size(); ++at) {
        if (const Access* const access = access_of(code[at].operation))
          visit(*access, pointers_.uses[thread][at].reaches, code[at].origin.span);
      }
    }
  }

  [[nodiscard]] std::optional<std::size_t> only_target(const Access& access, Targets reaches) const {
    if (!std::has_single_bit(reaches)) return std::nullopt;
    if (access.address.is_constant()) return object_of(access.address.value);
    const std::size_t object = std::countr_zero(reaches);
    return object + 64 >= bits_.size() ? std::optional(object) : std::nullopt;
  }

  [[noreturn]] void refuse(std::size_t object, Span span, std::string_view why) const {
    throw program_.source->error(
        span, fmt::format("'{}' {}: mixed sizes are not supported", program_.objects[object].name, why));
  }

  void claim(std::size_t object, int bits, Span span) {
    const Memory::Declaration& declared = memory_.declaration(object);
    if (declared.is_array && declared.type.value_or(int_type).bits != bits)
      refuse(object, span,
             fmt::format("has elements of {} bits, and this access has {}",
                         declared.type.value_or(int_type).bits, bits));
    if (bits_[object] != 0 && bits_[object] != bits)
      refuse(object, span, fmt::format("is accessed with {} bits and with {}", bits_[object], bits));
    bits_[object] = bits;
  }

  [[nodiscard]] bool is_widened(int bits) const { return bits < 64 && (widened_bits_ & bits) != 0; }

  void give_type(std::size_t index) {
    Object& object = program_.objects[index];
    const Memory::Declaration& declared = memory_.declaration(index);
    const IntType whole = declared.type.value_or(int_type);
    IntType type = whole;
    if (bits_[index] != 0 && !declared.is_array) type.bits = bits_[index];
    // Only the low bytes of the variable ever change.
    const bool is_part = type.bits < whole.bits;
    if (is_part) type.is_signed = false;
    object.size = std::max<Value>(object.size, type.bytes());
    for (Cell& cell : object.cells) {
      cell.is_pointer = pointers_.in_objects[index] != 0;
      cell.type = cell.is_pointer || is_widened(type.bits) ? long_type : type;
      if (cell.is_pointer && program_.cell_at(cell.initial) != nullptr) continue;
      if (is_part && wrap(cell.initial, type) != wrap(cell.initial, whole))
        refuse(index, declared.span,
               fmt::format("starts with more than the {} bits that are accessed", type.bits));
      cell.initial = wrap(cell.initial, type);
    }
  }

  /// Makes each narrowing in the expression leave an address as it is.
  void keep_addresses(Expr& expression) const {
    for (Expr& operand : expression.operands) keep_addresses(operand);
    if (expression.op != Op::Cast || expression.type != long_type) return;
    const Expr& inner = expression.operands[0];
    if (inner.op != Op::Cast || inner.type.bits == 64) return;
    const Expr& whole = inner.operands[0];
    const Expr offset = compute(Function::Subtract, 64, whole, number(address_of(0)));
    expression =
        select(is_below(offset, number(address_of(bits_.size()) - address_of(0))), whole, expression);
  }

  void fit(Operation& operation, const Pointers::Use& use) const {
    const auto keep = [&](Expr& expression) {
      if (use.handles_address) keep_addresses(expression);
    };
    const auto fit_access = [&](Access& access, Expr* written) {
      const int bits = access.type.bits;
      const std::optional<std::size_t> object = only_target(access, use.reaches);
      if (is_widened(bits)) {
        access.type = long_type;
        if (written != nullptr) *written = sign_extended(std::move(*written), bits);
      } else if (object) {
        access.type = program_.objects[*object].cells.front().type;
      }
      if (written == nullptr) return;
      keep(*written);
      *written = convert(std::move(*written), access.type);
    };
    std::visit(
        Overloaded{[&](Assign& assign) { keep(assign.value); }, [&](Jump& jump) { keep(jump.condition); },
                   [&](Load& load) { fit_access(load.access, nullptr); },
                   [&](Store& store) { fit_access(store.access, &store.value); },
                   [&](Update& update) {
                     fit_access(update.access, &update.value);
                     if (update.condition) keep(*update.condition);
                   },
                   [](auto&) {}},
        operation);
  }

  const Memory& memory_;
  const Pointers& pointers_;
  Program& program_;
  /// The size of the accesses to each object; 0 if there is none.
  std::vector<int> bits_;
  /// The sizes, or-ed together, of the locations that may hold an address. All of such a size get 64 bits.
  int widened_bits_ = 0;
};

}  // namespace

void settle_sizes(const Memory& memory, const Pointers& pointers, Program& program) {
  Sizes(memory, pointers, program).settle();
}

}  // namespace fenceline::parse::assembly
