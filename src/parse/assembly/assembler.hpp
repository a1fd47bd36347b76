#pragma once

#include <map>

#include "parse/assembly/architecture.hpp"
#include "parse/assembly/arithmetic.hpp"
#include "parse/assembly/memory.hpp"
#include "parse/assembly/pointers.hpp"
#include "parse/columns/column_code.hpp"

namespace fenceline::parse::assembly {

/// herd7's symbolic registers, such as `%x0`, with the value that each starts with in every thread.
using SymbolicRegisters = std::map<std::string_view, Value>;

/// Says that the text at `span` needs a feature that is left out.
[[noreturn]] void refuse(const Tokens& tokens, Span span, std::string_view feature);

/// One access, as an instruction describes it.
struct Place {
  Expr address;
  int bits = 64;
  Order order = Order::Plain;
  Tag mark = Tag::Any;
};

/// One thread while its cells are read. It has the operands and the operations that all CPUs share.
class Assembler : public ColumnCode {
 public:
  Assembler(Tokens& tokens, Program& program, ThreadId thread, const Architecture& architecture,
            Memory& memory, const SymbolicRegisters& symbolic);

  /// Reads a cell's mnemonic, with its dots, and gives the rest to the architecture.
  void read_instruction();
  /// In lower case.
  std::string read_mnemonic();

  // Operands

  [[nodiscard]] bool at_register() const;
  Register read_register();
  /// The same, and the comma after it.
  Register read_register_and_comma();
  void comma() { tokens_.expect(","); }
  /// A constant, with any `#` or `$` before it.
  [[nodiscard]] bool at_immediate() const;
  Value read_immediate();
  /// A constant, or what a register holds.
  Expr read_value() { return at_immediate() ? number(read_immediate()) : get(read_register()); }
  /// The address of the location that is named next.
  Expr read_location();

  // Registers

  /// All 64 bits, however few the operand names.
  Expr get(Register source);
  /// The bits above the operand's become 0.
  void set(Register target, Expr value);
  /// One of two values, which the result depends on. The condition only picks it. Good until the next pick.
  Expr pick(Expr condition, Expr if_true, Expr if_false);
  /// A register that no operand can name, such as a flag.
  RegisterId hidden(std::string_view name);
  /// The value as it is now, for use later in the same instruction.
  Expr keep(Expr value, std::string_view name);

  // Memory. What is read is good until the next access, and only in its low bits.

  Expr load(Place place);
  void store(Place place, Expr value);
  /// One atomic instruction. If it is a `reduction`, nothing takes the value that it reads.
  Expr update(Place place, Function function, Expr operand, bool reduction = false);
  Expr compare_exchange(Place place, Expr expected, Expr desired, bool reduction = false);
  Expr load_exclusive(Place place);
  /// Gives 0 if it succeeds, and 1 if it fails. On some CPUs that 0 depends on the store.
  Expr store_exclusive(Place place, Expr value, bool result_depends = false);
  void clear_reservation();
  void fence(Tag kind);

  // The start and the end of the test

  /// `name` is a register's. A `type` says how conditions show it.
  void initialise(const Token& name, std::optional<IntType> type, std::optional<Value> value);
  /// `targets` has what each of the thread's registers may point to in the end.
  std::optional<Observable> observe(std::string_view name, const std::vector<Targets>& targets);
  [[nodiscard]] std::vector<std::string> register_names() const;

 private:
  struct State {
    RegisterId id;
    std::optional<IntType> declared;
    bool has_initial_value = false;
    /// Of the last instruction in the text that writes it.
    int written_bits = 64;
    Span last_write;
    /// It starts with a value, or some instruction writes all of it.
    bool may_be_wide = false;
  };

  [[nodiscard]] std::optional<Register> peek_register() const;
  State& state_of(int number);
  Access access_to(Place place);
  void require_narrow(const State& state, const std::string& name);

  const Architecture& architecture_;
  Memory& memory_;
  const SymbolicRegisters& symbolic_;
  /// By number. A symbolic register has one past all the real ones.
  std::map<int, State> registers_;
  std::map<std::string_view, int> symbolic_numbers_;
  std::map<std::string, RegisterId, std::less<>> hidden_;
};

}  // namespace fenceline::parse::assembly
