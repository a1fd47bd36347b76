// Inline PTX. It has the modifiers of the column format, and the types and operands that ptxas asks for.

#include <charconv>

#include "parse/clike/builtins/assembly.hpp"
#include "parse/clike/builtins/collectives.hpp"
#include "parse/clike/builtins/library_values.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/columns/modifiers.hpp"
#include "parse/columns/ptx_forms.hpp"

namespace fenceline::parse::clike {
namespace {

struct TypedUpdate {
  std::string_view name;
  std::string_view types;
};
constexpr auto typed_updates = std::to_array<TypedUpdate>({
    {"add", "u32 s32 u64"},
    {"min", "u32 s32 u64 s64"},
    {"max", "u32 s32 u64 s64"},
    {"inc", "u32"},
    {"dec", "u32"},
    {"and", "b32 b64"},
    {"or", "b32 b64"},
    {"xor", "b32 b64"},
    {"exch", "b32 b64"},
    {"cas", "b16 b32 b64"},
});

/// A decimal, octal or hexadecimal number.
std::optional<Value> ptx_number(std::string_view word) {
  const bool is_negative = strip_prefix(word, "-");
  strip_suffix(word, "U");
  const int base = strip_prefix(word, "0x") ? 16 : word.starts_with('0') ? 8 : 10;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, base);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return static_cast<Value>(is_negative ? -number : number);
}

class InlinePtx {
 public:
  InlinePtx(Context& context, const Statement& statement)
      : context_(context), statement_(statement), span_(statement.span) {
    Unordered order(context);
    for (const Node& part : statement.expression->operands) {
      if (part.kind == Node::Kind::String) continue;
      order.next();
      bind(part);
    }
    order.finish(span_);
  }

  void translate(const std::string& instruction) {
    instruction_ = instruction;
    const std::size_t gap = std::min(instruction.find(' '), instruction.size());
    words_ = split(instruction_.substr(std::min(gap + 1, instruction.size())), ",");
    Mnemonic mnemonic(*context_.program.source, instruction_.substr(0, gap), span_);
    constexpr auto instructions = std::to_array<Word<void (InlinePtx::*)(Mnemonic&)>>({
        {"ld", &InlinePtx::load},
        {"st", &InlinePtx::store},
        {"atom", &InlinePtx::update},
        {"red", &InlinePtx::update},
        {"fence", &InlinePtx::fence},
        {"membar", &InlinePtx::fence},
        {"bar", &InlinePtx::barrier},
        {"barrier", &InlinePtx::barrier},
        {"mov", &InlinePtx::move},
        {"nanosleep", &InlinePtx::sleep},
    });
    const auto read = mnemonic.take_head(instructions);
    if (!read) refuse();
    (this->**read)(mnemonic);
  }

  void write_outputs() {
    for (const Register& one : registers_) {
      if (!one.output) continue;
      if (!one.value) context_.fail(one.output->span, "nothing in this assembly gives the output a value");
      write_output(context_, *one.output, *one.value);
    }
  }

 private:
  /// `%0` or another operand of the statement.
  struct Register {
    const Type* type = nullptr;
    /// Unset for a constant, which fits any instruction.
    std::optional<int> bits;
    std::optional<Operand> value;
    std::optional<Operand> output;
  };

  [[noreturn]] void refuse() const { refuse_instruction(context_, statement_, instruction_); }

  void bind(const Node& operand) {
    std::string_view constraint = operand.name.last;
    const bool is_input = !strip_prefix(constraint, "=");
    const bool is_output = !is_input || strip_prefix(constraint, "+");
    if (!is_one_of(constraint, {"h", "r", "l", "n"}))
      context_.fail(operand.name.span, "the constraint '{}' is not supported: use 'h', 'r', 'l' or 'n'",
                    constraint);
    const Operand place = (is_output ? evaluate_place : evaluate)(context_, operand.operands[0]);
    Register& bound = registers_.emplace_back();
    if (is_output) bound.output = pin(context_, place);
    if (is_input) bound.value = pin(context_, to_value(context_, place));
    bound.type = context_.types.unqualified(is_input ? bound.value->type : place.type);
    if (constraint != "n") bound.bits = constraint == "h" ? 16 : constraint == "r" ? 32 : 64;
    if (!bound.type->is_scalar() || bound.bits.value_or(bound.type->integer.bits) != bound.type->integer.bits)
      context_.fail(place.span, "'{}' does not have the size of the constraint '{}'", spell(*bound.type),
                    constraint);
  }

