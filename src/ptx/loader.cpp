#include "ptx/loader.hpp"

#include <fmt/format.h>

#include <bit>

#include "ptx/names.hpp"
#include "ptx/translation.hpp"
#include "support/limits.hpp"

namespace fenceline::ptx {

void Usage::note_access(std::optional<DataType> accessed) {
  is_address = true;
  if (!accessed) return;
  is_mixed |= element && element->width() != accessed->width();
  // nvcc copies floats as integers, but never the other way round.
  if (!element || accessed->is_float()) element = accessed;
}

Loader::Loader(const Source& file, const Request& options)
    : source(file), request(options), module(parse(file)), places_(module.positions.size(), no_id) {
  draft.image.owner_of_globals = machine::device_owner;
  for (const auto& [number, name] : module.files) owners_[number] = owner_of(name);
  add_globals();
}

machine::Variable Loader::variable_for(const Symbol& variable) {
  machine::Variable made{.name = variable_name(variable.name), .size = variable.size};
  // A `.loc` before a declaration is that of its function, and tells nothing of the variable.
  if (module.files.empty())
    made.place = draft.places.publish(place_of(no_id, variable.span, nullptr), draft.image);
  return made;
}

void Loader::add_globals() {
  for (const Symbol& symbol : module.symbols) {
    if (symbol.kind != Symbol::Kind::Variable ||
        (symbol.space != Space::Global && symbol.space != Space::Constant))
      continue;
    machine::Variable global = variable_for(symbol);
    global.is_missing = symbol.is_extern;
    // A host may write to `.const` between launches. Strings and tables of virtual functions never change.
    global.is_constant = (symbol.space == Space::Constant && !request.has_host) ||
                         symbol.name.starts_with("$str") || symbol.name.starts_with("_ZTV");
    globals[&symbol] = draft.image.globals.size();
    try {
      const machine::Address address = draft.image.add_global(std::move(global));
      if (!symbol.is_extern) program.symbols.emplace(symbol.name, address);
    } catch (const Error& error) {
      throw source.error(symbol.span, error.message());
    }
  }
  std::uint64_t total = 0;
  for (const Symbol& symbol : module.symbols) {
    if (!globals.contains(&symbol) || symbol.values.empty()) continue;
    const std::uint64_t end = symbol.values.back().first + symbol.type.bytes();
    if ((total += end) > machine::largest_object)
      throw source.error(symbol.span, fmt::format("the initialisers have more than the limit of {} bytes",
                                                  machine::largest_object));
    std::string bytes(end, '\0');
    for (const auto& [offset, value] : symbol.values) {
      std::uint64_t bits = initial_value(symbol, value);
      for (unsigned at = 0; at < symbol.type.bytes(); ++at, bits >>= 8U)
        bytes[offset + at] = static_cast<char>(bits);
    }
    draft.image.globals[globals[&symbol]].bytes = std::move(bytes);
  }
}

std::uint64_t Loader::initial_value(const Symbol& variable, const Operand& value) {
  if (value.is_number()) return value.bits_as(variable.type);
  const Symbol* const target = resolve(module.scopes.front(), value.name, value.span).symbol;
  if (value.kind != Operand::Kind::Name || value.prefix != '\0' ||
      (target == nullptr || (!target->function && !globals.contains(target))))
    throw source.error(value.span, "expected a number, a function, or a '.global' or '.const' variable");
  const machine::Address address =
      value.number + (target->function ? machine::address_of_routine(routine_of(*target->function, true))
                                       : draft.image.globals[globals[target]].address);
  if (value.mask != 0) return (address & value.mask) >> std::countr_zero(value.mask);
  if (variable.type.bits != 64) throw source.error(value.span, "an address needs a type of 64 bits");
  return address;
}

std::size_t Loader::shared_index(const Symbol& variable) {
  if (const auto known = shared_.find(&variable); known != shared_.end()) return known->second;
  const bool is_dynamic = variable.is_extern && variable.size == 0;
  if (is_dynamic && program.dynamic_shared) return shared_[&variable] = *program.dynamic_shared;
  if (variable.size > machine::largest_shared_variable) {
    throw Refusal{fmt::format("'{}' has more than the limit of {} bytes of shared memory",
                              variable_name(variable.name), machine::largest_shared_variable)};
  }
  if (program.shared.size() == machine::most_shared_variables)
    throw Refusal{fmt::format("the kernels have more than the limit of {} shared variables",
                              machine::most_shared_variables)};
  if (is_dynamic) program.dynamic_shared = program.shared.size();
  program.shared.push_back(variable_for(variable));
  program.shared.back().starts_set = &variable == &tile_memory;
  return shared_[&variable] = program.shared.size() - 1;
}

machine::TypeId Loader::type_for(DataType element, std::optional<std::uint64_t> count) {
  machine::Type type{
      .name = std::string(std::ranges::find(data_types, element, &Word<DataType>::meaning)->text),
      .size = element.bytes()};
  if (count) {
    type.element = type_for(element, std::nullopt);
    type.name += "[]";
    type.size *= *count;
  } else {
    type.is_signed = element.is_signed();
    type.is_float = element == f32 || element == f64;
  }
  draft.image.types.push_back(std::move(type));
  return draft.image.types.size() - 1;
}

void Loader::describe_variables() {
  for (const Symbol& symbol : module.symbols) {
    machine::Variable* const variable = globals.contains(&symbol)   ? &draft.image.globals[globals[&symbol]]
                                        : shared_.contains(&symbol) ? &program.shared[shared_[&symbol]]
                                                                    : nullptr;
    if (variable == nullptr || variable->type != no_id) continue;
    const Usage& usage = usages[{&symbol, 0}];
    const bool is_bytes = symbol.type.bits == 8 && !symbol.dimensions.empty();
    if (is_bytes && (!usage.element || usage.is_mixed)) continue;
    const DataType element = is_bytes ? *usage.element : symbol.type;
    variable->type =
        type_for(element, symbol.size == element.bytes() ? std::nullopt
                                                         : std::optional(symbol.size / element.bytes()));
  }
}

std::size_t Loader::routine_of(const Function& function, bool is_root) {
  const auto [entry, is_new] = routines_.try_emplace(&function, draft.bodies.size());
  if (is_new) {
    draft.image.routines.push_back({std::string(function.name), function_name(function.name)});
    draft.bodies.emplace_back();
    if (function.has_body) untranslated_.push_back(&function);
  }
  if (is_root) draft.roots.push_back(entry->second);
  return entry->second;
}

std::size_t Loader::routine_of(machine::Builtin builtin) {
  const auto [entry, is_new] = builtins_.try_emplace(builtin, draft.bodies.size());
  if (is_new) {
    draft.image.routines.push_back({machine::symbol_of(builtin), machine::symbol_of(builtin)});
    draft.bodies.emplace_back();
  }
  return entry->second;
}

std::size_t Loader::add_root(const std::string& name, assemble::Body body) {
  draft.image.routines.push_back({name, name});
  draft.bodies.push_back(std::move(body));
  return draft.roots.emplace_back(draft.bodies.size() - 1);
}

void Loader::add_kernel(const Function& kernel) {
  machine::Kernel made{std::string(kernel.name), function_name(kernel.name), routine_of(kernel, true),
                       lay_out_parameters(kernel), kernel.cluster};
  for (const std::optional<machine::Triple>& bound : {kernel.threads, kernel.most_threads}) {
    if (bound) made.most_threads = std::min(made.most_threads, machine::volume_of(*bound));
  }
  program.kernels.push_back(std::move(made));
  while (!untranslated_.empty()) {
    const Function& function = *untranslated_.back();
    untranslated_.pop_back();
    assemble::Body body = Translation(*this, function).run();
    draft.bodies[routines_[&function]] = std::move(body);
  }
}

std::size_t Loader::add_function(machine::GpuProgram::Function function) {
  program.functions.push_back(std::move(function));
  return program.functions.size() - 1;
}

void Loader::count_registers(std::size_t more, Span span) {
  if ((registers_ += more) > limits::unrolled_instructions)
    throw source.error(span, fmt::format("the code has more than the limit of {} operations",
                                         limits::unrolled_instructions));
}

Frame::Owner Loader::owner_of(const std::string& file) const {
  // The toolkit is often reached through a link, and the file may be on another machine.
  const auto real = [](const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, error);
    return error ? path.lexically_normal() : resolved;
  };
  const bool is_standard =
      std::ranges::any_of(request.system_folders, [&](const std::filesystem::path& folder) {
        return real(file).string().starts_with((real(folder) / "").string());
      });
  return is_standard ? Frame::Owner::Standard : Frame::Owner::User;
}

