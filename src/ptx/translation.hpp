#pragma once

#include "ptx/loader.hpp"
#include "ptx/numbers.hpp"

namespace fenceline::ptx {

using assemble::unsigned_of;
inline constexpr Register unset = assemble::Constants::unset;

/// A `Builder` with the words that PTX needs. All values are zero-extended, and a truth is 0 or 1.
class Writer : public assemble::Builder {
 public:
  Writer(Loader& owner, assemble::Body& body) : Builder(owner.draft, body), loader(owner) {}

  Loader& loader;

  void enter(BlockId id) { Builder::enter(current_ = id); }
  [[nodiscard]] BlockId current() const { return current_; }

  /// `a op number`.
  Register with(Opcode op, Register a, std::uint64_t number, unsigned bits = 64) {
    return apply(op, a, constant(number), unsigned_of(bits));
  }
  /// To 64 bits, by the type's sign.
  Register extend(Register value, DataType type);
  Register less(Register a, Register b, DataType type = u64);
  Register negation(Register truth) { return with(Opcode::Xor, truth, 1); }
  Register is_nonzero(Register value) { return negation(with(Opcode::Equal, value, 0)); }
  Register extreme(bool is_maximum, Register a, Register b, DataType type = u64);
  /// The nearest value of the type, to a number that is signed and has 64 bits.
  Register saturate(Register number, DataType type);
  /// The element `index` of a word; and the word of all its elements.
  Register piece(Register whole, unsigned index, unsigned bits);
  Register join(const Registers& pieces, unsigned bits);

  Registers call(machine::Builtin builtin, Registers arguments, std::size_t results = 0);
  /// Starts a routine of its own, which `write` fills given its parameters.
  void start(machine::Builtin builtin, const std::string& name, Registers arguments,
             const std::function<void(Writer&, const Registers&)>& write);
  /// Its result is unset if an operand is.
  Register evaluate(machine::GpuProgram::Function function, const Registers& operands);
  void use(Register value) { emit({.op = Opcode::Use, .a = value}); }
  /// The thread fails unless `fault` is 0.
  void forbid(Register fault, FailureKind kind, const std::string& reason);
  void require_alignment(Register address, unsigned bytes);
  /// What `write` adds is run only if the condition is not 0.
  void when(Register condition, const std::function<void()>& write);

  /// With no label they are weak.
  Register load(Register address, unsigned bits, std::optional<machine::LabelId> label = {});
  void store(Register address, Register value, unsigned bits, std::optional<machine::LabelId> label = {});
  /// Returns what it has read.
  Register update(Register address, unsigned bits, const machine::GpuOperation& operation,
                  const std::function<Register(Register)>& change);

 private:
  BlockId current_ = 0;
};

/// Turns one function into a routine. The meanings of the instructions see it as the instruction at hand.
///
/// A meaning takes its modifiers, calls `expect`, and then reads and writes its operands. It throws `Refusal`
/// for what fenceline lacks, and `Error` for what is no PTX.
class Translation {
 public:
  Translation(Loader& owner, const Function& translated);
  assemble::Body run();

 private:
  assemble::Body body_;

 public:
  Loader& loader;
  const Function& function;
  Writer out;

  [[nodiscard]] const Statement& statement() const { return *statement_; }
  /// With all its modifiers.
  [[nodiscard]] std::string name() const;
  [[noreturn]] void refuse(std::string_view why = {}) const;
  [[noreturn]] void fail(Span span, const std::string& message) const {
    throw loader.source.error(span, message);
  }

  // Modifiers.

  bool take(std::string_view modifier);
  template <typename Meaning, std::size_t size>
  std::optional<Meaning> take(const std::array<Word<Meaning>, size>& table) {
    for (auto at = modifiers_.begin(); at != modifiers_.end(); ++at) {
      const std::optional<Meaning> meaning = look_up(table, *at);
      if (!meaning) continue;
      modifiers_.erase(at);
      return meaning;
    }
    return std::nullopt;
  }
  template <typename Meaning, std::size_t size>
  Meaning require(const std::array<Word<Meaning>, size>& table) {
    const std::optional<Meaning> meaning = take(table);
    if (!meaning) refuse_without(table.front().text);
    return *meaning;
  }
  /// The first that is left. It has at most 64 bits.
  DataType type();
  void skip_cache_hints();
  /// Refuses any modifier that is left, and checks the number of operands.
  void expect(std::size_t least, std::size_t most = 0);

  // Operands.

