#include "parse/observables.hpp"

#include <fmt/format.h>
#include <fenceline/suggest.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

namespace fenceline::parse {
namespace {

void renumber(Expr& expr, const std::vector<Value>& numbers) {
  if (expr.op == Op::Register) expr.value = numbers[expr.value];
  for (Expr& operand : expr.operands) renumber(operand, numbers);
}

}  // namespace

Observables::Observables(Tokens& tokens, const ConditionNames& names, const Program& program)
    : tokens_(tokens), names_(names), program_(program) {
  for (std::size_t object = 0; object < program.objects.size(); ++object) {
    for (const Cell& cell : program.objects[object].cells) {
      const auto [entry, fresh] = cells_.emplace(cell.name, address_of(object, cell.offset));
      if (!fresh) entry->second = 0;
    }
  }
}

Expr Observables::read_value() {
  if (at_register()) return read_register();
  if (tokens_.at(Token::Kind::Number))
    return Expr::constant(static_cast<Value>(tokens_.number(tokens_.next())), long_type);
  if (tokens_.accept("&")) {
    const Path path = read_path();
    const std::vector<Value> cells = cells_within(path);
    return Expr::constant(cells.front(), long_type);
  }
  const Path path = read_path();
  if (const std::optional<Value> address = cell_named(path)) return observe_cell(path.name, *address);
  if (const std::optional<Value> value = constant(path.name)) return Expr::constant(*value, long_type);
  tokens_.fail(path.span, fmt::format("'{}' is not a single location: name a part of it, such as '{}'",
                                      path.name, program_.cell_at(cells_within(path).front())->name));
}

void Observables::read_location() {
  if (tokens_.accept("*")) return observe_everything();
  if (at_register()) {
    const std::size_t start = tokens_.position();
    const ThreadId thread = read_thread();
    // herd7 lists a register that its thread never names, which says nothing.
    if (names_.lists_any_register && !names_.local(thread, read_path().name)) return;
    tokens_.rewind(start);
    read_register();
    return;
  }
  const Path path = read_path();
  if (const std::optional<Value> address = cell_named(path)) {
    observe_cell(path.name, *address);
    return;
  }
  for (const Value address : cells_within(path)) observe_cell(program_.cell_at(address)->name, address);
}

std::optional<Expr> Observables::address_compared_with(const Expr& left) {
  if (left.op != Op::Register) return std::nullopt;
  if (!names_.names_are_addresses && !entries_[left.value].observable.is_pointer) return std::nullopt;
  if (!tokens_.at(Token::Kind::Name) || at_register()) return std::nullopt;
  const std::size_t start = tokens_.position();
  const Path path = read_path();
  const std::optional<Value> cell = cell_named(path);
  if (cell ? names_.names_are_addresses || !program_.cell_at(*cell)->is_pointer : !constant(path.name))
    return Expr::constant(cells_within(path).front(), long_type);
  tokens_.rewind(start);
  return std::nullopt;
}

Expr Observables::in_type_of(const Expr& left, Expr right) const {
  if (!names_.compares_bits || left.op != Op::Register || !right.is_constant()) return right;
  const bool fits = wrap(right.value, {left.type.bits, !left.type.is_signed}) == right.value;
  return fits ? Expr::constant(right.value, left.type) : right;
}

void Observables::finish(Condition& condition) {
  const auto key = [&](std::size_t index) {
    const Observable& observable = entries_[index].observable;
    // The cells of an array stay in their own order, which is not that of their names.
    const std::string_view name = observable.name;
    const int number = names_.register_number && observable.thread
                           ? names_.register_number(name.substr(name.find(':') + 1))
                           : 0;
    return std::tuple(entries_[index].rank, number, name.substr(0, name.find_first_of("[.")),
                      observable.address, name);
  };
  std::vector<std::size_t> order(entries_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key);

  std::vector<Value> numbers(order.size());
  for (const std::size_t index : order) {
    numbers[index] = static_cast<Value>(condition.observed.size());
    condition.observed.push_back(std::move(entries_[index].observable));
  }
  renumber(condition.proposition, numbers);
  renumber(condition.filter, numbers);
}

bool Observables::at_register() const { return tokens_.peek(1).text == ":"; }

std::optional<Value> Observables::constant(const std::string& name) const {
  if (name == "true") return 1;
  if (name == "false" || name == "nullptr" || name == "NULL") return 0;
  return names_.constant ? names_.constant(name) : std::nullopt;
}

std::optional<Value> Observables::cell_named(const Path& path) const {
  const auto found = cells_.find(path.name);
  if (found == cells_.end()) return names_.alias ? names_.alias(path.name) : std::nullopt;
  if (found->second == 0) {
    tokens_.fail(path.span,
                 fmt::format("there are several copies of '{}': store the one you mean in a global variable",
                             path.name));
  }
  return found->second;
}

std::vector<Value> Observables::cells_within(const Path& path) const {
  if (const std::optional<Value> address = cell_named(path)) return {*address};
  std::vector<Value> cells;
  for (const auto& [name, address] : cells_) {
    if (name.starts_with(path.name) && (name[path.name.size()] == '[' || name[path.name.size()] == '.'))
      cells.push_back(cell_named({std::string(name), path.span}).value_or(address));
  }
  if (cells.empty()) unknown_location(path);
  std::ranges::sort(cells);
  return cells;
}

void Observables::unknown_location(const Path& path) const {
  for (std::size_t thread = 0; thread < program_.threads.size(); ++thread) {
    if (!names_.local(ThreadId(thread), path.name)) continue;
    tokens_.fail(path.span, fmt::format("'{0}' is not a shared location; did you mean the local '{1}:{0}'?",
                                        path.name, thread));
  }
  std::vector<std::string> known;
  for (const Object& object : program_.objects) {
    for (const Cell& cell : object.cells) known.push_back(cell.name);
  }
  tokens_.fail(path.span, fmt::format("unknown location '{}'{}", path.name, suggest(path.name, known)));
}

Observables::Path Observables::read_path() {
  const bool bracketed = tokens_.accept("[");
  const Token& first = tokens_.expect(Token::Kind::Name, "a register, a location or a constant");
  std::string name(first.text);
  while (tokens_.at(".") || tokens_.at("::") || (tokens_.at("[") && tokens_.peek(2).text == "]")) {
    // In a pasted state, `[y]` after a blank is the next location.
    if (tokens_.at("[") && tokens_.peek().span.begin != tokens_.previous().span.end) break;
    name += tokens_.next().text;
    if (!name.ends_with('[')) {
      name += tokens_.expect(Token::Kind::Name, "a member's name").text;
      continue;
    }
    const Token& index = tokens_.next();
    const std::optional<Value> value = index.kind == Token::Kind::Number
                                           ? static_cast<Value>(tokens_.number(index))
                                           : constant(std::string(index.text));
    if (!value) tokens_.fail(index.span, "an index in a condition must be a constant");
    name += fmt::format("{}{}", *value, tokens_.next().text);
  }
  const Span span = first.span.to(tokens_.previous().span);
  if (bracketed) tokens_.expect("]");
  return {std::move(name), span};
}

ThreadId Observables::read_thread() {
  const Token& token = tokens_.next();
  const std::string_view digits = token.text.substr(token.text.starts_with('P') ? 1 : 0);
  const char* const end = digits.data() + digits.size();
  std::size_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc() || stop != end || number >= program_.threads.size()) {
    tokens_.fail(token.span, fmt::format("there is no thread {}: the test has {}, numbered from 0",
                                         token.text, program_.threads.size()));
  }
  tokens_.expect(":");
  return ThreadId(number);
}

