#include "ir/llvm.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fenceline/error.hpp>

#include <map>
#include <mutex>

namespace fenceline::ir {
namespace {

Llvm load_library(const std::filesystem::path& library) {
  // Its symbols stay its own, since Clang's and rustc's may both be loaded.
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) throw Error(fmt::format("cannot load LLVM's library: {}", dlerror()));
  const auto find = [&](const char* symbol, bool is_required) {
    void* const function = dlsym(handle, symbol);
    if (function == nullptr && is_required)
      throw Error(fmt::format("'{}' has no {}: fenceline needs LLVM 14 or later", library.string(), symbol));
    return function;
  };
  Llvm llvm;
  bool is_required = true;
#define FENCELINE_FIND(name, ...) \
  llvm.name = reinterpret_cast<decltype(llvm.name)>(find("LLVM" #name, is_required));
  FENCELINE_LLVM_FUNCTIONS(FENCELINE_FIND)
  is_required = false;
  FENCELINE_NEWER_LLVM_FUNCTIONS(FENCELINE_FIND)
#undef FENCELINE_FIND
  if (llvm.GetVersion != nullptr) llvm.GetVersion(&llvm.version, nullptr, nullptr);
  const auto kind = [&](std::string_view name) {
    return llvm.GetEnumAttributeKindForName(name.data(), name.size());
  };
  llvm.align = kind("align");
  llvm.byval = kind("byval");
  llvm.noundef = kind("noundef");
  return llvm;
}

}  // namespace

const Llvm& Llvm::open(const std::filesystem::path& library) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, Llvm> opened;
  const std::scoped_lock lock(mutex);
  const auto found = opened.find(library);
  return found != opened.end() ? found->second : opened.emplace(library, load_library(library)).first->second;
}

std::string_view Llvm::name_of(Node node) const {
  std::size_t size = 0;
  const char* const text = GetValueName2(node, &size);
  const std::string_view name(text, size);
  // This byte only tells a code generator to leave the name as it is.
  return name.substr(name.starts_with('\1') ? 1 : 0);
}

std::string Llvm::take(char* message) const {
  if (message == nullptr) return {};
  std::string text = message;
  DisposeMessage(message);
  return text;
}

Operation Llvm::operation_of(Node node) const {
  const NodeKind kind = GetValueKind(node);
  if (kind == NodeKind::Instruction) return GetInstructionOpcode(node);
  return kind == NodeKind::Expression ? GetConstOpcode(node) : Operation::None;
}

Node Llvm::without_casts(Node pointer) const {
  const auto is_cast = [&] {
    const Operation operation = operation_of(pointer);
    if (operation != Operation::GetElementPtr) return operation == Operation::BitCast;
    for (int at = 1; at < GetNumOperands(pointer); ++at) {
      const Node index = GetOperand(pointer, at);
      if (GetValueKind(index) != NodeKind::Integer || ConstIntGetZExtValue(index) != 0) return false;
    }
    return true;
  };
  while (is_cast()) pointer = GetOperand(pointer, 0);
  return pointer;
}

Node Llvm::element_of(Node aggregate, unsigned index) const {
  const NodeKind kind = GetValueKind(aggregate);
  return kind == NodeKind::DataArray || kind == NodeKind::DataVector ? GetElementAsConstant(aggregate, index)
                                                                     : GetOperand(aggregate, index);
}

}  // namespace fenceline::ir