  [[nodiscard]] std::size_t count() const { return statement_->operands.size(); }
  [[nodiscard]] const Operand& operator[](std::size_t index) const { return statement_->operands.at(index); }
  /// It must be declared.
  [[nodiscard]] Named named(const Operand& operand) const;
  Register read(const Operand& operand, DataType type);
  Register read(std::size_t index, DataType type) { return read((*this)[index], type); }
  /// It takes effect after the instruction. A wider register receives the value extended by its type's sign.
  void write(const Operand& operand, Register value, DataType type);
  void write(Register value, DataType type) { write((*this)[0], value, type); }
  /// To `d`, or to `d|p`.
  void write_pair(Register value, DataType type, Register truth);
  /// Those of `{a, b}`, of a vector register, or the halves of a `.b128`. With a length of 1, the operand.
  [[nodiscard]] std::vector<Operand> elements(const Operand& operand, unsigned length) const;
  /// The generic address of `[...]`, which is then accessed as `accessed`, or as mere bytes.
  Register address(const Operand& operand, Space space, std::optional<DataType> accessed);
  /// The address of a variable in its own state space.
  Register address_of(const Symbol& variable);
  /// A generic address, from one in the shared memory of the thread's cluster.
  Register generic_of_shared(Register address);
  /// The bytes of a parameter or an argument, in pieces of up to 8.
  Registers read_passed(const Operand& operand, const Symbol* formal);
  void write_passed(const Operand& operand, const std::function<Register()>& next);

  // The rest of the thread's state.

  Register special(machine::Special which, unsigned axis = 0);
  Register lane();
  /// Nothing, if it is not the name of one.
  std::optional<Register> special_register(const Operand& operand);
  Register carry();
  void set_carry(Register value) { writes_.emplace_back(carry(), value); }
  BlockId block_of(const Operand& label);
  /// Whether any instruction of the function is a fence.
  bool has_fence();
  /// Whether no other operand of the function has its name.
  bool is_named_once(const Operand& operand);
  /// Returns from the routine.
  void leave();

  /// What an operand's value is an address in, or is loaded from, as far as the text before it tells.
  Usage* origin(const Operand& operand);
  /// Of the bytes at `offset` from that address, if they are known to be of a kernel's parameter.
  Usage* parameter_usage(const Operand& address, std::uint64_t offset);
  void set_origin(const Operand& operand, Usage* usage);
  void copy_origin(const Operand& target, const Operand& source);

 private:
  [[noreturn]] void refuse_without(std::string_view example) const;
  void translate(const Statement& statement);
  void commit(std::optional<Register> guard);
  void receive_parameters();
  /// Runs `make` as the routine starts.
  Register at_start(const std::function<Register()>& make);
  /// The register, and its width.
  std::pair<Register, unsigned> register_of(const Operand& operand, Named name);
  Register read_symbol(const Operand& operand, const Symbol& symbol, unsigned bits);
  Register read_base(const Operand& operand, Space space);

  const Statement* statement_ = nullptr;
  std::vector<std::string_view> modifiers_;
  /// The targets and the values of the instruction at hand.
  std::vector<std::pair<Register, Register>> writes_;
  /// By the element, in a vector.
  std::map<std::pair<Named, unsigned>, Register> registers_;
  std::map<const Symbol*, Register> addresses_;
  std::map<const Symbol*, BlockId> blocks_;
  std::map<std::pair<machine::Special, unsigned>, Register> specials_;
  std::map<Named, Usage*> origins_;
  /// The registers that have been given the address of a kernel's parameter.
  std::map<Named, const Symbol*> parameter_addresses_;
  std::optional<Register> lane_;
  std::optional<Register> carry_;
  std::optional<Register> window_;
  std::optional<bool> has_fence_;
  std::unordered_map<std::string_view, int> name_counts_;
  std::set<const Symbol*> kernel_parameters_;
};

using Meaning = void (*)(Translation&);
/// Those of one file. It gives null for any other.
Meaning integer_instruction(std::string_view opcode);
Meaning bit_instruction(std::string_view opcode);
Meaning video_instruction(std::string_view opcode);
Meaning float_instruction(std::string_view opcode);
Meaning comparison_instruction(std::string_view opcode);
Meaning move_instruction(std::string_view opcode);
Meaning memory_instruction(std::string_view opcode);
Meaning collective_instruction(std::string_view opcode);
Meaning control_instruction(std::string_view opcode);
void convert(Translation& in);
void mbarrier(Translation& in);
void copy_asynchronously(Translation& in);
/// `cp.async.mbarrier.arrive`.
void arrive_after_copies(Translation& in);

/// Reads the operands from the second on, and writes what `each` makes of each element of theirs.
void map_elements(Translation& in, DataType type, const std::function<Register(const Registers&)>& each);

inline constexpr auto orders = std::to_array<Word<Order>>({{"relaxed", Order::Relaxed},
                                                           {"acquire", Order::Acquire},
                                                           {"release", Order::Release},
                                                           {"acq_rel", Order::AcqRel}});
inline constexpr auto scopes = std::to_array<Word<Scope>>(
    {{"gpu", Scope::Device}, {"cta", Scope::Workgroup}, {"cluster", Scope::Cluster}, {"sys", Scope::System}});
inline constexpr auto logical_operators =
    std::to_array<Word<Opcode>>({{"and", Opcode::And}, {"or", Opcode::Or}, {"xor", Opcode::Xor}});

}  // namespace fenceline::ptx
