#include "translate/cpus/locations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "parse/assembly/architecture.hpp"
#include "support/lower_case.hpp"

namespace fenceline::cpus {

using columns::refuse;

std::string_view type_name(IntType type) {
  if (type.bits == 64) return type.is_signed ? "int64_t" : "uint64_t";
  return type == unsigned_type ? "uint32_t" : "int";
}

Locations::Locations(const Program& program, const std::vector<columns::ThreadCode>& threads)
    : program_(program), is_whole_(program.objects.size()) {
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    const Body& body = program.bodies[program.threads[thread].body];
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      std::optional<Operation> operation = threads[thread].operations[at];
      if (!operation) continue;
      const Span span = body.code[at].origin.span;
      const Access* const access = access_of(*operation);
      columns::for_each_expression(*operation, [&](const Expr& expression) {
        const bool names_cell =
            access != nullptr && &expression == &access->address && expression.is_constant();
        names_cell ? note_used(expression.value, span) : note_taken(expression, span);
      });
    }
    for (const auto& [id, value] : program.threads[thread].initial) {
      if (threads[thread].live[0][id]) note_taken(value, {});
    }
  }
  note_condition();
  give_names();
}

void Locations::note_condition() {
  const Condition& condition = program_.condition;
  for (const Observable& observed : condition.observed) {
    if (!observed.thread) note_used(observed.address, condition.span);
  }
  note_taken(condition.proposition, condition.span);
  note_taken(condition.filter, condition.span);
}

void Locations::note_taken(const Expr& expression, Span span) {
  if (is_address(expression)) note_taken(expression.value, span);
  for (const Expr& operand : expression.operands) note_taken(operand, span);
}

void Locations::note_taken(Value address, Span span) {
  if (!is_address(address) || is_whole_[object_of(address)]) return;
  const std::size_t index = object_of(address);
  const Object& object = program_.objects[index];
  is_whole_[index] = true;
  for (std::size_t i = 0; i < object.cells.size(); ++i) {
    const Cell& cell = object.cells[i];
    const bool fits = cell.type == object.cells[0].type && cell.type.bits >= 32 && !cell.is_pointer &&
                      cell.offset == static_cast<Value>(i) * cell.type.bytes();
    if (!fits && object.cells.size() > 1)
      refuse(program_, span,
             fmt::format("an address in '{}', which is no array of int or long,", object.name));
    note_used(address_of(index, cell.offset), span);
  }
}

void Locations::note_used(Value address, Span span) {
  const Cell* const cell = program_.cell_at(address);
  if (cell == nullptr) refuse(program_, span, "an access outside every variable");
  if (cell->start != Cell::Start::Given)
    refuse(program_, span, fmt::format("'{}', which starts with no value,", cell->name));
  if (!used_.insert(address).second || !cell->is_pointer) return;
  if (is_address(cell->initial) && cell->initial % object_stride != 0)
    refuse(program_, span, fmt::format("'{}', which starts as a pointer into an array,", cell->name));
  note_taken(cell->initial, span);
}

void Locations::give_names() {
  columns::NamePool pool;
  // herd7 takes these for instructions or words of its own.
  for (const char* const word : {"lock", "add", "inc", "dec", "ret", "nop", "NOP", "mov", "cmp", "jmp", "shl",
                                 "final", "filter", "with", "fault", "locations", "tag", "pte", "pa"})
    pool.take(word);
  const auto take = [&](const std::string& wanted) {
    // x86 names locations in its operands, where a register would win.
    const bool is_register = parse::assembly::x86_architecture.find_register(lower_case(wanted)).has_value();
    return pool.take(is_register ? wanted + "_2" : wanted);
  };
  for (const Value address : used_) {
    const Object& object = program_.objects[object_of(address)];
    const bool is_array = is_whole_[object_of(address)] && object.cells.size() > 1;
    if (start_of(address) == address)
      names_[address] = take(is_array ? object.name : program_.cell_at(address)->name);
  }
}

Value Locations::start_of(Value address) const {
  return is_whole_[object_of(address)] ? address_of(object_of(address)) : address;
}

std::string Locations::name_of_cell(Value address) const {
  const std::vector<Cell>& cells = program_.objects[object_of(address)].cells;
  if (!is_whole_[object_of(address)] || cells.size() == 1) return name(address);
  return fmt::format("{}[{}]", name(start_of(address)), program_.cell_at(address) - cells.data());
}

std::vector<std::string> Locations::declarations() const {
  std::vector<std::string> all;
  for (const auto& [start, its_name] : names_) {
    const Cell& cell = *program_.cell_at(start);
    const std::vector<Cell>& cells = program_.objects[object_of(start)].cells;
    if (cell.is_pointer) {
      all.push_back(
          fmt::format("int *{}={};", its_name,
                      is_address(cell.initial) ? "&" + name(cell.initial) : std::to_string(cell.initial)));
    } else if (is_whole_[object_of(start)] && cells.size() > 1) {
      std::vector<Value> values;
      std::ranges::transform(cells, std::back_inserter(values), &Cell::initial);
      all.push_back(fmt::format("{} {}[{}]={{{}}};", type_name(cell.type), its_name, cells.size(),
                                fmt::join(values, ",")));
    } else {
      all.push_back(fmt::format("{} {}={};", type_name(cell.type), its_name, cell.initial));
    }
  }
  return all;
}

}  // namespace fenceline::cpus
