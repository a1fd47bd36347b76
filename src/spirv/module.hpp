#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "spirv/reader.hpp"

namespace fenceline::spirv {

/// Ids are numbered as they first appear in the text.
using Id = std::uint32_t;
inline constexpr Id absent = UINT32_MAX;

struct Operand {
  /// As it was typed: an id has its `%`, and a string its quotes.
  std::string_view text;
  Id id = absent;
};

struct Instruction {
  /// An `OpSpecConstantOp` has the name of its operation. An extended instruction has that of its set and its
  /// own: "GLSL.std.450 FAbs", "Debug DebugLine", "Clspv Kernel", or just "NonSemantic".
  std::string op;
  Id result = absent;
  Id type = absent;
  /// Those that follow.
  std::vector<Operand> operands;
  Span span;
};

/// Thrown for what is not supported. In a function, it counts only if an execution gets there.
struct Refusal {
  std::string message;
};

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Refusal{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

/// The instructions of a module, and what it says about its ids. It knows the grammar of no instruction, so
/// each way to read an operand checks it, and throws `Error`.
class Module {
 public:
  explicit Module(const Assembly& assembly);

  const Assembly& assembly;
  std::vector<Instruction> instructions;
  /// Without their semicolons.
  std::vector<Span> comments;

  [[nodiscard]] std::size_t id_count() const { return spellings_.size(); }
  [[nodiscard]] std::string_view spelling(Id id) const { return spellings_[id]; }
  [[nodiscard]] Id find(std::string_view spelling) const;
  /// Null if there is none.
  [[nodiscard]] const Instruction* definition(Id id) const { return definitions_[id]; }

  /// Of an id, or of a member of a struct. Empty if it has none.
  [[nodiscard]] std::string name(Id id, std::uint32_t member = absent) const;
  void set_name(Id id, std::uint32_t member, std::string name) { names_[{id, member}] = std::move(name); }

  /// The operand of a decoration, which is empty if it takes none.
  [[nodiscard]] std::optional<std::string_view> decoration(Id id, std::string_view kind,
                                                           std::uint32_t member = absent) const;
  [[nodiscard]] std::optional<std::uint32_t> decoration_number(Id id, std::string_view kind,
                                                               std::uint32_t member = absent) const;

  [[nodiscard]] Id id(const Instruction& instruction, std::size_t index) const;
  [[nodiscard]] std::string_view word(const Instruction& instruction, std::size_t index) const;
  [[nodiscard]] std::uint32_t number(const Instruction& instruction, std::size_t index) const;
  [[nodiscard]] std::string string(const Instruction& instruction, std::size_t index) const;
  /// Of an operand that is the id of an `OpString`, or of an `OpConstant`. Debug information need not be
  /// right, so anything else gives an empty string, or 0.
  [[nodiscard]] std::string string_at(const Instruction& instruction, std::size_t index) const;
  [[nodiscard]] std::uint32_t number_at(const Instruction& instruction, std::size_t index) const;
  /// The definition of such an operand, if it is an `op`.
  [[nodiscard]] const Instruction* follow(const Instruction& instruction, std::size_t index,
                                          std::string_view op) const;

  [[nodiscard]] Error error(Span span, const std::string& message) const;
  /// About the module as a whole.
  [[nodiscard]] Error error(const std::string& message) const;

 private:
  std::vector<Operand> split();
  Id intern(std::string_view spelling);
  [[nodiscard]] Span span_of(std::string_view text) const;
  void group(std::span<const Operand> words);
  void normalize(Instruction& instruction) const;
  void note(const Instruction& instruction);
  void decorate(Id id, std::uint32_t member, const Instruction& instruction, std::size_t first);
  void copy_decorations(Id group, Id id, std::uint32_t member);

  struct Decoration {
    const Instruction* instruction;
    /// The index of its operand.
    std::size_t operand;
  };
  using Target = std::pair<Id, std::uint32_t>;

  std::unordered_map<std::string_view, Id> ids_;
  std::vector<std::string_view> spellings_;
  std::vector<const Instruction*> definitions_;
  std::map<Target, std::string> names_;
  std::map<Target, std::map<std::string_view, Decoration>> decorations_;
};

/// Whether a mask such as "Aligned|NonPrivatePointerKHR" has a flag, under any suffix.
bool has_flag(std::string_view mask, std::string_view flag);

}  // namespace fenceline::spirv
