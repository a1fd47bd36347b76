// The builder writes source and parses it, so that a built test has lines for reports to quote and for `fix`
// to edit, and means exactly what the same test means in a file.

#include <fenceline/builder.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fenceline/error.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <map>
#include <set>

namespace fenceline::build {

struct Draft {
  struct Thread {
    std::optional<std::pair<unsigned, unsigned>> block_and_device;
    std::string code;
    std::vector<std::string> registers;
    /// How many of them are named r0, r1, ...
    std::size_t numbered = 0;
    std::size_t depth = 1;
  };

  std::string name;
  std::map<std::string, int> locations;
  std::vector<Thread> threads;
  bool cuda = false;
  std::vector<std::string> observed;
  std::string filters;
  std::string condition;
  /// The name of each register and location, which its terms point to.
  std::set<std::shared_ptr<const std::string>> declarations;

  std::shared_ptr<const std::string> declare(const std::string& variable) {
    return *declarations.insert(std::make_shared<const std::string>(variable)).first;
  }
  [[nodiscard]] bool has_all(const std::vector<std::shared_ptr<const std::string>>& uses) const {
    return std::ranges::all_of(uses, [&](const auto& use) { return declarations.contains(use); });
  }
};

namespace {

constexpr std::array scope_names = {"cuda::thread_scope_block", "cuda::thread_scope_device"};

std::string spell(Order order, Scope scope) {
  constexpr std::array names = {"", "relaxed", "acquire", "release", "acq_rel", "seq_cst"};
  if (order == Order::Plain) throw Error("only a load or a store can be plain: give this operation an order");
  return fmt::format("{}::memory_order_{}", scope == Scope::System ? "std" : "cuda",
                     names.at(static_cast<std::size_t>(order)));
}

bool is_identifier(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

bool is_register_name(const std::string& name) {
  return name.size() > 1 && name[0] == 'r' && name.find_first_not_of("0123456789", 1) == std::string::npos;
}

/// Threads that are not placed take the blocks after the last one that is named.
std::string write_threads(const Draft& draft) {
  std::uint64_t free_block = 0;
  for (const Draft::Thread& thread : draft.threads) {
    if (thread.block_and_device)
      free_block = std::max(free_block, std::uint64_t{thread.block_and_device->first} + 1);
  }
  std::string text;
  for (std::size_t index = 0; index < draft.threads.size(); ++index) {
    const Draft::Thread& thread = draft.threads[index];
    text += fmt::format("\nP{}", index);
    if (const auto& place = thread.block_and_device) {
      text += fmt::format("@cta {},gpu {}", place->first, place->second);
    } else if (draft.cuda) {
      text += fmt::format("@cta {},gpu 0", free_block++);
    }
    text += " {\n";
    for (const std::string& name : thread.registers) text += fmt::format("  int {} = 0;\n", name);
    text += thread.code + "}\n";
  }
  return text;
}

}  // namespace

Term::Term(int constant) : in_code_(std::to_string(constant)), in_condition_(in_code_) {
  // 2147483648 is a `long`, and so would its negation be.
  if (constant == std::numeric_limits<int>::min()) in_code_ = fmt::format("({} - 1)", constant + 1);
}

Term::Term(const Declaration& declaration, std::optional<std::size_t> thread)
    : uses_{declaration},
      thread_(thread),
      in_code_(*declaration),
      in_condition_(thread ? fmt::format("{}:{}", *thread, *declaration) : *declaration) {}

Term::Term(const Term& left, const std::string& symbol, const Term& right) : symbol_(symbol) {
  std::ranges::set_union(left.uses_, right.uses_, std::back_inserter(uses_));
  if (left.uses_.empty() || right.uses_.empty() || left.thread_ == right.thread_)
    thread_ = left.uses_.empty() ? right.thread_ : left.thread_;

  // A long chain of `&&` or `||` stays flat, and so within the limit on nesting.
  const auto operand = [&](const Term& term, const std::string& text) {
    const bool flat = term.symbol_.empty() || (term.symbol_ == symbol && (symbol == "&&" || symbol == "||"));
    return flat ? text : "(" + text + ")";
  };
  in_code_ = fmt::format("{} {} {}", operand(left, left.in_code_), symbol, operand(right, right.in_code_));
  in_condition_ = fmt::format("{} {} {}", operand(left, left.name()), symbol, operand(right, right.name()));
}

const std::string& ThreadBuilder::code(const Term& term) const {
  if (!term.uses_.empty() && (!draft_->has_all(term.uses_) || term.thread_ != index_)) {
    throw Error(fmt::format("thread {} cannot compute '{}': it has only constants and its own registers",
                            index_, term.name()));
  }
  return term.in_code_;
}

std::string ThreadBuilder::object(const Location& location, Order order, Scope scope) {
  if (!draft_->has_all(location.uses_))
    throw Error(fmt::format("'{}' belongs to another test", location.name()));
  if (order == Order::Plain && scope != Scope::System) throw Error("a plain access cannot have a scope");
  if (order == Order::Plain) return location.name();
  if (scope == Scope::System) return fmt::format("std::atomic_ref<int>({})", location.name());
  draft_->cuda = true;
  return fmt::format("cuda::atomic_ref<int, {}>({})", scope_names.at(static_cast<std::size_t>(scope)),
                     location.name());
}

void ThreadBuilder::append(const std::string& line) {
  Draft::Thread& thread = draft_->threads[index_];
  thread.code.append(2 * thread.depth, ' ').append(line).append("\n");
}

Term ThreadBuilder::new_register(const std::string& value) {
  return new_register(fmt::format("r{}", draft_->threads[index_].numbered++), value);
}

Term ThreadBuilder::new_register(const std::string& name, const std::string& value) {
  draft_->threads[index_].registers.push_back(name);
  append(fmt::format("{} = {};", name, value));
  return {draft_->declare(name), index_};
}

Term ThreadBuilder::load(const Location& location, Order order, Scope scope) {
  const std::string source = object(location, order, scope);
  return new_register(order == Order::Plain ? source
                                            : fmt::format("{}.load({})", source, spell(order, scope)));
}

void ThreadBuilder::store(const Location& location, const Term& value, Order order, Scope scope) {
  const std::string target = object(location, order, scope);
  append(order == Order::Plain ? fmt::format("{} = {};", target, code(value))
                               : fmt::format("{}.store({}, {});", target, code(value), spell(order, scope)));
}

Term ThreadBuilder::update(Update operation, const Location& location, const Term& operand, Order order,
                           Scope scope) {
  constexpr std::array methods = {"exchange", "fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor"};
  return new_register(fmt::format("{}.{}({}, {})", object(location, order, scope),
                                  methods.at(static_cast<std::size_t>(operation)), code(operand),
                                  spell(order, scope)));
}

Term ThreadBuilder::compare_exchange(const Location& location, const Term& expected, const Term& desired,
                                     Order success, Order failure, Scope scope) {
  const std::string target = object(location, success, scope);
  const std::string rest =
      fmt::format("{}, {}, {}", code(desired), spell(success, scope), spell(failure, scope));
  Term seen = local(expected);
  append(fmt::format("{}.compare_exchange_strong({}, {});", target, code(seen), rest));
  return seen;
}

void ThreadBuilder::fence(Order order, Scope scope) {
  if (scope == Scope::System)
    return append(fmt::format("std::atomic_thread_fence({});", spell(order, scope)));
  append(fmt::format("cuda::atomic_thread_fence({}, {});", spell(order, scope),
                     scope_names.at(static_cast<std::size_t>(scope))));
  draft_->cuda = true;
}

void ThreadBuilder::barrier() {
  append("__syncthreads();");
  draft_->cuda = true;
}

Term ThreadBuilder::local(const Term& value) { return new_register(code(value)); }

Term ThreadBuilder::local(const std::string& name, const Term& value) {
  if (!is_identifier(name) || is_register_name(name))
    throw Error(fmt::format("'{}' cannot name a register: use an identifier other than r0, r1, ...", name));
  if (draft_->locations.contains(name) || std::ranges::count(draft_->threads[index_].registers, name) > 0)
    throw Error(fmt::format("thread {} already has a register or location '{}'", index_, name));
  return new_register(name, code(value));
}

void ThreadBuilder::assign(const Term& target, const Term& value) {
  if (!is_identifier(code(target))) throw Error(fmt::format("'{}' is not a register", target.name()));
  append(fmt::format("{} = {};", code(target), code(value)));
}

void ThreadBuilder::assert_that(const Term& condition) {
  append(fmt::format("assert({});", code(condition)));
}

void ThreadBuilder::if_then(const Term& condition, const std::function<void()>& then,
                            const std::function<void()>& otherwise) {
  const auto arm = [&](const std::string& opening, const std::function<void()>& body) {
    append(opening);
    ++draft_->threads[index_].depth;
    if (body) body();
    --draft_->threads[index_].depth;
  };
  arm(fmt::format("if ({}) {{", code(condition)), then);
  if (otherwise) arm("} else {", otherwise);
  append("}");
}

void ThreadBuilder::repeat_until(const std::function<Term()>& body) {
  append("do {");
  ++draft_->threads[index_].depth;
  const Term done = body();
  --draft_->threads[index_].depth;
  append(fmt::format("}} while (!({}));", code(done)));
}

TestBuilder::TestBuilder(const std::string& name) : draft_(std::make_shared<Draft>(Draft{name})) {
  for (const char* const ending : {"\n", "\r", "//", "/*", "(*"}) {
    if (name.find(ending) != std::string::npos)
      throw Error("a test's name is one line, with no comment in it");
  }
}

TestBuilder::TestBuilder(const TestBuilder& other) : draft_(std::make_shared<Draft>(*other.draft_)) {}

TestBuilder& TestBuilder::operator=(const TestBuilder& other) {
  if (this != &other) draft_ = std::make_shared<Draft>(*other.draft_);
  return *this;
}

Location TestBuilder::location(const std::string& name, int initial) {
  if (!is_identifier(name) || is_register_name(name))
    throw Error(fmt::format("'{}' cannot name a location: use an identifier other than r0, r1, ...", name));
  const auto has_it = [&](const Draft::Thread& thread) {
    return std::ranges::count(thread.registers, name) > 0;
  };
  if (std::ranges::any_of(draft_->threads, has_it))
    throw Error(fmt::format("there is already a register '{}'", name));
  if (!draft_->locations.emplace(name, initial).second)
    throw Error(fmt::format("there is already a location '{}'", name));
  return {draft_->declare(name), std::nullopt};
}

ThreadBuilder TestBuilder::thread() {
  draft_->threads.emplace_back();
  return {draft_, draft_->threads.size() - 1};
}

ThreadBuilder TestBuilder::thread(unsigned block, unsigned device) {
  draft_->threads.push_back({std::pair(block, device)});
  draft_->cuda = true;
  return {draft_, draft_->threads.size() - 1};
}

ThreadBuilder TestBuilder::thread_at(std::size_t index) {
  if (index >= draft_->threads.size()) throw Error(fmt::format("there is no thread {}", index));
  return {draft_, index};
}

const std::string& TestBuilder::condition(const Term& term) const {
  if (!draft_->has_all(term.uses_)) throw Error(fmt::format("'{}' belongs to another test", term.name()));
  return term.name();
}

void TestBuilder::observe(const Term& variable) {
  if (variable.uses_.empty() || !variable.symbol_.empty())
    throw Error(fmt::format("'{}' is not a register or a location", variable.name()));
  draft_->observed.push_back(condition(variable));
}

void TestBuilder::filter(const Term& condition) {
  draft_->filters += fmt::format("filter ({})\n", this->condition(condition));
}

void TestBuilder::exists(const Term& outcome) {
  draft_->condition = fmt::format("exists ({})\n", condition(outcome));
}

void TestBuilder::never(const Term& outcome) {
  draft_->condition = fmt::format("~exists ({})\n", condition(outcome));
}

void TestBuilder::forall(const Term& claim) {
  draft_->condition = fmt::format("forall ({})\n", condition(claim));
}

Test TestBuilder::build() const {
  const Draft& draft = *draft_;
  std::string text = fmt::format("{} {}\n{{\n", draft.cuda ? "CUDA" : "C++", draft.name);
  for (const auto& [name, initial] : draft.locations)
    text += fmt::format("  {}int {} = {};\n", draft.cuda ? "__device__ " : "", name, initial);
  text += "}\n" + write_threads(draft) + "\n";
  if (!draft.observed.empty()) text += fmt::format("locations [{}]\n", fmt::join(draft.observed, "; "));
  return Test::parse(text + draft.filters + draft.condition, {.file = "<built>"});
}

}  // namespace fenceline::build
