// Each thread is run on sets of objects in place of values, until no jump back and no store adds to a set.

#include "parse/assembly/pointers.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>

namespace fenceline::parse::assembly {
namespace {

class PointerFlow {
 public:
  explicit PointerFlow(const Program& program) : program_(program), at_labels_(program.bodies.size()) {
    result_.in_registers.resize(program.bodies.size());
    for (const Body& body : program.bodies) result_.uses.emplace_back(body.code.size());
    for (std::size_t object = 0; object < program.objects.size(); ++object) {
      for (const Cell& cell : program.objects[object].cells)
        write(target_of(object), of_constant(cell.initial));
    }
  }

  Pointers run() {
    int rounds = 0;
    do {
      if (++rounds > limits::nesting) {
        throw program_.source->error(
            {}, fmt::format("an address passes through more jumps back and stores than the limit of {}",
                            limits::nesting));
      }
      has_grown_ = false;
      for (std::size_t thread = 0; thread < program_.bodies.size(); ++thread) run_thread(thread);
    } while (has_grown_);
    for (std::size_t object = 0; object < program_.objects.size(); ++object)
      result_.in_objects.push_back(read(target_of(object)));
    return std::move(result_);
  }

 private:
  [[nodiscard]] Targets of_constant(Value value) const {
    return object_of(value) < program_.objects.size() ? target_of(object_of(value)) : 0;
  }

  /// `is_met` is set if some part of the expression may be an address.
  Targets of(const Expr& expression, bool& is_met) const {
    Targets found = expression.op == Op::Register ? registers_[expression.value]
                    : expression.is_constant()    ? of_constant(expression.value)
                                                  : 0;
    for (const Expr& operand : expression.operands) found |= of(operand, is_met);
    is_met = is_met || found != 0;
    const bool cancels = (expression.op == Op::BitXor || expression.op == Op::Subtract) &&
                         expression.operands[0] == expression.operands[1];
    return cancels || expression.op == Op::Equal || expression.op == Op::Less ? 0 : found;
  }

  [[nodiscard]] Targets read(Targets objects) const {
    Targets found = 0;
    for (; objects != 0; objects &= objects - 1) found |= contents_.at(std::countr_zero(objects));
    return found;
  }

  void write(Targets objects, Targets value) {
    for (; objects != 0; objects &= objects - 1) add(contents_.at(std::countr_zero(objects)), value, true);
  }

  void add(Targets& known, Targets more, bool needs_another_run) {
    has_grown_ = has_grown_ || (needs_another_run && (more & ~known) != 0);
    known |= more;
  }

  void add(std::vector<Targets>& known, const std::vector<Targets>& more, bool needs_another_run) {
    known.resize(more.size());
    for (std::size_t id = 0; id < more.size(); ++id) add(known[id], more[id], needs_another_run);
  }

  void run_thread(std::size_t thread) {
    const Body& body = program_.bodies[thread];
    std::map<std::size_t, std::vector<Targets>>& at_labels = at_labels_[thread];
    registers_.assign(body.registers, 0);
    for (const auto& [id, value] : program_.threads[thread].initial) registers_[id] = of_constant(value);
    for (std::size_t at = 0; at <= body.code.size(); ++at) {
      if (const auto jumps = at_labels.find(at); jumps != at_labels.end())
        add(registers_, jumps->second, false);
      if (at == body.code.size()) break;
      const Operation& operation = body.code[at].operation;
      run(operation, result_.uses[thread][at]);
      if (const auto* jump = std::get_if<Jump>(&operation))
        add(at_labels[jump->target], registers_, jump->target <= at);
    }
    result_.in_registers[thread] = registers_;
  }

  void run(const Operation& operation, Pointers::Use& use) {
    const auto value = [&](const Expr& expression) { return of(expression, use.handles_address); };
    if (const Access* const access = access_of(operation)) {
      bool is_met = false;
      use.reaches = of(access->address, is_met);
    }
    std::visit(Overloaded{[&](const Assign& assign) { registers_[assign.target] = value(assign.value); },
                          [&](const Load& load) { registers_[load.target] = read(use.reaches); },
                          [&](const Store& store) { write(use.reaches, value(store.value)); },
                          [&](const Update& update) {
                            registers_[update.target] = read(use.reaches);
                            if (update.condition) value(*update.condition);
                            write(use.reaches, value(update.value));
                          },
                          [&](const Jump& jump) { value(jump.condition); }, [](const auto&) {}},
               operation);
  }

  const Program& program_;
  Pointers result_;
  std::array<Targets, 64> contents_{};
  std::vector<Targets> registers_;
  /// For each thread, the registers at the jumps to each instruction.
  std::vector<std::map<std::size_t, std::vector<Targets>>> at_labels_;
  bool has_grown_ = false;
};

}  // namespace

Pointers follow_pointers(const Program& program) { return PointerFlow(program).run(); }

}  // namespace fenceline::parse::assembly