std::uint32_t Loader::scope_for(std::optional<std::uint32_t> file, std::string_view symbol) {
  const auto [entry, is_new] = scopes_.try_emplace({file, symbol.data()});
  if (is_new) {
    entry->second = draft.places.add_scope({.file = file ? module.files.at(*file) : source.name(),
                                            .function = function_name(symbol),
                                            .owner = file ? owners_[*file] : Frame::Owner::User});
  }
  return entry->second;
}

PlaceId Loader::place_of(PositionId position, Span span, const Function* function) {
  std::string_view symbol = function != nullptr ? function->name : "";
  if (position == no_id || !module.files.contains(module.positions[position].file)) {
    // Finding a column takes as long as the line is.
    constexpr std::uint32_t longest_line = 1000;
    const int line = source.line(span);
    const bool is_near = span.begin - source.line_span(line).begin < longest_line;
    return draft.places.add(scope_for(std::nullopt, symbol), line, is_near ? source.column(span) : 0);
  }
  if (places_[position] != no_id) return places_[position];
  const SourcePosition& at = module.positions[position];
  const auto label = module.string_labels.find(at.label);
  if (label != module.string_labels.end() && label->second + at.label_offset < module.strings.size())
    symbol = &module.strings[label->second + at.label_offset];
  const PlaceId call = at.inlined_at == no_id ? no_id : place_of(at.inlined_at, span, function);
  return places_[position] = draft.places.add(scope_for(at.file, symbol), at.line, at.column, call);
}

std::vector<machine::Kernel::Parameter> lay_out_parameters(const Function& kernel) {
  std::vector<machine::Kernel::Parameter> all;
  std::uint64_t end = 0;
  for (const Symbol* const parameter : kernel.parameters) {
    all.push_back({(end + parameter->alignment - 1) & -parameter->alignment, parameter->size});
    end = all.back().offset + parameter->size;
  }
  return all;
}

}  // namespace fenceline::ptx
