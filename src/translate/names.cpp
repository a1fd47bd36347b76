#include "translate/names.hpp"

#include <fmt/format.h>

#include <cctype>

namespace fenceline::columns {

void refuse(const Program& program, Span span, std::string_view what, std::string_view advice) {
  throw NotExpressible(program.source->error(
      span, fmt::format("{} cannot be translated{}{}", what, advice.empty() ? "" : ": ", advice)));
}

std::string NamePool::take(std::string_view wanted) {
  std::string stem;
  for (const char c : wanted) {
    if (c != ']') stem += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  }
  if (stem.empty() || std::isdigit(static_cast<unsigned char>(stem[0])) != 0) stem.insert(0, "v");
  std::string name = stem;
  for (int copy = 2; !taken_.insert(name).second; ++copy) name = fmt::format("{}_{}", stem, copy);
  return name;
}

std::string NamePool::take_register() {
  while (true) {
    const auto [name, is_new] = taken_.insert(fmt::format("r{}", next_register_++));
    if (is_new) return *name;
  }
}

LocationNames::LocationNames(const Program& program) : program_(program) {
  // Those that can keep their names choose first.
  for (const bool is_simple : {true, false}) {
    for (std::size_t object = 0; object < program.objects.size(); ++object) {
      for (const Cell& cell : program.objects[object].cells) {
        if ((NamePool().take(cell.name) == cell.name) == is_simple)
          names_[address_of(object, cell.offset)] = pool_.take(cell.name);
      }
    }
  }
}

const std::string& LocationNames::use(const Expr& address, Span span) {
  if (!address.is_constant())
    refuse(program_, span, "an address that is not a constant", "each access must name one location");
  const Cell* const cell = program_.cell_at(address.value);
  if (cell == nullptr) refuse(program_, span, "an access outside every variable");
  if (cell->is_pointer) refuse(program_, span, "a pointer in memory");
  if (cell->start == Cell::Start::Unset || (cell->start == Cell::Start::Any && cell->type == bool_type))
    refuse(program_, span, fmt::format("'{}', which starts with no value,", cell->name));
  used_.insert(address.value);
  return names_.at(address.value);
}

std::vector<std::string> LocationNames::declarations() const {
  std::vector<std::string> all;
  all.reserve(used_.size());
  for (const Value address : used_) {
    const Cell& cell = *program_.cell_at(address);
    all.push_back(fmt::format("{}={};", names_.at(address),
                              cell.start == Cell::Start::Any ? "any" : std::to_string(cell.initial)));
  }
  return all;
}

}  // namespace fenceline::columns
