// Each instruction is spelt from the labels that the model would give its events. The text is then read back,
// and must give each thread those same labels.

#include <fenceline/translate.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "parse/languages.hpp"
#include "translate/condition.hpp"
#include "translate/cpus/test_writer.hpp"
#include "translate/groups.hpp"
#include "translate/refusals.hpp"
#include "translate/spelling.hpp"
#include "translate/thread_writer.hpp"

namespace fenceline::columns {
namespace {

/// In our Vulkan model, a larger subgroup only ever adds order.
constexpr int smallest_subgroup = 4;

void append_labels(const InstructionLabels& labels, std::vector<EventLabel>& all) {
  for (const auto& label :
       {labels.leading_fence, labels.first, labels.write, labels.failed_read, labels.trailing_fence}) {
    if (label) all.push_back(*label);
  }
}

class TestWriter {
 public:
  TestWriter(const Program& program, Vocabulary vocabulary)
      : program_(program),
        vocabulary_(vocabulary),
        lowered_(program, vocabulary, subgroup_size_of(program).value_or(smallest_subgroup)),
        locations_(program),
        observed_(program.condition.observed.size()) {}

  TranslatedTest run() {
    for (std::size_t thread = 0; thread < lowered_.threads(); ++thread) add_column(ThreadId(thread));
    check_groups(lowered_, threads_);
    name_observed_cells();
    std::vector<std::string> notes = lowered_.translation().notes;
    std::string text =
        fmt::format("{} {}\n", vocabulary_ == Vocabulary::Ptx ? "PTX" : "Vulkan", program_.name);
    for (const std::string& note : notes) text += fmt::format("// {}\n", note);
    for (const auto& [from, to] : renamed_) text += fmt::format("// {} is now {}\n", from, to);
    std::vector<std::string> declarations = locations_.declarations();
    declarations.insert(declarations.end(), registers_.begin(), registers_.end());
    text += fmt::format("{}{{ {} }}\n{}{}", hardware_lines(program_), fmt::join(declarations, " "),
                        lay_out(columns_), write_condition(program_, observed_));
    return {read_back(std::move(text)), std::move(notes), renamed_};
  }

 private:
  [[nodiscard]] const std::vector<InstructionLabels>& labels_of(ThreadId thread) const {
    return lowered_.translation().bodies[program_.threads[thread].body];
  }

  void observe(std::size_t index, const std::string& name) {
    const Observable& variable = program_.condition.observed[index];
    if (variable.is_pointer) refuse(program_, program_.condition.span, "a pointer in the final state");
    observed_[index] = name;
    if (name != variable.name) renamed_[variable.name] = name;
  }

  void name_observed_cells() {
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      const Observable& variable = program_.condition.observed[i];
      if (variable.thread) continue;
      if (program_.cell_at(variable.address)->start != Cell::Start::Given)
        refuse(program_, program_.condition.span, "the final value of a variable with no initial one");
      observe(i, locations_.use(Expr::constant(variable.address, long_type), program_.condition.span));
    }
  }

  std::vector<RegisterId> name_observed_registers(ThreadId thread, Cells& cells) {
    std::vector<RegisterId> ids;
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      const Observable& variable = program_.condition.observed[i];
      if (variable.thread != thread) continue;
      const std::size_t start = variable.name.find(':') + 1;
      observe(i, variable.name.substr(0, start) + cells.name(variable.id, variable.name.substr(start)));
      ids.push_back(variable.id);
    }
    return ids;
  }

  void add_column(ThreadId thread) {
    const Body& body = lowered_.body(thread);
    check_length(program_, body);
    Cells cells(program_, locations_.pool());
    const std::vector<Value> initial = lowered_.initial_registers(thread);
    std::vector<std::optional<Value>> known(initial.begin(), initial.end());
    const std::optional<RegisterId> any_size = subgroup_size_of(program_) ? std::nullopt : body.subgroup_size;
    if (any_size) known[*any_size].reset();
    // In columns, even a barrier that is never reached says who takes part.
    const bool keeps_branches = program_.traits.notation.layout == Notation::Layout::Columns;
    const ThreadCode& code = threads_.emplace_back(
        specialise(body, known, name_observed_registers(thread, cells), keeps_branches));
    if (any_size && code.live[0][*any_size]) {
      refuse(program_, body.code.empty() ? Span{} : body.code[0].origin.span,
             "code that uses the subgroup size", "add a line such as 'SubgroupSize=32'");
    }
    write_thread(program_, body, code, labels_of(thread), vocabulary_, locations_, cells);
    for (std::size_t id = 0; id < body.registers; ++id) {
      if (!code.live[0][id]) continue;
      const std::string& name = cells.name(RegisterId(id));
      if (initial[id] != 0 || !cells.writes(name))
        registers_.push_back(fmt::format("P{}:{}={};", columns_.size(), name, initial[id]));
    }
    std::vector<std::string>& column = columns_.emplace_back(cells.text());
    column.insert(column.begin(), heading_of(lowered_, thread));
  }

  [[nodiscard]] Test read_back(std::string text) const {
    const std::shared_ptr<const Program> written = columns::read_back(program_, std::move(text));
    const Translation again = translate(*written, vocabulary_);
    for (std::size_t thread = 0; thread < threads_.size(); ++thread)
      compare_labels(ThreadId(thread), again.bodies[thread]);
    return Test(written);
  }

  void compare_labels(ThreadId thread, const std::vector<InstructionLabels>& written) const {
    std::vector<EventLabel> found;
    for (const InstructionLabels& labels : written) append_labels(labels, found);
    std::vector<EventLabel> wanted;
    for (std::size_t at = 0; at < labels_of(thread).size(); ++at) {
      if (!threads_[thread].operations[at]) continue;
      const std::size_t start = wanted.size();
      append_labels(labels_of(thread)[at], wanted);
      for (std::size_t i = start; i < wanted.size(); ++i) {
        if (i >= found.size() || found[i] != wanted[i])
          refuse(program_, lowered_.instruction(thread, at).origin.span, "an operation with these orders");
      }
    }
    if (found.size() != wanted.size()) throw InternalError("the translation has an event too many");
  }

  const Program& program_;
  Vocabulary vocabulary_;
  LoweredProgram lowered_;
  LocationNames locations_;
  std::vector<ThreadCode> threads_;
  std::vector<std::vector<std::string>> columns_;
  /// The declarations of registers.
  std::vector<std::string> registers_;
  /// The new name of each observed variable.
  std::vector<std::string> observed_;
  std::map<std::string, std::string> renamed_;
};

}  // namespace
}  // namespace fenceline::columns

namespace fenceline {

TranslatedTest translate(const Test& test, Language language) {
  const Vocabulary target = parse::traits_of(language).vocabulary;
  if (language != Language::Ptx && language != Language::Vulkan && !is_of_cpu(target))
    throw Error("a test can be translated only to PTX, Vulkan, or the assembly of a CPU");
  const Program& program = test.program();
  const Position file{program.source->name()};
  if (program.is_real())
    throw Error("only a litmus test can be translated, and this is a real program", file);
  if (program.traits.has_queries)
    throw NotExpressible(Error("the queries of a Khronos test cannot be translated", file));
  if (program.language == language) return {test};
  return is_of_cpu(target) ? cpus::write_test(program, target) : columns::TestWriter(program, target).run();
}

}  // namespace fenceline
