#pragma once

#include <deque>
#include <span>
#include <unordered_map>

#include "ir/llvm.hpp"
#include "ir/reader.hpp"

namespace fenceline::ir {

/// One register's share of a value: up to 64 bits of a scalar.
struct Leaf {
  std::uint64_t offset = 0;
  unsigned bits = 0;
};

/// A parsed unit, and how it lays out its types.
class Module {
 public:
  /// Throws `Error`. The context owns what is parsed.
  Module(const Llvm& llvm, ContextRef context, const Unit& unit);

  const Llvm& llvm;
  ModuleRef handle = nullptr;
  std::string file;
  bool is_runtime = false;
  bool has_debug_information = false;

  [[nodiscard]] std::uint64_t size_of(TypeRef type) const;
  [[nodiscard]] unsigned alignment_of(TypeRef type) const { return llvm.ABIAlignmentOfType(layout_, type); }
  /// Of a scalar, or of all lanes of a vector.
  [[nodiscard]] unsigned bits_of(TypeRef type) const { return llvm.SizeOfTypeInBits(layout_, type); }

  /// The members of a struct, the elements of an array, or the lanes of a vector. A scalar has none.
  [[nodiscard]] unsigned count_of(TypeRef type) const;
  [[nodiscard]] TypeRef member_of(TypeRef type, unsigned index) const;
  [[nodiscard]] std::uint64_t offset_of(TypeRef type, unsigned index) const;
  /// The type of a vector's lanes; or a scalar's own.
  [[nodiscard]] TypeRef lane_of(TypeRef type) const;

  /// Throws `Unsupported` for a type that registers cannot hold.
  const std::vector<Leaf>& leaves_of(TypeRef type);

 private:
  LayoutRef layout_ = nullptr;
  std::unordered_map<TypeRef, std::vector<Leaf>> leaves_;
};

/// The modules of one program, and which definition each symbol stands for.
class Modules {
 public:
  explicit Modules(const Llvm& library);
  ~Modules() { llvm.ContextDispose(context); }
  Modules(const Modules&) = delete;
  Modules& operator=(const Modules&) = delete;

  const Llvm& llvm;
  ContextRef context;

  /// Throws `Error`.
  Module& add(const Unit& unit);
  Module& module_of(Node global);

  /// The definition that a mention of a global means. If there is none, it gives the mention.
  Node resolve(Node global);
  /// The program's definition, or else the runtime's; or null.
  [[nodiscard]] Node find(std::string_view symbol) const;
  /// The other way round.
  [[nodiscard]] Node find_in_runtime(std::string_view symbol) const;
  [[nodiscard]] bool has_replaced_allocator() const;

  /// The functions to call before `main`, or after it, in their order.
  std::vector<Node> constructors();
  std::vector<Node> destructors();
  /// Those whose symbols have this text, private ones too.
  [[nodiscard]] std::vector<Node> functions_named_with(std::string_view part) const;

 private:
  using Table = std::unordered_map<std::string_view, Node>;

  void define(Node global, const Module& module);
  std::vector<Node> listed(std::string_view list, std::string_view section);

  std::deque<Module> modules_;
  Table of_program_;
  Table of_runtime_;
  /// Copies of what some library defines, for a compiler to inline.
  Table for_inlining_;
};

}  // namespace fenceline::ir