  void expect_operands(const Mnemonic& mnemonic, std::size_t count) const {
    if (words_.size() != count)
      mnemonic.fail(fmt::format("takes {} operand{}", count, count == 1 ? "" : "s"));
  }

  /// A compiler may drop, merge or move a statement that has an output and is not volatile.
  void expect_volatile() const {
    if (!statement_.is_volatile &&
        std::ranges::any_of(registers_, [](const Register& one) { return one.output.has_value(); }))
      context_.fail(span_, "the compiler may drop or move this '{}': write 'asm volatile'", instruction_);
  }

  Register& named(std::string_view word) {
    const std::optional<Value> index = strip_prefix(word, "%") ? ptx_number(word) : std::nullopt;
    if (!index || static_cast<std::size_t>(*index) >= registers_.size()) refuse();
    return registers_[*index];
  }

  /// Only the register of a load or a store may be wider than the instruction's type.
  Register& fitting(std::string_view word, IntType type) {
    Register& one = named(word);
    const bool may_be_wider = instruction_.starts_with("ld") || instruction_.starts_with("st");
    const int bits = one.bits.value_or(type.bits);
    if (bits < type.bits || (bits > type.bits && !may_be_wider))
      context_.fail(span_, "{} has {} bits, but '{}' needs {}", word, bits, instruction_, type.bits);
    return one;
  }

  const Operand& value_of(const Register& one) const {
    if (!one.value) context_.fail(span_, "'{}' reads an output before it has a value", instruction_);
    return *one.value;
  }

  Expr source(std::string_view word, IntType type) {
    if (const std::optional<Value> number = ptx_number(word)) return Expr::constant(*number, type);
    if (word == "%laneid") return parse::convert(lane_of(context_, span_).expr, type);
    return parse::convert(address_value(context_, value_of(fitting(word, type))), type);
  }

  /// The value is extended by the sign of the instruction's type, whatever the type of the variable.
  void set(std::string_view word, IntType type, Expr value) {
    Register& target = fitting(word, type);
    if (!target.output) context_.fail(span_, "'{}' writes {}, which is not an output", instruction_, word);
    target.value = make_value(target.type, parse::convert(std::move(value), target.type->integer), span_);
  }

  static IntType type_of_form(const Mnemonic& mnemonic, std::optional<IntType> type) {
    if (!type) mnemonic.fail("needs a type, such as '.u32'");
    return *type;
  }

  /// `[%0]` or `[%0+4]`.
  Access access(const Mnemonic& mnemonic, const AccessForm& form, std::string_view word) {
    if (form.shared_within != Scope::None || form.mode.proxy != Proxy::Generic)
      mnemonic.fail("needs an address in its own state space, which is not supported: leave the space out");
    const IntType type = type_of_form(mnemonic, form.type);
    if (!strip_prefix(word, "[") || !strip_suffix(word, "]")) refuse();
    const std::vector<std::string_view> parts = split(word, " +");
    const std::optional<Value> offset = parts.size() == 2 ? ptx_number(parts[1]) : 0;
    if (parts.empty() || parts.size() > 2 || !offset) refuse();
    Operand pointer = value_of(fitting(parts[0], long_type));
    if (!pointer.type->is(Type::Kind::Pointer))
      pointer = convert(context_, pointer, context_.types.pointer_to(void_type()), true);
    const Type& pointee = *pointer.type->element;
    if (mnemonic.has("global") && (pointer.local != nullptr || pointee.qualifiers.per_workgroup))
      mnemonic.refuse("global", "needs an address in global memory");
    if (form.mode.order != Order::Plain) expect_volatile();
    Expr address =
        Expr::make(Op::Add, long_type, address_value(context_, pointer), Expr::constant(*offset, long_type));
    return {std::move(address), type, form.mode};
  }

  void load(Mnemonic& mnemonic) {
    const AccessForm form = read_ptx_load_form(mnemonic, Proxy::Generic);
    expect_operands(mnemonic, 2);
    const Load load{context_.code().add_registers(), access(mnemonic, form, words_[1])};
    context_.code().emit(load, span_);
    set(words_[0], load.access.type, Expr::of(load.target, load.access.type));
  }

