#pragma once

#include <set>

#include "assemble/builder.hpp"
#include "ptx/reader.hpp"
#include "ptx/syntax.hpp"

namespace fenceline::ptx {

using assemble::BlockId;
using assemble::Registers;
using machine::no_id;
using machine::Opcode;
using machine::PlaceId;
using machine::Register;
using Operands = std::span<const std::uint64_t>;

/// Thrown at an instruction that fenceline lacks. The reason is the whole message.
struct Refusal {
  std::string reason;
};

/// What the code does with a variable, or with some bytes of a kernel's parameter. nvcc declares both as mere
/// bytes, so this is all that tells their types.
struct Usage {
  /// Of the bytes of a parameter.
  DataType type;
  bool is_address = false;
  /// Its source type says that it is no address.
  bool is_number = false;
  /// Of the accesses to it, or through it, unless they differ in size.
  std::optional<DataType> element;
  bool is_mixed = false;

  void note_access(std::optional<DataType> accessed);
};

/// What the functions of a file share while they are translated. Only those that a kernel can reach are.
class Loader {
 public:
  Loader(const Source& file, const Request& options);

  const Source& source;
  const Request& request;
  const Module module;
  machine::GpuProgram program;
  assemble::Draft draft;
  /// By a variable and 0; or by a kernel's parameter and an offset.
  std::map<std::pair<const Symbol*, std::uint64_t>, Usage> usages;
  /// For each global variable, an index into the image's.
  std::map<const Symbol*, std::size_t> globals;
  /// The numbers for `GpuOperation::commutes_as` and `Collective::name`, by what they stand for.
  std::map<std::string, std::size_t> commuting_classes;
  std::map<std::string, int> collective_names;
  bool reads_workspace = false;
  /// What `%reserved_smem_offset_1` points to. Cooperative groups expect this size, and zeros.
  const Symbol tile_memory{.name = "the memory of the tiles", .space = Space::Shared, .size = 288};
  /// The function that tells whether an address is in constant memory, once it is needed.
  std::optional<std::size_t> constant_test;

  /// Adds the kernel to the program, with all that it calls.
  void add_kernel(const Function& kernel);
  /// Gives the variables the types that their uses show.
  void describe_variables();
  /// That of an array of `count`, which is 0 if it has no end; or with no count, of one element.
  machine::TypeId type_for(DataType element, std::optional<std::uint64_t> count);

  /// `is_root` says that it is reached other than by a direct call.
  std::size_t routine_of(const Function& function, bool is_root = false);
  std::size_t routine_of(machine::Builtin builtin);
  std::size_t add_root(const std::string& name, assemble::Body body);
  /// An index into `GpuProgram::shared`. Throws `Refusal`.
  std::size_t shared_index(const Symbol& variable);
  /// An index into `GpuProgram::functions`.
  std::size_t add_function(machine::GpuProgram::Function function);
  /// Throws `Error` if the code has grown too large.
  void count_registers(std::size_t more, Span span);

  /// In the source that `position` tells of; or if there is none, in the PTX itself.
  PlaceId place_of(PositionId position, Span span, const Function* function);

 private:
  void add_globals();
  std::uint64_t initial_value(const Symbol& variable, const Operand& value);
  machine::Variable variable_for(const Symbol& variable);
  std::uint32_t scope_for(std::optional<std::uint32_t> file, std::string_view symbol);
  [[nodiscard]] Frame::Owner owner_of(const std::string& file) const;

  std::map<const Function*, std::size_t> routines_;
  std::map<machine::Builtin, std::size_t> builtins_;
  std::vector<const Function*> untranslated_;
  std::map<const Symbol*, std::size_t> shared_;
  std::map<std::pair<std::optional<std::uint32_t>, const char*>, std::uint32_t> scopes_;
  std::map<std::uint32_t, Frame::Owner> owners_;
  std::vector<PlaceId> places_;
  std::size_t registers_ = 0;
};

/// Where each of a kernel's parameters is among its arguments.
std::vector<machine::Kernel::Parameter> lay_out_parameters(const Function& kernel);

/// The kernel that a file with no host code launches. Throws `Error`.
const Function& chosen_kernel(const Loader& loader);
/// Makes `GpuProgram::launch`, once that kernel has been added. Throws `Error`.
void add_launch(Loader& loader, const Function& kernel);
/// Gives the launch its arguments, its buffers and its dynamic shared memory. Throws `Error`.
void add_arguments(Loader& loader, const Function& kernel, machine::Launch& launch);

}  // namespace fenceline::ptx
