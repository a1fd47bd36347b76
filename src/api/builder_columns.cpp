// A built PTX or Vulkan test. The operations of C++ become what a translation makes of them.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fenceline/error.hpp>

#include "api/draft.hpp"
#include "translate/spelling.hpp"

namespace fenceline::build {
namespace {

Mode mode_of(Order order, Scope scope) {
  constexpr std::array scopes = {fenceline::Scope::Workgroup, fenceline::Scope::Device,
                                 fenceline::Scope::System};
  // The two lists of orders are alike.
  return {static_cast<fenceline::Order>(order),
          order == Order::Plain ? fenceline::Scope::None : scopes.at(static_cast<std::size_t>(scope))};
}

}  // namespace

void ColumnWriter::add(const std::string& mnemonic, const std::vector<std::string>& operands) {
  draft_.threads[index_].cells.push_back(
      fmt::format("{}{}{}", mnemonic, operands.empty() ? "" : " ", fmt::join(operands, ", ")));
}

std::string ColumnWriter::make_up(const std::string& stem) {
  Draft::Thread& thread = draft_.threads[index_];
  while (true) {
    const std::string name = stem + std::to_string(thread.made_up++);
    if (!draft_.has_location(name) && std::ranges::count(thread.registers, name) == 0)
      return thread.registers.emplace_back(name);
  }
}

std::string ColumnWriter::operand(const Term& term) {
  if (term.symbol_.empty()) return term.uses_.empty() ? term.in_condition_ : term.in_code_;
  const std::string left = operand(*term.left_);
  std::string result = make_up("_t");
  if (term.symbol_ == "&&" || term.symbol_ == "||") {
    const std::string end = make_up("_L");
    add("setp.ne", {result, left, "0"});
    add(term.symbol_ == "&&" ? "beq" : "bne", {result, "0", end});
    add("setp.ne", {result, operand(*term.right_), "0"});
    add(end + ":");
    return result;
  }
  static const std::map<std::string, std::string> mnemonics = {
      {"+", "add.s32"}, {"-", "sub.s32"},  {"*", "mul.s32"}, {"/", "div.s32"},  {"%", "rem.s32"},
      {"&", "and"},     {"|", "or"},       {"^", "xor"},     {"==", "setp.eq"}, {"!=", "setp.ne"},
      {"<", "setp.lt"}, {"<=", "setp.le"}, {">", "setp.gt"}, {">=", "setp.ge"}};
  add(mnemonics.at(term.symbol_), {result, left, operand(*term.right_)});
  return result;
}

std::string ColumnWriter::access(OperationShape::Kind kind, Order order, Scope scope,
                                 std::string_view function, Order failure) {
  using Kind = OperationShape::Kind;
  if (kind >= Kind::Update) require_order(order);
  require_order(failure);
  const auto cannot_read = [](Order one) { return one == Order::Release || one == Order::AcqRel; };
  if ((kind == Kind::Load && cannot_read(order)) || cannot_read(failure))
    throw Error("a load, or a compare-exchange that fails, cannot release");
  if (kind == Kind::Store && (order == Order::Acquire || order == Order::AcqRel))
    throw Error("a store cannot acquire");
  const OperationShape shape{kind, mode_of(order, scope), mode_of(failure, scope).order};
  if (draft_.vocabulary == Vocabulary::Vulkan && acquires(shape.failure) && !acquires(shape.mode.order))
    throw Error("in Vulkan, a compare-exchange can acquire when it fails only if it does when it succeeds");
  const InstructionLabels labels = events_in(draft_.vocabulary, shape);
  if (labels.leading_fence) add(columns::spell_fence(*labels.leading_fence, draft_.vocabulary));
  return columns::spell_access(labels, draft_.vocabulary, function);
}

void ColumnWriter::fence(Order order, Scope scope) {
  require_order(order);
  const InstructionLabels labels =
      events_in(draft_.vocabulary, {OperationShape::Kind::Fence, mode_of(order, scope)});
  if (labels.first) add(columns::spell_fence(*labels.first, draft_.vocabulary));
}

void ColumnWriter::barrier() {
  if (draft_.vocabulary == Vocabulary::Ptx) return add("bar.sync", {"0"});
  const OperationShape shape{OperationShape::Kind::Barrier, mode_of(Order::AcqRel, Scope::Block)};
  add(columns::spell_control_barrier(vulkan_events(shape).first.value()), {"0"});
}

std::string write_columns(const Draft& draft) {
  const bool in_ptx = draft.vocabulary == Vocabulary::Ptx;
  std::string text = fmt::format("{} {}\n{{\n", in_ptx ? "PTX" : "Vulkan", draft.name);
  for (const auto& [name, initial] : draft.locations) text += fmt::format("  {} = {};\n", name, initial);
  for (const auto& [name, declaration] : draft.aliases) text += fmt::format("  {};\n", declaration);
  std::uint64_t free_block = draft.free_block();
  std::vector<std::vector<std::string>> all;
  for (const Draft::Thread& thread : draft.threads) {
    const std::uint64_t block = thread.block_and_device ? thread.block_and_device->first : free_block++;
    const unsigned device = thread.block_and_device ? thread.block_and_device->second : 0;
    const std::string subgroup = thread.subgroup ? fmt::format("sg {},", *thread.subgroup) : "";
    const std::string heading = in_ptx
                                    ? fmt::format("P{}@cta {},gpu {}", all.size(), block, device)
                                    : fmt::format("P{}@{}wg {},qf {}", all.size(), subgroup, block, device);
    std::vector<std::string>& cells = all.emplace_back(thread.cells);
    cells.insert(cells.begin(), heading);
  }
  return text + "}\n" + columns::lay_out(all);
}

}  // namespace fenceline::build
