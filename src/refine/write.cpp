// Writes a context as code, in the language of the test that it runs beside.

#include <fmt/format.h>

#include <set>

#include "refine/context.hpp"

namespace fenceline::refine {
namespace {

using Spellings = std::array<std::string_view, 7>;

template <typename Enum>
std::string_view spelled(const Spellings& spellings, Enum value) {
  return spellings.at(static_cast<std::size_t>(value));
}

constexpr Spellings order_words = {"", "relaxed", "acquire", "release", "acq_rel", "seq_cst"};

/// An action, with the names that its statement needs.
struct Statement {
  const Action& action;
  std::string variable;
  std::string target;
  int storage_class = 0;

  [[nodiscard]] bool is(Action::Kind kind) const { return action.kind == kind; }
  [[nodiscard]] bool is_plain() const { return action.order == Order::Plain; }
  [[nodiscard]] std::string_view verb() const { return spelled({"load", "store", "exchange"}, action.kind); }
  /// ", 1" for an action that writes 1.
  [[nodiscard]] std::string then_value() const {
    return action.writes() ? fmt::format(", {}", action.value) : "";
  }
};

/// In herd7's dialect, a variable is a pointer.
std::string c_expression(const Statement& s, bool is_herd) {
  const std::string order = fmt::format("memory_order_{}", spelled(order_words, s.action.order));
  const std::string pointer = (is_herd ? "" : "&") + s.variable;
  if (s.is(Action::Kind::Fence)) return fmt::format("atomic_thread_fence({})", order);
  if (s.is(Action::Kind::Lock)) return fmt::format("pthread_mutex_trylock({}) != 0", pointer);
  if (s.is(Action::Kind::Unlock)) return fmt::format("pthread_mutex_unlock({})", pointer);
  return fmt::format("atomic_{}_explicit({}{}, {})", s.verb(), pointer, s.then_value(), order);
}

std::string cpp_expression(const Statement& s, bool is_cuda) {
  constexpr Spellings scopes = {"thread", "block", "block", "device", "device", "device", "system"};
  const std::string order =
      fmt::format("{}::memory_order_{}", is_cuda ? "cuda" : "std", spelled(order_words, s.action.order));
  const std::string scope = fmt::format("cuda::thread_scope_{}", spelled(scopes, s.action.scope));
  if (s.is(Action::Kind::Fence)) {
    return is_cuda ? fmt::format("cuda::atomic_thread_fence({}, {})", order, scope)
                   : fmt::format("std::atomic_thread_fence({})", order);
  }
  if (s.is(Action::Kind::Lock)) return fmt::format("!{}.try_lock()", s.variable);
  if (s.is(Action::Kind::Unlock)) return fmt::format("{}.unlock()", s.variable);
  return fmt::format("{}.{}({}{})",
                     is_cuda ? fmt::format("cuda::atomic_ref<int, {}>({})", scope, s.variable) : s.variable,
                     s.verb(), s.action.writes() ? fmt::format("{}, ", s.action.value) : "", order);
}

std::string glsl_expression(const Statement& s) {
  constexpr Spellings scopes = {"Invocation",  "Subgroup", "Workgroup", "QueueFamily",
                                "QueueFamily", "Device",   "Device"};
  constexpr std::string_view both = "AcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible";
  constexpr Spellings orders = {
      "", "Relaxed", "Acquire | gl_SemanticsMakeVisible", "Release | gl_SemanticsMakeAvailable", both, both};
  const std::string semantics =
      fmt::format("gl_Scope{}, gl_StorageSemantics{}, gl_Semantics{}", spelled(scopes, s.action.scope),
                  s.action.order == Order::Relaxed ? "None" : "Buffer | gl_StorageSemanticsShared",
                  spelled(orders, s.action.order));
  if (s.is(Action::Kind::Fence)) return fmt::format("memoryBarrier({})", semantics);
  return fmt::format("atomic{}({}{}, {})", spelled({"Load", "Store", "Exchange"}, s.action.kind), s.variable,
                     s.then_value(), semantics);
}

std::string operands_of(const Statement& s) {
  if (s.is(Action::Kind::Fence)) return {};
  return fmt::format(" {}{}{}", s.action.reads() ? s.target + ", " : "", s.variable, s.then_value());
}

std::string ptx_instruction(const Statement& s) {
  constexpr Spellings scopes = {"", "cta", "cta", "cluster", "gpu", "gpu", "sys"};
  const std::string_view name = spelled({"ld", "st", "atom", "atom", "st", "fence"}, s.action.kind);
  if (s.is_plain()) return fmt::format("{}.weak{}", name, operands_of(s));
  const std::string_view scope = spelled(scopes, s.action.scope);
  Order order = s.action.order;
  std::string fence;
  if (order == Order::SeqCst) {
    fence = fmt::format("fence.sc.{}", scope);
    if (s.is(Action::Kind::Fence)) return fence;
    fence += " ;\n ";
    order = s.action.reads() ? Order::Acquire : Order::Relaxed;
  }
  return fmt::format("{}{}.{}.{}{}{}", fence, name, spelled(order_words, order), scope,
                     s.is(Action::Kind::Exchange) ? ".exch" : "", operands_of(s));
}

std::string vulkan_instruction(const Statement& s) {
  constexpr Spellings scopes = {"", "sg", "wg", "qf", "qf", "dv", "dv"};
  const bool is_fence = s.is(Action::Kind::Fence);
  std::string text(spelled({"ld", "st", "rmw", "rmw", "st", "membar"}, s.action.kind));
  if (s.is_plain()) return fmt::format("{}.nonpriv.sc{}{}", text, s.storage_class, operands_of(s));
  const bool acquire = acquires(s.action.order) && !s.is(Action::Kind::Store);
  const bool release = releases(s.action.order) && !s.is(Action::Kind::Load);
  text += fmt::format("{}{}{}.{}", is_fence ? "" : ".atom", acquire ? ".acq" : "", release ? ".rel" : "",
                      spelled(scopes, s.action.scope));
  if (!is_fence) text += fmt::format(".sc{}", s.storage_class);
  if (acquire || release) text += ".semsc0.semsc1.semsc2.semsc3";
  return fmt::format("{}{}{}{}{}", text, release ? ".semav" : "", acquire ? ".semvis" : "",
                     s.is(Action::Kind::Exchange) ? ".exch" : "", operands_of(s));
}

/// Whether the first thread takes its variables as pointers, as in herd7's dialect.
bool has_parameters(std::string_view text) {
  for (std::size_t at = 0; (at = text.find("P0", at)) != std::string_view::npos; at += 2) {
    const std::size_t open = text.find_first_not_of(" \t", at + 2);
    if (open != std::string_view::npos && text[open] == '(')
      return text.find('*', open) < text.find(')', open);
  }
  return false;
}

class Writer {
 public:
  Writer(const Pair& pair, const Alphabet& alphabet)
      : alphabet_(alphabet),
        program_(pair.after.program),
        number_(first_number(pair)),
        is_herd_(program_.language == Language::C && has_parameters(program_.source->text())) {}

