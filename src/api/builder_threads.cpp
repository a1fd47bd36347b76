// The code of a built thread. Each operation is written as a statement of C++ or CUDA, or else handed to a
// `ColumnWriter`.

#include <fenceline/builder.hpp>

#include <fmt/format.h>
#include <fenceline/error.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include "api/draft.hpp"

namespace fenceline::build {
namespace {

constexpr std::array scope_names = {"cuda::thread_scope_block", "cuda::thread_scope_device"};

std::string spell(Order order, Scope scope) {
  constexpr std::array names = {"", "relaxed", "acquire", "release", "acq_rel", "seq_cst"};
  require_order(order);
  return fmt::format("{}::memory_order_{}", scope == Scope::System ? "std" : "cuda",
                     names.at(static_cast<std::size_t>(order)));
}

}  // namespace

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
  require_good_name(name, "a register");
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

}  // namespace fenceline::build
