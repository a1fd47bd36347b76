#include "translate/cpus/test_writer.hpp"

#include <fmt/ranges.h>

#include "lower/lowered_program.hpp"
#include "translate/condition.hpp"
#include "translate/cpus/column.hpp"
#include "translate/refusals.hpp"
#include "translate/spelling.hpp"

namespace fenceline::cpus {
namespace {

struct Format {
  std::string_view header;
  std::unique_ptr<Instructions> (*instructions)(std::size_t);
};

/// In the order of `Vocabulary`.
constexpr auto formats = std::to_array<Format>({{"X86_64", x86_instructions},
                                                {"AArch64", arm_instructions},
                                                {"RISCV", riscv_instructions},
                                                {"PPC", power_instructions}});

class AssemblyWriter {
 public:
  AssemblyWriter(const Program& program, Vocabulary cpu)
      : program_(program),
        cpu_(cpu),
        format_(formats.at(static_cast<std::size_t>(cpu) - static_cast<std::size_t>(Vocabulary::X86))),
        lowered_(program, cpu, 1),
        notes_(lowered_.translation().notes),
        observed_(program.condition.observed.size()) {}

  TranslatedTest run() {
    for (std::size_t thread = 0; thread < lowered_.threads(); ++thread) add_code(ThreadId(thread));
    const Locations locations(program_, threads_);
    declarations_ = {fmt::format("{}", fmt::join(locations.declarations(), " "))};
    for (std::size_t thread = 0; thread < lowered_.threads(); ++thread)
      add_column(ThreadId(thread), locations);
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      const Observable& variable = program_.condition.observed[i];
      if (!variable.thread) observe(i, locations.name_of_cell(variable.address));
    }
    std::string text = fmt::format("{} {}\n", format_.header, program_.name);
    for (const std::string& note : notes_) text += fmt::format("(* {} *)\n", note);
    for (const auto& [from, to] : renamed_) text += fmt::format("(* {} is now {} *)\n", from, to);
    std::erase(declarations_, "");
    const auto name_of_address = [&](const Expr& constant) {
      return locations.is_address(constant) ? name_of_start(constant.value, locations) : "";
    };
    text +=
        fmt::format("{{\n{}\n}}\n{}{}", fmt::join(declarations_, "\n"), columns::lay_out(columns_),
                    columns::write_condition(
                        program_, observed_,
                        {.equals = " = ", .name_of_address = name_of_address, .names_are_addresses = true}));
    return {Test(columns::read_back(program_, std::move(text))), notes_, renamed_};
  }

 private:
  [[nodiscard]] const std::string& name_of_start(Value address, const Locations& locations) const {
    if (locations.start_of(address) != address)
      columns::refuse(program_, program_.condition.span, "an address within an array");
    return locations.name(address);
  }

  /// Assembly has no assertions. A thread goes on past one, so they change no state.
  Body without_assertions(Body body) {
    constexpr std::string_view note = "assertions, and the checks for undefined behaviour, are dropped";
    for (Instruction& instruction : body.code) {
      auto* const assertion = std::get_if<Assert>(&instruction.operation);
      if (assertion == nullptr || assertion->kind == Assert::Kind::Unsupported) continue;
      const bool is_idle = assertion->condition.is_constant() && assertion->condition.value != 0;
      if (!is_idle && std::ranges::count(notes_, note) == 0) notes_.emplace_back(note);
      assertion->condition = Expr::constant(1);
    }
    return body;
  }

  void add_code(ThreadId thread) {
    std::vector<RegisterId> observed;
    for (const Observable& variable : program_.condition.observed) {
      if (variable.thread == thread) observed.push_back(variable.id);
    }
    columns::check_length(program_, lowered_.body(thread));
    const std::vector<Value> initial = lowered_.initial_registers(thread);
    threads_.push_back(columns::specialise(without_assertions(lowered_.body(thread)),
                                           {initial.begin(), initial.end()}, observed, false));
  }

  void observe(std::size_t index, const std::string& name) {
    observed_[index] = name;
    if (const std::string& own = program_.condition.observed[index].name; own != name) renamed_[own] = name;
  }

  void add_column(ThreadId thread, const Locations& locations) {
    const std::unique_ptr<Instructions> out = format_.instructions(thread);
    const columns::ThreadCode& code = threads_[thread];
    const std::vector<Value> initial = lowered_.initial_registers(thread);
    const Allocation allocation = allocate(code, initial, locations, out->can_name_locations());
    write_column({program_, lowered_.body(thread), code,
                  lowered_.translation().bodies[program_.threads[thread].body], cpu_, locations, allocation},
                 *out);
    const auto name = [&](Register id) {
      return fmt::format("{}:{}", std::size_t{thread}, out->name(id, true));
    };
    std::vector<std::string> declared;
    for (const auto& [start, id] : allocation.addresses)
      declared.push_back(fmt::format("{}={};", name(id), locations.name(start)));
    for (std::size_t id = 0; id < initial.size(); ++id) {
      if (!code.live[0][id] || initial[id] == 0) continue;
      const Expr value = Expr::constant(initial[id], long_type);
      declared.push_back(fmt::format(
          "{}={};", name(allocation.registers[id]),
          locations.is_address(value) ? name_of_start(value.value, locations) : std::to_string(value.value)));
    }
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      const Observable& variable = program_.condition.observed[i];
      if (variable.thread != thread) continue;
      observe(i, name(allocation.registers[variable.id]));
      IntType type = allocation.holders[variable.id];
      if (type.bits == 64) type.is_signed = variable.type != IntType{64, false};
      declared.push_back(variable.is_pointer ? fmt::format("int *{};", observed_[i])
                                             : fmt::format("{} {};", type_name(type), observed_[i]));
    }
    declarations_.push_back(fmt::format("{}", fmt::join(declared, " ")));
    std::vector<std::string>& cells = columns_.emplace_back(out->cells());
    cells.insert(cells.begin(), fmt::format("P{}", std::size_t{thread}));
  }

  const Program& program_;
  const Vocabulary cpu_;
  const Format& format_;
  const LoweredProgram lowered_;
  std::vector<std::string> notes_;
  std::vector<columns::ThreadCode> threads_;
  std::vector<std::vector<std::string>> columns_;
  /// A line for the locations, and one for each thread.
  std::vector<std::string> declarations_;
  /// The new name of each observed variable.
  std::vector<std::string> observed_;
  std::map<std::string, std::string> renamed_;
};

}  // namespace

TranslatedTest write_test(const Program& program, Vocabulary cpu) {
  return AssemblyWriter(program, cpu).run();
}

}  // namespace fenceline::cpus
