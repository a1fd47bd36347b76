#pragma once

#include "assemble/draft.hpp"
#include "spirv/module.hpp"

namespace fenceline::spirv {

/// Follows the debug information along the instructions of one call of a function.
class Locator {
 public:
  /// What all calls share: the scopes of `assemble::Places`, by file and function.
  using Scopes = std::map<std::pair<std::string, std::string>, std::uint32_t>;

  Locator(const Module& module, assemble::Places& places, Scopes& scopes, std::string function,
          assemble::PlaceId call);

  /// Says whether the instruction is only there to be debugged, or means nothing for another reason.
  bool note(const Instruction& instruction);
  /// A line ends with its block. A block that has none is given the line that led to it.
  void start_block(assemble::PlaceId from) { current_ = from; }
  /// Of the last line that was noted, if there is one.
  [[nodiscard]] assemble::PlaceId current() const { return current_; }
  /// Without debug information, it is a line of the assembly text.
  assemble::PlaceId place_of(const Instruction& instruction);

 private:
  assemble::PlaceId add(const std::string& file, const std::string& function, unsigned line, unsigned column,
                        assemble::PlaceId call);
  void set_line(const std::string& file, unsigned line, unsigned column);
  [[nodiscard]] const Instruction* function_around(const Instruction& user, std::size_t index) const;
  [[nodiscard]] std::string file_of(const Instruction& user, std::size_t index) const;
  assemble::PlaceId inlined_at(const Instruction& user, std::size_t index, int depth);

  const Module& module_;
  assemble::Places& places_;
  Scopes& scopes_;
  /// Of the function itself; and of the one that an optimiser has inlined here.
  std::string function_;
  assemble::PlaceId call_;
  std::string inner_function_;
  assemble::PlaceId inner_call_;
  assemble::PlaceId current_ = assemble::no_id;
};

}  // namespace fenceline::spirv
