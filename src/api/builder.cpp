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

#include "api/draft.hpp"

namespace fenceline::build {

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

std::string write_threads(const Draft& draft) {
  std::uint64_t free_block = draft.free_block();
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

std::string write_statements(const Draft& draft) {
  std::string text = fmt::format("{} {}\n{{\n", draft.cuda ? "CUDA" : "C++", draft.name);
  for (const auto& [name, initial] : draft.locations)
    text += fmt::format("  {}int {} = {};\n", draft.cuda ? "__device__ " : "", name, initial);
  return text + "}\n" + write_threads(draft) + "\n";
}

}  // namespace

std::uint64_t Draft::free_block() const {
  std::uint64_t block = 0;
  for (const Thread& thread : threads) {
    if (thread.block_and_device) block = std::max(block, std::uint64_t{thread.block_and_device->first} + 1);
  }
  return block;
}

Term::Term(int constant) : in_code_(std::to_string(constant)), in_condition_(in_code_) {
  // 2147483648 is a `long`, and so would its negation be.
  if (constant == std::numeric_limits<int>::min()) in_code_ = fmt::format("({} - 1)", constant + 1);
}

Term::Term(const Declaration& declaration, std::optional<std::size_t> thread)
    : uses_{declaration},
      thread_(thread),
      in_code_(*declaration),
      in_condition_(thread ? fmt::format("{}:{}", *thread, *declaration) : *declaration) {}

Term::Term(const Term& left, const std::string& symbol, const Term& right)
    : symbol_(symbol),
      left_(std::make_shared<const Term>(left)),
      right_(std::make_shared<const Term>(right)) {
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
  if (order == Order::Plain || draft_->has_columns()) return location.name();
  if (scope == Scope::System) return fmt::format("std::atomic_ref<int>({})", location.name());
  draft_->cuda = true;
  return fmt::format("cuda::atomic_ref<int, {}>({})", scope_names.at(static_cast<std::size_t>(scope)),
                     location.name());
}

void ThreadBuilder::append(const std::string& line) {
  Draft::Thread& thread = draft_->threads[index_];
  thread.code.append(2 * thread.depth, ' ').append(line).append("\n");
}

void ThreadBuilder::check_name(const std::string& name) const {
  if (!is_identifier(name) || is_register_name(name))
    throw Error(fmt::format("'{}' cannot name a register: use an identifier other than r0, r1, ...", name));
  if (draft_->has_location(name) || std::ranges::count(draft_->threads[index_].registers, name) > 0)
    throw Error(fmt::format("thread {} already has a register or location '{}'", index_, name));
}

Term ThreadBuilder::new_register(std::string name) {
  Draft::Thread& thread = draft_->threads[index_];
  if (name.empty()) name = fmt::format("r{}", thread.numbered++);
  thread.registers.push_back(name);
  return {draft_->declare(name), index_};
}

Term ThreadBuilder::set_new(const std::string& name, const std::string& value) {
  Term target = new_register(name);
  append(fmt::format("{} = {};", code(target), value));
  return target;
}

std::vector<std::string> ThreadBuilder::operands_of(const std::string& mnemonic, const Location* location,
                                                    const std::vector<Term>& values) {
  if (!draft_->has_columns())
    throw Error(fmt::format("'{}' needs a builder for Language::Ptx or Language::Vulkan", mnemonic));
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == ':';
  };
  if (mnemonic.empty() || mnemonic.ends_with(':') || !std::ranges::all_of(mnemonic, is_allowed))
    throw Error(fmt::format("'{}' is not a mnemonic, such as 'ld.acquire.gpu'", mnemonic));
  std::vector<std::string> operands;
  if (location != nullptr) operands.push_back(object(*location, Order::Plain, Scope::System));
  for (const Term& value : values) static_cast<void>(code(value));
  for (const Term& value : values) operands.push_back(ColumnWriter(*draft_, index_).operand(value));
  return operands;
}

Term ThreadBuilder::read_into(const std::string& name, const std::string& mnemonic, const Location& location,
                              const std::vector<Term>& operands) {
  std::vector<std::string> all = operands_of(mnemonic, &location, operands);
  Term target = new_register(name);
  all.insert(all.begin(), code(target));
  ColumnWriter(*draft_, index_).add(mnemonic, all);
  return target;
}

Term ThreadBuilder::read(const std::string& mnemonic, const Location& location,
                         const std::vector<Term>& operands) {
  return read_into("", mnemonic, location, operands);
}

Term ThreadBuilder::read(const std::string& name, const std::string& mnemonic, const Location& location,
                         const std::vector<Term>& operands) {
  check_name(name);
  return read_into(name, mnemonic, location, operands);
}

