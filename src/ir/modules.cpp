#include "ir/modules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace fenceline::ir {
namespace {

/// LLVM's own default aligns a 64-bit integer to 4 bytes.
constexpr const char* usual_layout = "e-i64:64-i128:128-f80:128-n8:16:32:64-S128";
constexpr std::size_t most_leaves = 4096;

/// LLVM's errors start with the file, the line and the column, as ours do.
Error parse_error(const std::string& file, std::string message) {
  while (message.ends_with('\n')) message.pop_back();
  constexpr std::string_view mark = "error: ";
  const std::size_t at = message.find(mark);
  if (!message.starts_with(file) || at == std::string::npos)
    return Error("invalid LLVM IR: " + message, {file});
  Position position{file};
  const char* const end = message.data() + at;
  const char* const rest = std::from_chars(message.data() + file.size() + 1, end, position.line).ptr;
  if (position.line > 0) std::from_chars(rest + 1, end, position.column);
  const std::size_t line_end = std::min(message.find('\n', at), message.size());
  return Error("invalid LLVM IR: " + message.substr(at + mark.size(), line_end - at - mark.size()), position,
               message.substr(std::min(line_end + 1, message.size())));
}

/// The C library calls the program's own version of these, if it has one. For all else it calls its own.
bool is_of_allocator(std::string_view symbol) {
  constexpr std::array names = {"malloc",        "calloc",         "realloc", "free",
                                "aligned_alloc", "posix_memalign", "memalign"};
  constexpr std::array operators = {"_Znw", "_Zna", "_Zdl", "_Zda"};
  return std::ranges::count(names, symbol) > 0 || std::ranges::count(operators, symbol.substr(0, 4)) > 0;
}

}  // namespace

Module::Module(const Llvm& library, ContextRef context, const Unit& unit)
    : llvm(library), file(unit.file), is_runtime(unit.origin == Unit::Origin::Runtime) {
  char* message = nullptr;
  const BufferRef buffer =
      llvm.CreateMemoryBufferWithMemoryRangeCopy(unit.content.data(), unit.content.size(), file.c_str());
  if (llvm.ParseIRInContext(context, buffer, &handle, &message) != 0)
    throw parse_error(file, llvm.take(message));
  if (*llvm.GetDataLayoutStr(handle) == '\0') llvm.SetDataLayout(handle, usual_layout);
  layout_ = llvm.GetModuleDataLayout(handle);
  constexpr int little_endian = 1;
  if (llvm.PointerSize(layout_) != sizeof(machine::Address) || llvm.ByteOrder(layout_) != little_endian) {
    throw Error(fmt::format("it is compiled for {}, but only 64-bit little-endian targets are supported",
                            llvm.GetTarget(handle)),
                {file});
  }
  for (Node function = llvm.GetFirstFunction(handle); function != nullptr && !has_debug_information;
       function = llvm.GetNextFunction(function))
    has_debug_information = llvm.GetSubprogram(function) != nullptr;
  // LLVM 19 to 21 keep what is known of variables in records, which their C interface cannot read.
  if (llvm.DbgRecordGetKind == nullptr && llvm.SetIsNewDbgInfoFormat != nullptr)
    llvm.SetIsNewDbgInfoFormat(handle, 0);
}

std::uint64_t Module::size_of(TypeRef type) const {
  return llvm.TypeIsSized(type) != 0 ? llvm.ABISizeOfType(layout_, type) : 0;
}

unsigned Module::count_of(TypeRef type) const {
  const TypeKind kind = llvm.GetTypeKind(type);
  if (kind == TypeKind::Struct) return llvm.CountStructElementTypes(type);
  if (kind == TypeKind::Array) return llvm.GetArrayLength(type);
  return kind == TypeKind::Vector ? llvm.GetVectorSize(type) : 0;
}

TypeRef Module::member_of(TypeRef type, unsigned index) const {
  return llvm.GetTypeKind(type) == TypeKind::Struct ? llvm.StructGetTypeAtIndex(type, index)
                                                    : llvm.GetElementType(type);
}

std::uint64_t Module::offset_of(TypeRef type, unsigned index) const {
  return llvm.GetTypeKind(type) == TypeKind::Struct ? llvm.OffsetOfElement(layout_, type, index)
                                                    : index * size_of(llvm.GetElementType(type));
}

TypeRef Module::lane_of(TypeRef type) const {
  return llvm.GetTypeKind(type) == TypeKind::Vector ? llvm.GetElementType(type) : type;
}

const std::vector<Leaf>& Module::leaves_of(TypeRef type) {
  using enum TypeKind;
  if (const auto known = leaves_.find(type); known != leaves_.end()) return known->second;
  std::vector<Leaf> leaves;
  const TypeKind kind = llvm.GetTypeKind(type);
  if (kind == Struct || kind == Array || kind == Vector) {
    for (unsigned index = 0; index < count_of(type) && leaves.size() <= most_leaves; ++index) {
      for (const Leaf& leaf : leaves_of(member_of(type, index)))
        leaves.push_back({offset_of(type, index) + leaf.offset, leaf.bits});
    }
  } else if (kind == Integer || kind == Pointer || kind == BFloat || (kind >= Half && kind <= DoubleDouble)) {
    for (unsigned done = 0; done < bits_of(type); done += 64)
      leaves.push_back({done / 8, std::min(bits_of(type) - done, 64U)});
  } else if (kind != Void) {
    throw Unsupported{"a value of the type " + llvm.text_of(type)};
  }
  if (leaves.size() > most_leaves)
    throw Unsupported{fmt::format("a value of more than {} words", most_leaves)};
  return leaves_[type] = std::move(leaves);
}

