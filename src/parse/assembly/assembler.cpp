#include "parse/assembly/assembler.hpp"

#include <fmt/format.h>

#include "parse/assembly/names.hpp"
#include "vocabulary/cpu_fences.hpp"

namespace fenceline::parse::assembly {
namespace {

constexpr int first_symbolic = 1000;

Expr whole(RegisterId id) { return Expr::of(id, long_type); }

}  // namespace

void refuse(const Tokens& tokens, Span span, std::string_view feature) {
  tokens.fail(span,
              fmt::format("'{}' is refused: {} are not supported", tokens.source().text(span), feature));
}

Assembler::Assembler(Tokens& tokens, Program& program, ThreadId thread, const Architecture& architecture,
                     Memory& memory, const SymbolicRegisters& symbolic)
    : ColumnCode(tokens, program, thread),
      architecture_(architecture),
      memory_(memory),
      symbolic_(symbolic) {}

std::string Assembler::read_mnemonic() {
  Span span = tokens_.expect(Token::Kind::Name, "an instruction").span;
  const auto continues = [&] {
    return tokens_.peek().span.begin == span.end &&
           (tokens_.at(".") || (tokens_.at(Token::Kind::Name) && tokens_.previous().text == "."));
  };
  while (continues()) span.end = tokens_.next().span.end;
  return lower_case(tokens_.source().text(span));
}

void Assembler::read_instruction() {
  const std::string mnemonic = read_mnemonic();
  const Span span = cell();
  if (architecture_.read_instruction(mnemonic, *this)) return;
  for (const LeftOut& group : architecture_.left_out) {
    if (group.mnemonics.find(' ' + mnemonic + ' ') != std::string_view::npos)
      refuse(tokens_, span, group.feature);
  }
  tokens_.fail(
      span, fmt::format("the instruction '{}' is unknown, or is not supported", tokens_.source().text(span)));
}

std::optional<Register> Assembler::peek_register() const {
  const Token& token = tokens_.peek();
  return token.kind == Token::Kind::Name ? architecture_.find_register(lower_case(token.text)) : std::nullopt;
}

bool Assembler::at_register() const { return tokens_.at("%") || peek_register().has_value(); }

Register Assembler::read_register() {
  const bool is_marked = tokens_.accept("%");
  if (const std::optional<Register> real = peek_register()) {
    tokens_.next();
    return *real;
  }
  const auto initial = symbolic_.find(tokens_.peek().text);
  if (!is_marked || initial == symbolic_.end()) tokens_.expected("a register");
  const auto [entry, is_new] = symbolic_numbers_.try_emplace(
      tokens_.next().text, first_symbolic + static_cast<int>(symbolic_numbers_.size()));
  if (is_new) program_.threads[thread_].initial.emplace_back(state_of(entry->second).id, initial->second);
  return {entry->second};
}

Register Assembler::read_register_and_comma() {
  const Register result = read_register();
  comma();
  return result;
}

bool Assembler::at_immediate() const {
  return tokens_.at(Token::Kind::Number) || tokens_.at("-") || tokens_.at("#") ||
         tokens_.peek().text.starts_with('$');
}

Value Assembler::read_immediate() {
  Value value = 0;
  if (tokens_.accept("#") || tokens_.accept("$") || !tokens_.peek().text.starts_with('$')) {
    value = read_constant(tokens_);
  } else {
    // The lexer takes `$1` for one word.
    Token digits = tokens_.next();
    digits.text.remove_prefix(1);
    value = static_cast<Value>(tokens_.number(digits));
  }
  memory_.note_number(value, tokens_.previous().span);
  return value;
}

Expr Assembler::read_location() {
  return number(memory_.address_of(tokens_.expect(Token::Kind::Name, "a location")));
}

Assembler::State& Assembler::state_of(int number) {
  const auto [entry, is_new] = registers_.try_emplace(number);
  if (is_new) entry->second.id = temporary();
  return entry->second;
}

RegisterId Assembler::hidden(std::string_view name) {
  const auto [entry, is_new] = hidden_.try_emplace(std::string(name));
  if (is_new) entry->second = temporary();
  return entry->second;
}

Expr Assembler::get(Register source) {
  return source.number == Register::zero ? number(0) : whole(state_of(source.number).id);
}

void Assembler::set(Register target, Expr value) {
  if (target.number == Register::zero) return;
  State& state = state_of(target.number);
  state.written_bits = target.bits;
  state.last_write = cell();
  state.may_be_wide = state.may_be_wide || target.bits == 64;
  emit(Assign{state.id, zero_extended(std::move(value), target.bits)});
}

Expr Assembler::pick(Expr condition, Expr if_true, Expr if_false) {
  const RegisterId taken = hidden("taken");
  emit(Assign{taken, select(std::move(condition), std::move(if_true), std::move(if_false)),
              Assign::Dependence::Picked});
  return whole(taken);
}

Expr Assembler::keep(Expr value, std::string_view name) {
  if (value.is_constant()) return value;
  const RegisterId id = hidden(name);
  emit(Assign{id, std::move(value)});
  return whole(id);
}

Access Assembler::access_to(Place place) {
  note_statement();
  return {std::move(place.address),
          {static_cast<std::uint8_t>(place.bits), true},
          {.order = place.order, .scope = Scope::System, .mark = place.mark}};
}

Expr Assembler::load(Place place) {
  const RegisterId read = hidden("read");
  emit(Load{read, access_to(std::move(place))});
  return whole(read);
}

void Assembler::store(Place place, Expr value) { emit(Store{access_to(std::move(place)), std::move(value)}); }

Expr Assembler::update(Place place, Function function, Expr operand, bool reduction) {
  const RegisterId read = hidden("read");
  Expr value = compute(function, place.bits, whole(read), std::move(operand));
  emit(Update{.target = read,
              .access = access_to(std::move(place)),
              .value = std::move(value),
              .reduction = reduction});
  return whole(read);
}

Expr Assembler::compare_exchange(Place place, Expr expected, Expr desired, bool reduction) {
  const RegisterId read = hidden("read");
  Expr matches = is_equal(whole(read), std::move(expected), place.bits);
  emit(Update{.target = read,
              .access = access_to(std::move(place)),
              .value = std::move(desired),
              .condition = std::move(matches),
              .reduction = reduction});
  return whole(read);
}

Expr Assembler::load_exclusive(Place place) {
  place.mark = Tag::Exclusive;
  emit(Assign{hidden("reserved address"), place.address, Assign::Dependence::None});
  Expr read = load(std::move(place));
  emit(Assign{hidden("reservation"), compute(Function::And, 64, read, number(0))});
  return read;
}

Expr Assembler::store_exclusive(Place place, Expr value, bool result_depends) {
  const RegisterId reserved = hidden("reserved address");
  const RegisterId reservation = hidden("reservation");
  const RegisterId failed = hidden("failed");
  place.mark = Tag::Exclusive;
  emit(Assign{failed, as_number(Expr::negation(is_equal(whole(reserved), place.address))),
              Assign::Dependence::None});
  clear_reservation();
  const std::size_t first_jump = body().code.size();
  emit(Jump{whole(failed)});
  emit(Choose{failed, Choose::Kind::SpuriousFailure});
  const std::size_t second_jump = body().code.size();
  emit(Jump{whole(failed)});
  emit(Store{access_to(std::move(place)), std::move(value), reservation});
  if (result_depends) emit(Assign{failed, whole(reservation)});
  for (const std::size_t jump : {first_jump, second_jump})
    std::get<Jump>(body().code[jump].operation).target = body().code.size();
  return whole(failed);
}

void Assembler::clear_reservation() { emit(Assign{hidden("reserved address"), number(0)}); }

void Assembler::fence(Tag kind) {
  note_statement();
  const Mode mode = mode_of_fence(kind);
  emit(Fence{.mode = mode});
  program_.sites.operations.push_back({.kind = OperationSite::Kind::Fence,
                                       .spelling = OperationSite::Spelling::Mnemonic,
                                       .whole = cell(),
                                       .name = cell(),
                                       .mode = mode});
}

void Assembler::initialise(const Token& name, std::optional<IntType> type, std::optional<Value> value) {
  const std::optional<Register> named = architecture_.find_register(lower_case(name.text));
  if (!named) tokens_.fail(name.span, fmt::format("there is no register '{}'", name.text));
  if (named->number == Register::zero) {
    if (value.value_or(0) != 0) tokens_.fail(name.span, fmt::format("'{}' is always 0", name.text));
    return;
  }
  State& state = state_of(named->number);
  if (type) state.declared = type;
  if (!value) return;
  if (std::exchange(state.has_initial_value, true))
    tokens_.fail(name.span, fmt::format("'{}' already has an initial value", name.text));
  state.may_be_wide = *value != 0;
  if (*value != 0) program_.threads[thread_].initial.emplace_back(state.id, *value);
}

/// A jump may skip the narrow write that makes states show a register as an `int`, and leave more bits in it.
void Assembler::require_narrow(const State& state, const std::string& name) {
  const auto is_jump = [](const Instruction& one) { return std::holds_alternative<Jump>(one.operation); };
  if (!state.may_be_wide || std::ranges::none_of(body().code, is_jump)) return;
  const Expr value = whole(state.id);
  Expr fits = Expr::make(Op::Any, bool_type, is_equal(value, zero_extended(value, 32)),
                         is_equal(value, sign_extended(value, 32)));
  std::string reason = fmt::format(
      "if this is skipped, {1} can end with more than 32 bits: declare it, as in 'int64_t {0}:{1};'",
      std::size_t{thread_}, name);
  body().code.push_back(
      {Assert{std::move(fits), Assert::Kind::Unsupported, std::move(reason)}, {state.last_write}});
}

std::optional<Observable> Assembler::observe(std::string_view name, const std::vector<Targets>& targets) {
  const std::optional<Register> named = architecture_.find_register(lower_case(name));
  if (!named) return std::nullopt;
  const State& state = state_of(named->number);
  Observable result{.name = architecture_.register_name(named->number), .type = long_type, .id = state.id};
  result.is_pointer = state.id < targets.size() && targets[state.id] != 0;
  if (!result.is_pointer)
    result.type = state.declared.value_or(state.written_bits < 64 ? int_type : long_type);
  if (!state.declared && result.type != long_type) require_narrow(state, result.name);
  // Nothing runs after this, so the register itself can take the type that it is shown in.
  if (result.type != long_type)
    body().code.push_back({Assign{state.id, Expr::make(Op::Cast, result.type, whole(state.id))}});
  return result;
}

std::vector<std::string> Assembler::register_names() const {
  std::vector<std::string> names;
  for (const auto& [number, state] : registers_) {
    if (number != Register::zero && number < first_symbolic)
      names.push_back(architecture_.register_name(number));
  }
  return names;
}

}  // namespace fenceline::parse::assembly
