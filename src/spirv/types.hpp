#pragma once

#include <deque>

#include "machine/image.hpp"
#include "spirv/module.hpp"

namespace fenceline::spirv {

/// A type with its layout. A value of it is the list of its leaves: the scalars, pointers and images in it.
struct Type {
  /// A vector is an array of scalars, and a matrix one of vectors.
  enum class Kind : std::uint8_t { Void, Bool, Integer, Float, Pointer, Image, Array, Struct };
  struct Member {
    const Type* type = nullptr;
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t first_leaf = 0;
    bool is_coherent = false;
  };

  Kind kind = Kind::Void;
  Id id = absent;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::uint64_t leaves = 0;
  int depth = 0;
  /// It is a runtime array, or ends in one. `size` and `leaves` leave that out.
  bool is_open = false;

  /// Of a leaf.
  unsigned bits = 0;
  bool is_signed = false;
  /// An integer of a width that nothing computes with. It is kept in the next that there is.
  bool is_odd = false;

  /// Of an array. For an image, the type of a channel.
  const Type* element = nullptr;
  std::uint64_t count = 0;
  /// Also of a pointer, if it says so.
  std::uint64_t stride = 0;
  bool is_matrix = false;
  /// Each element is a buffer or an image of its own, and only the first `bound` of them exist.
  std::uint64_t bound = 0;

  std::vector<Member> members;

  /// Of a pointer. What it points to may be declared after it.
  std::string_view storage;
  Id pointee = absent;

  /// Of an image: its coordinates, of which the last may be a layer; and its format. A sampler has none.
  unsigned axes = 0;
  bool is_cube = false;
  bool is_arrayed = false;
  std::string_view format;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is_leaf() const { return bits != 0; }
  [[nodiscard]] bool is_scalar() const { return is_leaf() && kind <= Kind::Float; }
  /// What is left without the arrays around it.
  [[nodiscard]] const Type& innermost() const { return is(Kind::Array) ? element->innermost() : *this; }
  /// The number of its elements or members; and the type, the offset and the first leaf of one.
  [[nodiscard]] std::uint64_t parts() const { return is(Kind::Array) ? count : members.size(); }
  [[nodiscard]] Member part(std::uint64_t index) const;
};

struct Leaf {
  const Type* type = nullptr;
  std::uint64_t offset = 0;
  bool is_coherent = false;
};

/// The most that one value may have.
inline constexpr std::uint64_t most_leaves = 1U << 16U;
/// Throws `Refusal` past that.
std::vector<Leaf> leaves_of(const Type& type);

class Types {
 public:
  Types(const Module& module, machine::Image& image) : module_(module), image_(image) {}

  /// Reads an `OpType...`. `length` is that of an array. Throws `Refusal` for one that is not supported.
  void declare(const Instruction& instruction, std::uint64_t length);
  void refuse_uses(Id id, const Refusal& refusal) { refusals_[id] = refusal; }
  [[nodiscard]] const Type& at(Id id, const Instruction& user) const;

  /// `count` is 0 for a runtime array.
  const Type& array_of(const Type& element, std::uint64_t count, std::uint64_t stride);
  const Type& keep(Type type) { return all_.emplace_back(std::move(type)); }

  /// For findings. With a `size`, the type is padded to it.
  machine::TypeId describe(const Type& type, std::uint64_t size = 0);

 private:
  Type read(const Instruction& instruction, std::uint64_t length);
  Type read_scalar(const Instruction& instruction, Type::Kind kind) const;
  Type read_image(const Instruction& instruction) const;
  Type read_struct(const Instruction& instruction);
  const Type& with_matrix_layout(const Type& type, std::uint64_t stride, bool is_row_major);

  const Module& module_;
  machine::Image& image_;
  std::deque<Type> all_;
  std::unordered_map<Id, const Type*> by_id_;
  std::unordered_map<Id, Refusal> refusals_;
  std::map<std::pair<const Type*, std::uint64_t>, machine::TypeId> described_;
};

}  // namespace fenceline::spirv
