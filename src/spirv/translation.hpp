#pragma once

#include <set>

#include "spirv/blocks.hpp"
#include "spirv/number.hpp"
#include "spirv/places.hpp"
#include "spirv/types.hpp"

/// An entry point becomes one routine, with every call inlined, as a driver has it. SPIR-V has no recursion.
/// So what each pointer points to is known as it is read, and private variables can move into registers.
/// Constants are read by the same code as functions are, and fold.
namespace fenceline::spirv {

/// The first four are the storage classes of `VulkanMode`. No other invocation can write the last.
enum class Space : std::uint8_t { Buffer, Workgroup, Image, Output, Own };

/// The memory of an image.
struct Picture {
  /// What a query gives; and what there is room for, which is the same if the user has said it.
  machine::Triple size = {1, 1, 1};
  machine::Triple room = {1, 1, 1};
  bool has_given_size = false;
  /// An array of channels.
  const Type* texel = nullptr;
};

/// The variable or the buffer that a pointer leads into.
struct Root {
  std::string name;
  /// Of a runtime array at its end.
  std::uint64_t length = 0;
  /// There is no memory past that.
  bool is_closed = false;
  std::optional<Picture> picture;
  /// The user has given it values.
  bool is_set = false;
};

/// What is known of a pointer or an image, beyond its address.
struct Reference {
  const Type* pointee = nullptr;
  Space space = Space::Own;
  /// Decorated as `Coherent` or `Volatile`.
  bool is_coherent = false;
  /// Null if the pointer comes from memory, or from a choice between variables.
  const Root* root = nullptr;
  bool is_whole = false;

  /// A pointer may be made from an index that is out of bounds, as long as it is not used.
  struct Check {
    Number holds;
    FailureKind kind;
    std::string reason;
  };
  std::vector<Check> checks;
};

struct Object {
  const Type* type = nullptr;
  /// One for each leaf. A null constant that has too many has none.
  Registers leaves;
  Reference reference;
};

class Partings;
class Translation;
/// Translates `Translation::now`.
using Handler = std::function<void(Translation&)>;
using Handlers = std::unordered_map<std::string, Handler>;

/// The ids of one call of a function, or those of the module.
struct Activation {
  struct Definition {
    Object object;
    const Block* block = nullptr;
  };
  std::unordered_map<Id, Definition> definitions;
  const Block* block = nullptr;
};

class Translation {
 public:
  Translation(Module& module, machine::GpuProgram& gpu);

  Module& module;
  machine::GpuProgram& gpu;
  assemble::Draft draft;
  assemble::Body body;
  Emitter out;
  Types types;
  Locator::Scopes scopes;
  std::deque<Root> roots;

  machine::Launch launch;
  bool has_vulkan_model = false;
  bool names_subgroups = false;

  const Instruction* now = nullptr;
  Activation globals;
  Activation* activation = &globals;
  /// Of the innermost call.
  Partings* partings = nullptr;
  /// For each id of the module that could not be read.
  std::unordered_map<Id, Refusal> refusals;

  /// Translates an instruction that is no declaration, no branch and no call.
  void translate(const Instruction& instruction);
  /// The `key` of an operation of the lanes that are active here.
  Register key_of_lanes();
  /// Counts work, and throws `Error` past the limit.
  void spend(std::uint64_t units);

  // These are about `now`, and throw `Error` if it is not well formed.

  [[nodiscard]] std::size_t count() const { return now->operands.size(); }
  [[nodiscard]] std::string_view word(std::size_t index) const { return module.word(*now, index); }
  [[nodiscard]] std::uint32_t literal(std::size_t index) const { return module.number(*now, index); }
  [[nodiscard]] const Type& type() const;
  const Object& object(Id id);
  const Object& operand(std::size_t index);
  const Object& pointer(std::size_t index);
  /// An operand that is a scalar, a vector or a matrix. Its type says how to read it, unless `kind` does.
  Numbers numbers(std::size_t index);
  Numbers numbers(std::size_t index, Number::Kind kind);
  Number scalar(std::size_t index, Number::Kind kind = Number::Kind::Unsigned);
  /// An integer that must be a constant.
  std::uint64_t constant(std::size_t index);
  /// A scalar of the result's type, to which it still has to give a register.
  Number result_scalar();

  void define(Object object);
  void define(Registers leaves);
  void define(const Numbers& numbers);
  void define_one(const Number& number) { define(Numbers{number}); }

  [[noreturn]] void fail(const std::string& message) const;
  void expect(bool holds, std::string_view what) const;

  Number number_of(Register id, const Type& leaf);
  /// An object of a type, about whose target no more is known than the type says.
  Object object_of(const Type& type, Registers leaves);
  Registers unset_leaves(const Type& type);

 private:
  Handlers handlers_;
  std::uint64_t work_ = 0;
};

Space space_of(std::string_view storage);

// Each file that translates instructions has one of these.

void add_constants(Handlers& handlers);
void add_composites(Handlers& handlers);
void add_operators(Handlers& handlers);
void add_floats(Handlers& handlers);
void add_matrices(Handlers& handlers);
void add_pointers(Handlers& handlers);
void add_accesses(Handlers& handlers);
void add_atomics(Handlers& handlers);
void add_images(Handlers& handlers);
void add_subgroups(Handlers& handlers);

/// A handler that applies a function to the first leaves of the operands, then to the second, and so on. An
/// operand with one leaf goes with all.
Handler componentwise(std::size_t operands, Number::Kind kind,
                      std::function<Number(const Numbers&)> function);

/// Emits the body of the entry point, and of all that it calls.
void translate_entry_point(Translation& in, const Instruction& function);

}  // namespace fenceline::spirv
