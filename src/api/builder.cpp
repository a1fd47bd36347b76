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

bool is_identifier(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

void require_good_name(const std::string& name, std::string_view what) {
  const bool is_numbered =
      name.size() > 1 && name[0] == 'r' && name.find_first_not_of("0123456789", 1) == std::string::npos;
  if (!is_identifier(name) || is_numbered)
    throw Error(fmt::format("'{}' cannot name {}: use an identifier other than r0, r1, ...", name, what));
}

void require_order(Order order) {
  if (order == Order::Plain) throw Error("only a load or a store can be plain: give this operation an order");
}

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
  require_good_name(name, "a location");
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
