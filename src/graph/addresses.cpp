#include "graph/addresses.hpp"

#include <optional>
#include <set>

namespace fenceline::graph {
namespace {

/// Adds the objects that an address is derived from. False if it may come from memory, and so be anything.
bool objects_of(const Terms& terms, Term address, std::set<Value>& objects, int depth = 0) {
  constexpr int deepest = 12;
  const TermNode& node = terms[address];
  const auto from = [&](std::size_t operand, std::set<Value>& into) {
    return depth < deepest && objects_of(terms, terms.operands(address)[operand], into, depth + 1);
  };
  if (terms.is_constant(address)) {
    if (node.value >= object_stride / 2) objects.insert((node.value - object_stride / 2) / object_stride);
    return true;
  }
  if (node.kind == TermNode::Kind::Select) return from(1, objects) && from(2, objects);
  if (node.op != Op::Add && node.op != Op::Subtract) return false;
  for (const std::size_t side : {0, 1}) {
    if (std::set<Value> bases; from(side, bases) && !bases.empty()) {
      objects.merge(bases);
      return side == 0 || node.op == Op::Add;
    }
  }
  return false;
}

/// An address of the form `start + index * step`.
struct Indexed {
  Value start = 0;
  Term index;
  Value step = 1;
};

std::optional<Indexed> as_indexed(Terms& terms, Term address) {
  const auto is_with_constant = [&](Op op, Term term) {
    return terms[term].op == op && terms[term].type.bits == 64 && terms.is_constant(terms.operands(term)[1]);
  };
  Indexed form{0, address};
  for (; is_with_constant(Op::Add, form.index); form.index = terms.operands(form.index)[0])
    form.start = apply(Op::Add, long_type, form.start, terms[terms.operands(form.index)[1]].value);
  if (is_with_constant(Op::Multiply, form.index)) {
    form.step = terms[terms.operands(form.index)[1]].value;
    form.index = terms.operands(form.index)[0];
  }
  // With an index and a step this small, the address cannot wrap around, nor get from one object to another.
  const bool is_small = terms[form.index].range.bits <= 32 ||
                        terms.apply(Op::Less, {64, false}, form.index, terms.constant(INT32_MAX)) == always;
  const bool is_near = is_small && form.step > 0 && form.step <= 128;
  return is_near && form.start >= object_stride ? std::optional(form) : std::nullopt;
}

/// The cells that an indexed address can reach. Nothing, unless the indices that lead to cells are
/// consecutive, so that one comparison checks the bounds.
std::optional<Destination> elements(const Indexed& form, const Program& program, Terms& terms) {
  const std::size_t object = object_of(form.start);
  if (object >= program.objects.size()) return std::nullopt;
  std::vector<Value> cells;
  for (const Cell& cell : program.objects[object].cells) {
    const Value address = address_of(object, cell.offset);
    if ((address - form.start) % form.step != 0) continue;
    if (!cells.empty() && address != cells.back() + form.step) return std::nullopt;
    cells.push_back(address);
  }
  if (cells.empty()) return std::nullopt;
  const Term from_first =
      terms.apply(Op::Add, long_type, form.index, terms.constant((form.start - cells[0]) / form.step));
  const Term is_inside =
      terms.apply(Op::Less, {64, false}, from_first, terms.constant(static_cast<Value>(cells.size())));
  return Destination{std::move(cells), is_inside};
}

}  // namespace

Destination destination_of(Term address, const Program& program, Terms& terms) {
  if (terms.is_constant(address)) {
    const Value cell = terms[address].value;
    return {{cell}, program.cell_at(cell) != nullptr ? always : never};
  }
  if (const auto form = as_indexed(terms, address)) {
    if (auto destination = elements(*form, program, terms)) return std::move(*destination);
  }
  std::set<Value> objects;
  const bool is_known = objects_of(terms, address, objects);
  Destination destination;
  Term is_inside = is_known ? never : always;
  for (std::size_t object = 0; object < program.objects.size(); ++object) {
    if (is_known && !objects.contains(static_cast<Value>(object))) continue;
    for (const Cell& cell : program.objects[object].cells)
      destination.cells.push_back(address_of(object, cell.offset));
    if (!is_known) continue;
    const Term offset = terms.apply(Op::Subtract, long_type, address, terms.constant(address_of(object)));
    is_inside = terms.either(
        is_inside, terms.apply(Op::Less, {64, false}, offset, terms.constant(program.objects[object].size)));
  }
  destination.is_cell = terms.both(is_inside, terms.is_cell(address));
  return destination;
}

}  // namespace fenceline::graph