Expr Observables::read_register() {
  const ThreadId thread = read_thread();
  const std::size_t number = thread;
  tokens_.accept("%");
  const Path path = read_path();
  std::optional<Observable> local = names_.local(thread, path.name);
  if (!local) {
    tokens_.fail(path.span, fmt::format("thread {} has no register or local '{}'{}", number, path.name,
                                        suggest(path.name, names_.locals(thread))));
  }
  return observe_local(thread, path.name, std::move(*local));
}

Expr Observables::observe_local(ThreadId thread, const std::string& name, Observable local) {
  local.name = fmt::format("{}:{}", std::size_t{thread}, local.name.empty() ? name : local.name);
  if (local.address == 0) local.thread = thread;
  return observe(std::move(local), thread);
}

void Observables::observe_everything() {
  for (std::size_t number = 0; number < program_.threads.size(); ++number) {
    const ThreadId thread(number);
    for (const std::string& name : names_.locals(thread)) {
      if (std::optional<Observable> local = names_.local(thread, name))
        observe_local(thread, name, std::move(*local));
    }
  }
  const auto is_in_a_path = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_.:[]").find(static_cast<char>(c)) != std::string::npos;
  };
  for (const auto& [name, address] : cells_) {
    const bool can_be_typed = !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
                              std::ranges::all_of(name, is_in_a_path);
    if (address != 0 && can_be_typed) observe_cell(std::string(name), address);
  }
}

Expr Observables::observe_cell(const std::string& name, Value address) {
  const Cell& cell = *program_.cell_at(address);
  return observe({.name = name, .type = cell.type, .is_pointer = cell.is_pointer, .address = address},
                 program_.threads.size());
}

Expr Observables::observe(Observable observable, std::size_t rank) {
  const auto [found, fresh] = entry_named_.emplace(observable.name, entries_.size());
  observable.listed = false;
  if (fresh) entries_.push_back({std::move(observable), rank});
  Observable& entry = entries_[found->second].observable;
  entry.listed = entry.listed || listing_;
  return Expr::of(RegisterId(found->second), entry.type);
}

}  // namespace fenceline::parse