void ThreadBuilder::write(const std::string& mnemonic, const Location& location, const Term& value) {
  ColumnWriter(*draft_, index_).add(mnemonic, operands_of(mnemonic, &location, {value}));
}

void ThreadBuilder::run(const std::string& mnemonic, const std::vector<Term>& operands) {
  ColumnWriter(*draft_, index_).add(mnemonic, operands_of(mnemonic, nullptr, operands));
}

Term ThreadBuilder::load_into(const std::string& name, const Location& location, Order order, Scope scope) {
  const std::string source = object(location, order, scope);
  if (draft_->has_columns())
    return read_into(name, ColumnWriter(*draft_, index_).access(OperationShape::Kind::Load, order, scope),
                     location, {});
  return set_new(name,
                 order == Order::Plain ? source : fmt::format("{}.load({})", source, spell(order, scope)));
}

Term ThreadBuilder::load(const Location& location, Order order, Scope scope) {
  return load_into("", location, order, scope);
}

Term ThreadBuilder::load(const std::string& name, const Location& location, Order order, Scope scope) {
  check_name(name);
  return load_into(name, location, order, scope);
}

void ThreadBuilder::store(const Location& location, const Term& value, Order order, Scope scope) {
  const std::string target = object(location, order, scope);
  if (draft_->has_columns())
    return write(ColumnWriter(*draft_, index_).access(OperationShape::Kind::Store, order, scope), location,
                 value);
  append(order == Order::Plain ? fmt::format("{} = {};", target, code(value))
                               : fmt::format("{}.store({}, {});", target, code(value), spell(order, scope)));
}

Term ThreadBuilder::update_into(const std::string& name, Update operation, const Location& location,
                                const Term& operand, Order order, Scope scope) {
  constexpr std::array methods = {"exchange", "fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor"};
  constexpr std::array functions = {"exch", "add.s32", "sub.s32", "and", "or", "xor"};
  const auto row = static_cast<std::size_t>(operation);
  const std::string target = object(location, order, scope);
  if (draft_->has_columns()) {
    return read_into(
        name,
        ColumnWriter(*draft_, index_).access(OperationShape::Kind::Update, order, scope, functions.at(row)),
        location, {operand});
  }
  return set_new(name,
                 fmt::format("{}.{}({}, {})", target, methods.at(row), code(operand), spell(order, scope)));
}

Term ThreadBuilder::update(Update operation, const Location& location, const Term& operand, Order order,
                           Scope scope) {
  return update_into("", operation, location, operand, order, scope);
}

Term ThreadBuilder::update(const std::string& name, Update operation, const Location& location,
                           const Term& operand, Order order, Scope scope) {
  check_name(name);
  return update_into(name, operation, location, operand, order, scope);
}

Term ThreadBuilder::compare_exchange_into(const std::string& name, const Location& location,
                                          const Term& expected, const Term& desired, Order success,
                                          Order failure, Scope scope) {
  const std::string target = object(location, success, scope);
  if (draft_->has_columns()) {
    const std::string mnemonic =
        ColumnWriter(*draft_, index_)
            .access(OperationShape::Kind::CompareExchange, success, scope, "cas", failure);
    return read_into(name, mnemonic, location, {expected, desired});
  }
  const std::string rest =
      fmt::format("{}, {}, {}", code(desired), spell(success, scope), spell(failure, scope));
  Term seen = local_into(name, expected);
  append(fmt::format("{}.compare_exchange_strong({}, {});", target, code(seen), rest));
  return seen;
}

Term ThreadBuilder::compare_exchange(const Location& location, const Term& expected, const Term& desired,
                                     Order success, Order failure, Scope scope) {
  return compare_exchange_into("", location, expected, desired, success, failure, scope);
}

Term ThreadBuilder::compare_exchange(const std::string& name, const Location& location, const Term& expected,
                                     const Term& desired, Order success, Order failure, Scope scope) {
  check_name(name);
  return compare_exchange_into(name, location, expected, desired, success, failure, scope);
}

void ThreadBuilder::fence(Order order, Scope scope) {
  if (draft_->has_columns()) return ColumnWriter(*draft_, index_).fence(order, scope);
  if (scope == Scope::System)
    return append(fmt::format("std::atomic_thread_fence({});", spell(order, scope)));
  append(fmt::format("cuda::atomic_thread_fence({}, {});", spell(order, scope),
                     scope_names.at(static_cast<std::size_t>(scope))));
  draft_->cuda = true;
}