  Listing run(const Context& context) {
    for (const OtherThread& thread : context) {
      add_thread(thread);
      ++number_;
    }
    return std::move(listing_);
  }

 private:
  [[nodiscard]] bool has_columns() const {
    return program_.traits.notation.layout == Notation::Layout::Columns;
  }

  [[nodiscard]] std::string parameters(const OtherThread& thread) const {
    std::string text;
    std::set<std::size_t> seen;
    for (const Action& action : thread.actions) {
      if (action.kind == Action::Kind::Fence || !seen.insert(action.variable).second) continue;
      const SharedVariable& variable = alphabet_.variables[action.variable];
      text += fmt::format("{}{}* {}", text.empty() ? "" : ", ", variable.is_atomic ? "atomic_int" : "int",
                          variable.name);
    }
    return " (" + text + ")";
  }

  /// Tests number their groups as they like, so a place is said in words.
  [[nodiscard]] std::string place_remark(const OtherThread& thread) const {
    if (alphabet_.scopes.size() == 1) return {};
    const Place place = alphabet_.places[thread.place];
    const std::string_view workgroup = program_.traits.workgroup_noun;
    if (thread.place == 0) {
      return fmt::format("  // in a {} of its own",
                         spelled({"", "", "", "", workgroup, "queue family", "device"}, place.level));
    }
    return fmt::format("  // in the {} of {}",
                       spelled({"", "subgroup", workgroup, "cluster", "queue family", "device"}, place.level),
                       program_.threads[place.anchor].name);
  }

  [[nodiscard]] std::string code_of(const Statement& s, IntType type) const {
    if (has_columns()) return program_.language == Language::Ptx ? ptx_instruction(s) : vulkan_instruction(s);
    std::string text = (is_herd_ ? "*" : "") + s.variable;
    if (s.is_plain()) {
      if (s.action.writes()) text += fmt::format(" = {}", s.action.value);
    } else if (program_.language == Language::C) {
      text = c_expression(s, is_herd_);
    } else {
      text = program_.language == Language::Glsl ? glsl_expression(s)
                                                 : cpp_expression(s, program_.language == Language::Cuda);
    }
    if (!s.action.reads()) return text;
    return fmt::format("{} {} = {}", type.bits == long_type.bits ? "long" : "int", s.target, text);
  }

  void add_thread(const OtherThread& thread) {
    std::string& text = listing_.text;
    std::vector<Span>& spans = listing_.spans.emplace_back();
    text += fmt::format(fmt::runtime(has_columns() ? " P{}{} ;{}\n" : "P{}{} {{{}\n"), number_,
                        is_herd_ ? parameters(thread) : "", place_remark(thread));
    std::size_t registers = 0;
    std::size_t guards = 0;
    const auto indent = [&] { return std::string(has_columns() ? 1 : 2 + 2 * guards, ' '); };
    for (const Action& action : thread.actions) {
      Span& span = spans.emplace_back();
      if (action.is_absent()) continue;
      const SharedVariable& variable = alphabet_.variables[action.variable];
      const Statement statement{action, variable.name, fmt::format("r{}", registers),
                                variable.storage_class[1]};
      registers += action.reads() ? 1 : 0;
      text += indent();
      span.begin = static_cast<std::uint32_t>(text.size());
      text += code_of(statement, variable.type);
      span.end = static_cast<std::uint32_t>(text.size());
      text += has_columns() ? " ;\n" : ";\n";
      if (!action.guard) continue;
      text +=
          indent() + fmt::format(fmt::runtime(has_columns() ? "bne {}, {}, END ;\n" : "if ({} == {}) {{\n"),
                                 statement.target, *action.guard);
      ++guards;
    }
    if (has_columns()) {
      if (guards > 0) text += " END: ;\n";
      return;
    }
    while (guards > 0) {
      --guards;
      text += indent() + "}\n";
    }
    text += "}\n";
  }

  const Alphabet& alphabet_;
  const Program& program_;
  std::size_t number_;
  const bool is_herd_;
  Listing listing_;
};

}  // namespace

Listing write_context(const Pair& pair, const Alphabet& alphabet, const Context& context) {
  return Writer(pair, alphabet).run(context);
}

}  // namespace fenceline::refine
