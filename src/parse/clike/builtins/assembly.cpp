// Inline assembly: the pauses, fences and PTX accesses that locks are written with. Anything else is refused.

#include <charconv>

#include "parse/clike/builtins/atomics.hpp"
#include "parse/clike/builtins/builtins.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/conversions.hpp"
#include "parse/clike/translate/expressions.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

struct Modifier {
  std::string_view name;
  std::optional<Order> order;
  std::optional<Scope> scope;
  std::optional<AtomicOp> op;
};
constexpr auto modifiers = std::to_array<Modifier>({
    // clang-format off
    {"weak", Order::Plain},      {"relaxed", Order::Relaxed}, {"acquire", Order::Acquire},
    {"release", Order::Release}, {"acq_rel", Order::AcqRel},  {"sc", Order::SeqCst},
    {"volatile", Order::Relaxed, Scope::System},
    {"cta", {}, Scope::Workgroup}, {"cluster", {}, Scope::Cluster}, {"gpu", {}, Scope::Device},
    {"gl", {}, Scope::Device},     {"sys", {}, Scope::System},
    {"add", {}, {}, AtomicOp::Add}, {"exch", {}, {}, AtomicOp::Exchange}, {"cas", {}, {}, AtomicOp::CompareValue},
    {"and", {}, {}, AtomicOp::And}, {"or", {}, {}, AtomicOp::Or},         {"xor", {}, {}, AtomicOp::Xor},
    {"global"}, {"ca"}, {"cg"}, {"cs"}, {"cv"}, {"wb"}, {"wt"},
    // clang-format on
});

class Assembly {
 public:
  Assembly(Context& context, const Statement& statement) : context_(context), span_(statement.span) {
    for (const Node& part : statement.expression->operands) {
      if (part.kind == Node::Kind::String) {
        text_ += part.name.last;
      } else {
        operands_.push_back(part.operands.data());
      }
    }
    for (std::size_t i = 0; i + 1 < text_.size(); ++i) {
      if (text_[i] == '\\') text_.replace(i, 2, text_[i + 1] == 'n' ? ";" : " ");
    }
  }

  void translate() {
    for (const std::string_view line : split(text_, ";")) {
      const std::vector<std::string_view> words = split(line, " \t,[]");
      if (!words.empty()) instruction(words);
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    context_.fail(span_, "'{}' is not supported in inline assembly: use an atomic operation or a fence",
                  what);
  }

  void instruction(std::span<const std::string_view> words) {
    const std::vector<std::string_view> parts = split(words[0], ".");
    const std::string_view name = parts.empty() ? words[0] : parts[0];
    if (is_one_of(name, {"pause", "yield", "nop", "rep", "isb", "nanosleep"})) return;
    if (name == "mfence" || (name == "dmb" && words.size() == 2 && is_one_of(words[1], {"ish", "sy"}))) {
      return context_.code().emit(Fence{Fence::Kind::Memory, {Order::SeqCst, Scope::System}}, span_);
    }
    if (!context_.is(Language::Cuda) || !is_one_of(name, {"ld", "st", "atom", "red", "fence", "membar"}))
      refuse(words[0]);
    const bool is_fence = name == "fence" || name == "membar";
    const bool is_update = name == "atom" || name == "red";
    const Order order = name == "membar" ? Order::SeqCst
                        : is_fence       ? Order::AcqRel
                        : is_update      ? Order::Relaxed
                                         : Order::Plain;
    Atomic atomic{name == "st" ? AtomicOp::Store : AtomicOp::Load, false, {order, Scope::Device}};
    for (const std::string_view part : std::span(parts).subspan(1)) apply_modifier(part, is_update, atomic);
    if (atomic.mode.order == Order::Plain) atomic.mode.scope = Scope::None;
    if (is_fence) return context_.code().emit(Fence{Fence::Kind::Memory, atomic.mode}, span_);
    if (is_update && atomic.op == AtomicOp::Load) refuse(words[0]);
    access(atomic, name, words.subspan(1));
  }

  void apply_modifier(std::string_view word, bool is_update, Atomic& atomic) {
    if (word.size() > 1 && std::string_view("bus").find(word[0]) != std::string_view::npos &&
        is_one_of(word.substr(1), {"8", "16", "32", "64"})) {
      bits_ = word.substr(1);
      return;
    }
    const Modifier* modifier = find_row(modifiers, word);
    if (modifier == nullptr || (modifier->op && !is_update)) refuse(fmt::format(".{}", word));
    atomic.mode.order = modifier->order.value_or(atomic.mode.order);
    atomic.mode.scope = modifier->scope.value_or(atomic.mode.scope);
    atomic.op = modifier->op.value_or(atomic.op);
  }

  /// `%0`, or a small number.
  Operand operand(std::string_view word) {
    const bool is_reference = strip_prefix(word, "%");
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || end != word.data() + word.size() ||
        (is_reference && number >= operands_.size()))
      refuse(word);
    return is_reference ? evaluate(context_, *operands_[number])
                        : make_constant(static_cast<Value>(number), span_, long_type);
  }

  void access(Atomic atomic, std::string_view name, std::span<const std::string_view> words) {
    const std::size_t results = name == "ld" || name == "atom" ? 1 : 0;
    if (words.size() != results + 1 + value_count(atomic.op))
      context_.fail(span_, "'{}' has the wrong number of operands", name);
    AtomicOperands operands{
        atomic_cell(context_, dereference(context_, to_value(context_, operand(words[results]))))};
    if (bits_ != std::to_string(std::max<int>(8, operands.cell.type->integer.bits))) {
      context_.fail(span_, "this access must be as wide as the variable, which is '{}'",
                    spell(*operands.cell.type));
    }
    for (const std::string_view word : words.subspan(results + 1))
      operands.values.push_back(to_value(context_, operand(word)));
    atomic.failure = acquires(atomic.mode.order) ? Order::Acquire : Order::Relaxed;
    const Operand result = emit_atomic(context_, atomic, operands, span_);
    if (name == "red") std::get<Update>(context_.code().body().code.back().operation).reduction = true;
    if (results == 0) return;
    const Operand target = operand(words[0]);
    if (!target.is_place || !target.type->is_scalar())
      context_.fail(target.span, "this cannot be assigned to");
    write(context_, target, convert(context_, result, target.type));
  }

  Context& context_;
  Span span_;
  std::string text_;
  std::vector<const Node*> operands_;
  /// The width that the current instruction names.
  std::string_view bits_;
};

}  // namespace

void inline_assembly(Context& context, const Statement& statement) {
  const std::size_t start = context.code().size();
  Assembly(context, statement).translate();
  if (statement.clobbers_memory && context.code().size() == start) {
    context.code().emit(Fence{Fence::Kind::Compiler, {Order::SeqCst, Scope::System}}, statement.span);
  }
}

}  // namespace fenceline::parse::clike