void ThreadBuilder::barrier() {
  if (draft_->has_columns()) return ColumnWriter(*draft_, index_).barrier();
  append("__syncthreads();");
  draft_->cuda = true;
}

Term ThreadBuilder::local_into(const std::string& name, const Term& value) {
  const std::string& text = code(value);
  if (!draft_->has_columns()) return set_new(name, text);
  Term target = new_register(name);
  assign(target, value);
  return target;
}

Term ThreadBuilder::local(const Term& value) { return local_into("", value); }

Term ThreadBuilder::local(const std::string& name, const Term& value) {
  check_name(name);
  return local_into(name, value);
}

void ThreadBuilder::assign(const Term& target, const Term& value) {
  if (!is_identifier(code(target))) throw Error(fmt::format("'{}' is not a register", target.name()));
  if (draft_->has_columns()) return run("mov", {target, value});
  append(fmt::format("{} = {};", code(target), code(value)));
}

void ThreadBuilder::assert_that(const Term& condition) {
  if (draft_->has_columns()) return run("assert", {condition});
  append(fmt::format("assert({});", code(condition)));
}

void ThreadBuilder::if_then(const Term& condition, const std::function<void()>& then,
                            const std::function<void()>& otherwise) {
  if (draft_->has_columns()) {
    ColumnWriter column(*draft_, index_);
    const std::string second_arm = column.make_up("_L");
    const std::string end = otherwise ? column.make_up("_L") : second_arm;
    column.add("beq", {operands_of("beq", nullptr, {condition}).front(), "0", second_arm});
    if (then) then();
    if (otherwise) {
      column.add("goto", {end});
      column.add(second_arm + ":");
      otherwise();
    }
    return column.add(end + ":");
  }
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
  if (draft_->has_columns()) {
    ColumnWriter column(*draft_, index_);
    const std::string start = column.make_up("_L");
    column.add(start + ":");
    return column.add("beq", {operands_of("beq", nullptr, {body()}).front(), "0", start});
  }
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

TestBuilder::TestBuilder(const std::string& name, Language language) : TestBuilder(name) {
  if (language != Language::Ptx && language != Language::Vulkan)
    throw Error("a builder's language is PTX or Vulkan: for C++ or CUDA, name none");
  draft_->vocabulary = language == Language::Ptx ? Vocabulary::Ptx : Vocabulary::Vulkan;
}

TestBuilder::TestBuilder(const TestBuilder& other) : draft_(std::make_shared<Draft>(*other.draft_)) {}

TestBuilder& TestBuilder::operator=(const TestBuilder& other) {
  if (this != &other) draft_ = std::make_shared<Draft>(*other.draft_);
  return *this;
}

void TestBuilder::check_name(const std::string& name) const {
  if (!is_identifier(name) || is_register_name(name))
    throw Error(fmt::format("'{}' cannot name a location: use an identifier other than r0, r1, ...", name));
  const auto has_it = [&](const Draft::Thread& thread) {
    return std::ranges::count(thread.registers, name) > 0;
  };
  if (std::ranges::any_of(draft_->threads, has_it))
    throw Error(fmt::format("there is already a register '{}'", name));
  if (draft_->has_location(name)) throw Error(fmt::format("there is already a location '{}'", name));
}

Location TestBuilder::location(const std::string& name, int initial) {
  check_name(name);
  draft_->locations.emplace(name, initial);
  return {draft_->declare(name), std::nullopt};
}

Location TestBuilder::alias(const std::string& name, const Location& location, Proxy proxy) {
  constexpr std::array proxies = {"", " @ surface", " @ texture", " @ constant"};
  if (!draft_->has_columns()) throw Error("only a PTX or Vulkan test has aliases");
  if (proxy != Proxy::Generic && draft_->vocabulary != Vocabulary::Ptx) throw Error("only PTX has proxies");
  check_name(name);
  draft_->aliases.emplace_back(
      name,
      fmt::format("{}{} aliases {}", name, proxies.at(static_cast<std::size_t>(proxy)), condition(location)));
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

ThreadBuilder TestBuilder::thread(unsigned block, unsigned device, unsigned subgroup) {
  if (draft_->vocabulary != Vocabulary::Vulkan) throw Error("only a Vulkan test names its subgroups");
  draft_->threads.push_back({std::pair(block, device), subgroup});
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
  std::string text = draft.has_columns() ? write_columns(draft) : write_statements(draft);
  if (!draft.observed.empty()) text += fmt::format("locations [{}]\n", fmt::join(draft.observed, "; "));
  return Test::parse(text + draft.filters + draft.condition, {.file = "<built>"});
}

}  // namespace fenceline::build