  void store(Mnemonic& mnemonic) {
    const AccessForm form = read_ptx_store_form(mnemonic, Proxy::Generic);
    expect_operands(mnemonic, 2);
    expect_volatile();
    const Access target = access(mnemonic, form, words_[0]);
    context_.code().emit(Store{target, source(words_[1], target.type)}, span_);
  }

  static void check_update_type(const Mnemonic& mnemonic) {
    const auto is_typed = [&](std::string_view word) { return mnemonic.has(word); };
    const auto* const row = std::ranges::find_if(typed_updates, is_typed, &TypedUpdate::name);
    if (row == typed_updates.end()) mnemonic.fail("has an operation that PTX lacks");
    if (std::ranges::none_of(split(row->types, " "), is_typed))
      mnemonic.refuse(row->name, fmt::format("needs one of these types: {}", row->types));
  }

  void update(Mnemonic& mnemonic) {
    const bool is_reduction = mnemonic.head() == "red";
    const auto [form, function] = read_ptx_update_form(mnemonic, Proxy::Generic, is_reduction);
    if (is_reduction && acquires(form.mode.order))
      mnemonic.refuse(name_of(ptx_orders, form.mode.order),
                      "is not an order of a reduction: use '.release', or 'atom'");
    check_update_type(mnemonic);
    const bool compares = function == parse::Function::CompareExchange;
    const std::size_t place = is_reduction ? 0 : 1;
    expect_operands(mnemonic, place + (compares ? 3 : 2));
    Update update{.target = context_.code().add_registers(),
                  .access = access(mnemonic, form, words_[place]),
                  .reduction = is_reduction};
    const IntType type = update.access.type;
    const Expr old = Expr::of(update.target, type);
    if (compares) update.condition = Expr::make(Op::Equal, type, old, source(words_[2], type));
    if (compares && acquires(form.mode.order)) update.failure = Order::Acquire;
    update.value = compute(function, type, old, source(words_.back(), type));
    context_.code().emit(std::move(update), span_);
    if (!is_reduction && words_[0] != "_") set(words_[0], type, old);
  }

  void fence(Mnemonic& mnemonic) {
    if (mnemonic.has("proxy")) refuse();
    const Mode mode = read_ptx_fence_mode(mnemonic);
    if (mnemonic.head() == "membar" && (mnemonic.has("gpu") || mnemonic.has("cluster")))
      mnemonic.fail("needs a level: '.cta', '.gl' or '.sys'");
    expect_operands(mnemonic, 0);
    expect_volatile();
    context_.code().emit(Fence{Fence::Kind::Memory, mode}, span_);
  }

  /// Only the form that waits for the whole block.
  void barrier(Mnemonic& mnemonic) {
    mnemonic.take("cta");
    const bool is_aligned = mnemonic.head() == "bar" || mnemonic.take("aligned");
    if (!mnemonic.take("sync") || mnemonic.has("warp") || words_.size() != 1) refuse();
    mnemonic.finish();
    const Expr number = source(words_[0], unsigned_type);
    if (!number.is_constant() || number.value > last_ptx_barrier)
      mnemonic.fail(fmt::format("needs a constant from 0 to {}", last_ptx_barrier));
    expect_volatile();
    Barrier barrier = block_barrier(context_);
    barrier.name = static_cast<int>(number.value);
    if (!is_aligned) barrier.aligned_call.reset();
    context_.code().emit(std::move(barrier), span_);
  }

  void move(Mnemonic& mnemonic) {
    const IntType type = type_of_form(mnemonic, take_type(mnemonic));
    mnemonic.finish();
    expect_operands(mnemonic, 2);
    set(words_[0], type, source(words_[1], type));
  }

  void sleep(Mnemonic& mnemonic) {
    if (!mnemonic.take("u32")) mnemonic.fail("needs the type '.u32'");
    mnemonic.finish();
    expect_operands(mnemonic, 1);
    source(words_[0], unsigned_type);
  }

  Context& context_;
  const Statement& statement_;
  Span span_;
  std::vector<Register> registers_;
  /// The current instruction, and its operands.
  std::string_view instruction_;
  std::vector<std::string_view> words_;
};

}  // namespace

void inline_ptx(Context& context, const Statement& statement, const std::vector<std::string>& instructions) {
  InlinePtx ptx(context, statement);
  for (const std::string& instruction : instructions) ptx.translate(instruction);
  ptx.write_outputs();
}

}  // namespace fenceline::parse::clike