Modules::Modules(const Llvm& library) : llvm(library), context(llvm.ContextCreate()) {
  // The default prints warnings, and ends the process on an error.
  llvm.ContextSetDiagnosticHandler(
      context, [](void*, void*) {}, nullptr);
}

Module& Modules::add(const Unit& unit) {
  Module& module = modules_.emplace_back(llvm, context, unit);
  for (const auto& [first, next] : {std::pair{llvm.GetFirstFunction, llvm.GetNextFunction},
                                    {llvm.GetFirstGlobal, llvm.GetNextGlobal},
                                    {llvm.GetFirstGlobalAlias, llvm.GetNextGlobalAlias}}) {
    for (Node global = first(module.handle); global != nullptr; global = next(global)) define(global, module);
  }
  return module;
}

void Modules::define(Node global, const Module& module) {
  const Linkage linkage = llvm.GetLinkage(global);
  if (llvm.IsDeclaration(global) != 0 || (linkage >= Linkage::Appending && linkage <= Linkage::Private))
    return;
  Table& table = linkage == Linkage::AvailableExternally ? for_inlining_
                 : module.is_runtime                     ? of_runtime_
                                                         : of_program_;
  const auto [entry, is_new] = table.try_emplace(llvm.name_of(global), global);
  if (is_new || linkage != Linkage::External) return;
  if (llvm.GetLinkage(entry->second) == Linkage::External && !module.is_runtime) {
    throw Error(fmt::format("'{}' is also defined in {}", entry->first, module_of(entry->second).file),
                {module.file});
  }
  entry->second = global;
}

Module& Modules::module_of(Node global) {
  return *std::ranges::find(modules_, llvm.GetGlobalParent(global), &Module::handle);
}

Node Modules::find(std::string_view symbol) const {
  for (const Table* const table : {&of_program_, &of_runtime_, &for_inlining_}) {
    if (const auto found = table->find(symbol); found != table->end()) return found->second;
  }
  return nullptr;
}

Node Modules::find_in_runtime(std::string_view symbol) const {
  const auto found = of_runtime_.find(symbol);
  return found != of_runtime_.end() ? found->second : find(symbol);
}

Node Modules::resolve(Node global) {
  const Linkage linkage = llvm.GetLinkage(global);
  if (linkage == Linkage::Internal || linkage == Linkage::Private) return global;
  const std::string_view symbol = llvm.name_of(global);
  Node definition = find(symbol);
  if (module_of(global).is_runtime && symbol != "main" && !is_of_allocator(symbol)) {
    // There is only one of what a header defines, such as a `type_info`.
    const Node own = find_in_runtime(symbol);
    if (own != nullptr && llvm.GetLinkage(own) == Linkage::External) definition = own;
  }
  return definition != nullptr ? definition : global;
}

bool Modules::has_replaced_allocator() const {
  // A header defines the placement forms, which the runtime lacks.
  return std::ranges::any_of(of_program_, [&](const auto& entry) {
    return is_of_allocator(entry.first) && of_runtime_.contains(entry.first);
  });
}

std::vector<Node> Modules::functions_named_with(std::string_view part) const {
  std::vector<Node> found;
  for (const Module& module : modules_) {
    for (Node function = llvm.GetFirstFunction(module.handle); function != nullptr;
         function = llvm.GetNextFunction(function)) {
      if (llvm.name_of(function).find(part) != std::string_view::npos) found.push_back(function);
    }
  }
  return found;
}

/// Clang lists them in one global. rustc puts each in a section whose name may end in a priority.
std::vector<Node> Modules::listed(std::string_view list, std::string_view section) {
  constexpr std::uint64_t no_priority = 65535;
  std::vector<std::pair<std::uint64_t, Node>> found;
  for (const Module& module : modules_) {
    for (Node global = llvm.GetFirstGlobal(module.handle); global != nullptr;
         global = llvm.GetNextGlobal(global)) {
      const Node value = llvm.GetInitializer(global);
      const char* const own_section = llvm.GetSection(global);
      if (value == nullptr) continue;
      if (llvm.name_of(global) == list) {
        for (int at = 0; at < llvm.GetNumOperands(value); ++at) {
          const Node entry = llvm.GetOperand(value, at);
          if (llvm.GetValueKind(entry) != NodeKind::Struct) continue;
          found.emplace_back(llvm.ConstIntGetZExtValue(llvm.GetOperand(entry, 0)), llvm.GetOperand(entry, 1));
        }
      } else if (const std::string_view name = own_section != nullptr ? own_section : "";
                 name.starts_with(section)) {
        std::uint64_t priority = no_priority;
        if (name.size() > section.size())
          std::from_chars(&name[section.size()] + 1, name.data() + name.size(), priority);
        const unsigned count = module.count_of(llvm.TypeOf(value));
        if (count == 0) found.emplace_back(priority, value);
        for (int at = 0; count > 0 && at < llvm.GetNumOperands(value); ++at)
          found.emplace_back(priority, llvm.GetOperand(value, at));
      }
    }
  }
  std::ranges::stable_sort(found, {}, &std::pair<std::uint64_t, Node>::first);
  std::vector<Node> functions;
  for (const auto& [priority, pointer] : found) {
    const Node function = llvm.without_casts(pointer);
    const NodeKind kind = llvm.GetValueKind(function);
    if (kind == NodeKind::Function || kind == NodeKind::Alias) functions.push_back(function);
  }
  return functions;
}

std::vector<Node> Modules::constructors() { return listed("llvm.global_ctors", ".init_array"); }

std::vector<Node> Modules::destructors() {
  std::vector<Node> functions = listed("llvm.global_dtors", ".fini_array");
  std::ranges::reverse(functions);
  return functions;
}

}  // namespace fenceline::ir
