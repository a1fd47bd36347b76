#include "machine/image.hpp"

#include <fmt/format.h>

#include <utility>

#include "machine/live_registers.hpp"

namespace fenceline::machine {
namespace {

/// Finds the registers that are live in one routine, by walking back from each use.
class Liveness {
 public:
  Liveness(const Image& image, const Routine& routine)
      : image_(image), first_(routine.first), before_(routine.end - first_), live_(before_.size()) {
    std::vector<Register> written = routine.parameters;
    std::vector<std::pair<Register, std::uint32_t>> uses;
    for (std::uint32_t at = first_; at < routine.end; ++at) {
      const Instruction& instruction = image.code[at];
      for (const std::uint32_t next : successors_of(at)) {
        if (next != no_id && next != routine.end) before_.at(next - first_).push_back(at);
      }
      if (instruction.op == Opcode::Loop) continue;
      for (const Register id : operands_of(instruction)) uses.emplace_back(id, at);
      for (const Register id : results_of(instruction)) written.push_back(id);
      if (instruction.op != Opcode::Call && instruction.op != Opcode::Return) continue;
      const Transfer& transfer = image.transfers[instruction.other];
      for (const Register id : transfer.arguments) uses.emplace_back(id, at);
      written.insert(written.end(), transfer.results.begin(), transfer.results.end());
    }
    std::ranges::sort(written);
    std::ranges::sort(uses);
    last_seen_.assign(live_.size(), no_id);
    for (const auto& [id, at] : uses) {
      if (std::ranges::binary_search(written, id)) walk_back(id, at);
      if (kept_ > most_live_in_all) throw too_many_live_registers(image, routine, image.place_of[at]);
    }
  }

  [[nodiscard]] const std::vector<std::vector<Register>>& live() const { return live_; }

 private:
  [[nodiscard]] std::array<std::uint32_t, 2> successors_of(std::uint32_t at) const {
    using enum Opcode;
    const Instruction& instruction = image_.code[at];
    const Opcode op = instruction.op;
    if (op == Return || op == Fail) return {no_id, no_id};
    if (op == Jump) return {instruction.other, no_id};
    if (op == Call) return {at + 1, image_.transfers[instruction.other].landing};
    return {at + 1, op == JumpIf || op == JumpUnless || op == CompareExchange ? instruction.other : no_id};
  }

  [[nodiscard]] bool writes(std::uint32_t at, Register id) const {
    const Instruction& instruction = image_.code[at];
    if (instruction.op == Opcode::Call)
      return std::ranges::count(image_.transfers[instruction.other].results, id) > 0;
    return instruction.op != Opcode::Loop && results_of(instruction).has(id);
  }

  void keep(Register id, std::uint32_t at) {
    std::vector<Register>& live = live_[at - first_];
    if (!live.empty() && live.back() == id) return;
    live.push_back(id);
    ++kept_;
  }

  void walk_back(Register id, std::uint32_t use) {
    for (todo_ = {use}; !todo_.empty();) {
      const std::uint32_t at = todo_.back();
      todo_.pop_back();
      if (std::exchange(last_seen_[at - first_], id) == id) continue;
      const Opcode op = image_.code[at].op;
      if (is_event(op) || op == Opcode::Loop) keep(id, at);
      for (const std::uint32_t from : before_[at - first_]) {
        const Instruction& earlier = image_.code[from];
        const bool is_call = earlier.op == Opcode::Call;
        if (writes(from, id) && !(is_call && image_.transfers[earlier.other].landing == at)) continue;
        if (is_call) keep(id, from);
        todo_.push_back(from);
      }
    }
  }

  const Image& image_;
  std::uint32_t first_;
  std::vector<std::vector<std::uint32_t>> before_;
  std::vector<std::vector<Register>> live_;
  std::size_t kept_ = 0;
  std::vector<Register> last_seen_;
  std::vector<std::uint32_t> todo_;
};

constexpr std::array all_orders = {Order::Plain,   Order::Relaxed, Order::Acquire,
                                   Order::Release, Order::AcqRel,  Order::SeqCst};
/// The last row is for a compare-exchange that fails.
constexpr std::array labelled_opcodes = {Opcode::Load,         Opcode::Store, Opcode::Update,
                                         Opcode::FinishUpdate, Opcode::Fence, Opcode::CompareExchange};

struct LabelTable {
  LabelTable() {
    using Kind = OperationShape::Kind;
    constexpr std::array kinds = {Kind::Load,   Kind::Store, Kind::Update,
                                  Kind::Update, Kind::Fence, Kind::Load};
    for (std::size_t row = 0; row < kinds.size(); ++row) {
      for (const Order order : all_orders) {
        const InstructionLabels events =
            c_events({kinds[row], {.order = row < 2 ? order : std::max(order, Order::Relaxed)}});
        EventLabel label = (is_write(labelled_opcodes[row]) ? events.write : events.first).value();
        label.tags.add(Tag::Failed, labelled_opcodes[row] == Opcode::CompareExchange);
        const auto id = static_cast<LabelId>(std::ranges::find(labels, label) - labels.begin());
        if (id == labels.size()) labels.push_back(label);
        ids[row][static_cast<std::size_t>(order)] = id;
      }
    }
  }

  std::vector<EventLabel> labels;
  std::array<std::array<LabelId, all_orders.size()>, labelled_opcodes.size()> ids{};
};

const LabelTable& label_table() {
  static const LabelTable table;
  return table;
}

}  // namespace

Address Image::add_global(Variable global) {
  const bool is_large = global.size > largest_small_object || global.is_open;
  if (global.size > largest_object)
    throw Error(fmt::format("'{}' has more than the limit of {} bytes", global.name, largest_object));
  if (is_large ? large_globals_ == large_slots : globals.size() + 1 == small_slots / 2)
    throw Error("the program has too many global variables");
  global.address = is_large ? address_in_slot(owner_of_globals, large_globals_++, largest_object)
                            : address_in_slot(owner_of_globals, globals.size() + 1, 0);
  return globals.emplace_back(std::move(global)).address;
}

void Image::finish() {
  std::vector<const Routine*> in_order;
  for (const Routine& routine : routines) {
    if (routine.first != routine.end) in_order.push_back(&routine);
  }
  std::ranges::sort(in_order, {}, &Routine::first);
  live_.clear();
  first_live_.clear();
  for (const Routine* const routine : in_order) {
    first_live_.resize(routine->first, static_cast<std::uint32_t>(live_.size()));
    const Liveness liveness(*this, *routine);
    for (const std::vector<Register>& live : liveness.live()) {
      first_live_.push_back(static_cast<std::uint32_t>(live_.size()));
      live_.insert(live_.end(), live.begin(), live.end());
    }
  }
  first_live_.resize(code.size() + 1, static_cast<std::uint32_t>(live_.size()));
}

LabelId program_label(Opcode op, Order order) {
  const auto* const row =
      std::ranges::find(labelled_opcodes, op == Opcode::CompareExchange ? Opcode::Update : op);
  return label_table().ids.at(row - labelled_opcodes.begin())[static_cast<std::size_t>(order)];
}

LabelId label_of_failure(Order order) { return label_table().ids.back()[static_cast<std::size_t>(order)]; }

const std::vector<EventLabel>& program_labels() { return label_table().labels; }

}  // namespace fenceline::machine
