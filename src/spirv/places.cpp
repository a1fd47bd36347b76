#include "spirv/places.hpp"

namespace fenceline::spirv {
namespace {

/// It also ends a walk along debug information that goes in a circle.
constexpr int deepest_scope = 64;

}  // namespace

Locator::Locator(const Module& module, assemble::Places& places, Scopes& scopes, std::string function,
                 assemble::PlaceId call)
    : module_(module),
      places_(places),
      scopes_(scopes),
      function_(std::move(function)),
      call_(call),
      inner_function_(function_),
      inner_call_(call) {}

assemble::PlaceId Locator::add(const std::string& file, const std::string& function, unsigned line,
                               unsigned column, assemble::PlaceId call) {
  const auto [entry, is_new] = scopes_.try_emplace({file, function});
  if (is_new)
    entry->second = places_.add_scope({.file = module_.assembly.rename(file), .function = function});
  return places_.add(entry->second, line, column, call);
}

void Locator::set_line(const std::string& file, unsigned line, unsigned column) {
  if (line != 0 && !file.empty()) current_ = add(file, inner_function_, line, column, inner_call_);
}

std::string Locator::file_of(const Instruction& user, std::size_t index) const {
  const Instruction* const source = module_.follow(user, index, "Debug DebugSource");
  return source == nullptr ? "" : module_.string_at(*source, 0);
}

const Instruction* Locator::function_around(const Instruction& user, std::size_t index) const {
  const Instruction* scope = &user;
  for (int depth = 0; depth < deepest_scope; ++depth) {
    const Instruction* const block = module_.follow(*scope, index, "Debug DebugLexicalBlock");
    if (block == nullptr) break;
    scope = block;
    index = 3;
  }
  return module_.follow(*scope, index, "Debug DebugFunction");
}

assemble::PlaceId Locator::inlined_at(const Instruction& user, std::size_t index, int depth) {
  const Instruction* const call = module_.follow(user, index, "Debug DebugInlinedAt");
  const Instruction* const caller = call == nullptr ? nullptr : function_around(*call, 1);
  if (caller == nullptr || depth == deepest_scope) return call_;
  return add(file_of(*caller, 2), module_.string_at(*caller, 0), module_.number_at(*call, 0), 0,
             inlined_at(*call, 2, depth + 1));
}

bool Locator::note(const Instruction& instruction) {
  const std::string& op = instruction.op;
  if (op == "OpLine") {
    set_line(module_.string_at(instruction, 0), module_.number(instruction, 1),
             module_.number(instruction, 2));
  } else if (op == "Debug DebugLine") {
    set_line(file_of(instruction, 0), module_.number_at(instruction, 1), module_.number_at(instruction, 3));
  } else if (op == "Debug DebugScope") {
    const Instruction* const function = function_around(instruction, 0);
    inner_call_ = inlined_at(instruction, 1, 0);
    inner_function_ =
        function != nullptr && inner_call_ != call_ ? module_.string_at(*function, 0) : function_;
  }
  return op == "OpLine" || op == "OpNoLine" || op == "OpNop" || op == "NonSemantic" ||
         op.starts_with("Debug ") || op.starts_with("Clspv ");
}

assemble::PlaceId Locator::place_of(const Instruction& instruction) {
  if (current_ != assemble::no_id) return current_;
  const Source& source = *module_.assembly.source;
  return add(source.name(), function_, source.line(instruction.span), 0, call_);
}

}  // namespace fenceline::spirv
