// The walk over a function's statements: labels, guards, modifiers and refusals.

#include "ptx/translation.hpp"

#include <fmt/format.h>

namespace fenceline::ptx {
namespace {

struct Found {
  Meaning meaning = nullptr;
  /// It only computes, so under a guard it can run anyway, and the warp need not part.
  bool is_pure = false;
};

void count_names(const std::vector<Operand>& operands, std::unordered_map<std::string_view, int>& counts) {
  for (const Operand& operand : operands) {
    ++counts[operand.name];
    count_names(operand.items, counts);
  }
}

Found find_meaning(const Statement& statement) {
  const std::string_view opcode = statement.opcode;
  const bool has_float = std::ranges::any_of(statement.modifiers, [](std::string_view modifier) {
    return look_up(data_types, modifier).value_or(u32).is_float();
  });
  if (const Meaning meaning = has_float ? float_instruction(opcode) : nullptr) return {meaning, true};
  for (const auto find :
       {integer_instruction, bit_instruction, video_instruction, comparison_instruction, move_instruction}) {
    if (const Meaning meaning = find(opcode)) return {meaning, opcode != "div" && opcode != "rem"};
  }
  for (const auto find : {memory_instruction, collective_instruction, control_instruction}) {
    if (const Meaning meaning = find(opcode)) return {meaning, false};
  }
  return {};
}

}  // namespace

Translation::Translation(Loader& owner, const Function& translated)
    : loader(owner), function(translated), out(owner, body_) {}

assemble::Body Translation::run() {
  const PositionId first = function.body.empty() ? no_id : function.body.front().position;
  out.place = loader.place_of(first, function.span, &function);
  const BlockId start = out.add_block();
  const BlockId code = out.add_block();
  out.enter(start);
  out.jump(code);
  out.enter(code);
  receive_parameters();
  for (const Statement& statement : function.body) {
    const Register before = body_.registers;
    translate(statement);
    loader.count_registers(body_.registers - before, statement.span);
  }
  leave();
  return std::move(body_);
}

void Translation::translate(const Statement& statement) {
  statement_ = &statement;
  if (statement.label != nullptr) {
    const BlockId next =
        block_of({.kind = Operand::Kind::Name, .span = statement.span, .name = statement.label->name});
    out.jump(next);
    return out.enter(next);
  }
  out.place = loader.place_of(statement.position, statement.span, &function);
  if (out.block().steps.empty()) out.block().place = out.place;
  modifiers_ = statement.modifiers;
  const Found found = find_meaning(statement);
  std::optional<Register> guard;
  const auto run_if = [&](std::optional<Register> condition, const std::function<void()>& write) {
    condition ? out.when(*condition, write) : write();
  };
  const BlockId block = out.current();
  std::size_t steps = out.block().steps.size();
  try {
    if (statement.guard) guard = read(*statement.guard, pred);
    steps = out.block().steps.size();
    if (found.meaning == nullptr) refuse();
    run_if(found.is_pure ? std::nullopt : guard, [&] {
      found.meaning(*this);
      commit(found.is_pure ? guard : std::nullopt);
    });
  } catch (const Refusal& refusal) {
    writes_.clear();
    out.enter(block);
    out.block().steps.resize(steps);
    out.forbid(guard.value_or(out.constant(1)), FailureKind::Unsupported, refusal.reason);
  }
}

void Translation::commit(std::optional<Register> guard) {
  // A value may be in a register that another of the writes changes.
  for (auto& [target, value] : writes_) {
    if (guard) {
      value = out.select(*guard, value, target);
    } else if (writes_.size() > 1) {
      const Register copy = out.fresh();
      out.move(copy, std::exchange(value, copy));
    }
  }
  for (const auto& [target, value] : writes_) out.move(target, value);
  writes_.clear();
}

Register Translation::at_start(const std::function<Register()>& make) {
  const BlockId block = out.current();
  out.enter(0);
  const PlaceId place = std::exchange(out.place, out.block().place);
  const Register made = make();
  out.place = place;
  out.enter(block);
  return made;
}

BlockId Translation::block_of(const Operand& label) {
  const Symbol* const symbol = label.kind == Operand::Kind::Name ? named(label).symbol : nullptr;
  if (symbol == nullptr || symbol->kind != Symbol::Kind::Label) fail(label.span, "expected a label");
  const auto [entry, is_new] = blocks_.try_emplace(symbol);
  if (is_new) entry->second = out.add_block();
  return entry->second;
}

Register Translation::carry() {
  if (!carry_) {
    carry_ = at_start([&] {
      const Register flag = out.fresh();
      out.move(flag, out.cut(unset, 1));
      return flag;
    });
  }
  return *carry_;
}

bool Translation::has_fence() {
  if (!has_fence_) {
    has_fence_ = std::ranges::any_of(
        function.body, [](const Statement& it) { return it.opcode == "fence" || it.opcode == "membar"; });
  }
  return *has_fence_;
}

bool Translation::is_named_once(const Operand& operand) {
  if (name_counts_.empty()) {
    for (const Statement& statement : function.body) count_names(statement.operands, name_counts_);
  }
  return name_counts_[operand.name] == 1;
}

std::string Translation::name() const {
  std::string whole(statement_->opcode);
  for (const std::string_view modifier : statement_->modifiers) whole.append(".").append(modifier);
  return whole;
}

void Translation::refuse(std::string_view why) const {
  throw Refusal{
      fmt::format("the instruction '{}' is not supported{}{}", name(), why.empty() ? "" : ": ", why)};
}

void Translation::refuse_without(std::string_view example) const {
  refuse(fmt::format("it needs a modifier such as '.{}'", example));
}

bool Translation::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

DataType Translation::type() {
  const std::optional<DataType> found = take(data_types);
  if (!found) refuse_without("u32");
  if (found->bits > 64) refuse();
  return *found;
}

void Translation::skip_cache_hints() {
  std::erase_if(modifiers_,
                [](std::string_view it) { return it.starts_with("L1::") || it.starts_with("L2::"); });
}

void Translation::expect(std::size_t least, std::size_t most) {
  if (!modifiers_.empty()) refuse(fmt::format("'.{}' is not known there", modifiers_.front()));
  most = std::max(least, most);
  if (count() >= least && count() <= most) return;
  const std::string wanted = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
  fail(statement_->span,
       fmt::format("'{}' takes {} operand{}, not {}", name(), wanted, wanted == "1" ? "" : "s", count()));
}

void map_elements(Translation& in, DataType type, const std::function<Register(const Registers&)>& each) {
  Registers whole;
  for (std::size_t index = 1; index < in.count(); ++index) whole.push_back(in.read(index, type));
  Registers results;
  for (unsigned element = 0; element < type.count; ++element) {
    Registers pieces = whole;
    for (Register& id : pieces) id = type.count == 1 ? id : in.out.piece(id, element, type.bits);
    results.push_back(in.out.cut(each(pieces), type.bits));
  }
  in.write(in.out.join(results, type.bits), type);
}

}  // namespace fenceline::ptx
