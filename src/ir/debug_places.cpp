#include "ir/debug_places.hpp"

#include <algorithm>
#include <array>

#include "ir/demangle.hpp"

namespace fenceline::ir {
namespace {

namespace fs = std::filesystem;

/// The operands of every scope.
constexpr std::size_t parent_operand = 1;
constexpr std::size_t name_operand = 2;
/// Of a function.
constexpr std::size_t symbol_operand = 3;

constexpr std::array standard_folders = {"/include/c++/", "/lib/clang/", "/lib64/clang/",  "/lib/gcc/",
                                         "/rustlib/src/", "/rust/deps/", "/usr/src/rustc-"};
constexpr std::array usual_system_folders = {"/usr/include/", "/usr/local/include/", "/usr/lib/"};
/// The C library shares its folder with every other. These are the parts of it that have code or structs, and
/// the target's own part of the C++ library.
constexpr std::array libc_folders = {"c++", "bits", "sys", "gnu", "linux", "asm", "asm-generic"};
constexpr std::array libc_headers = {"ctype.h",     "inttypes.h", "math.h",   "pthread.h", "sched.h",
                                     "semaphore.h", "stdio.h",    "stdlib.h", "string.h",  "strings.h",
                                     "threads.h",   "time.h",     "unistd.h", "wchar.h"};

bool is_of_libc(std::string_view file) {
  if (!file.starts_with(usual_system_folders[0])) return false;
  file.remove_prefix(std::string_view(usual_system_folders[0]).size());
  if (const std::size_t slash = file.find('/'); file.find("-linux-") < slash) file.remove_prefix(slash + 1);
  return std::ranges::count(libc_headers, file) > 0 ||
         std::ranges::count(libc_folders, file.substr(0, file.find('/'))) > 0;
}

Frame::Owner owner_of_file(const std::string& file, const Request& request) {
  const auto is_in = [&](std::string_view folder) { return file.starts_with(folder); };
  const auto has = [&](std::string_view folder) { return file.find(folder) != std::string::npos; };
  if (file == request.units.front().file) return Frame::Owner::User;
  if (is_in(runtime_folder)) return Frame::Owner::Runtime;
  if (is_in("/rustc/") || std::ranges::any_of(standard_folders, has) || is_of_libc(file) ||
      std::ranges::any_of(request.standard_folders, is_in))
    return Frame::Owner::Standard;
  const bool is_system = std::ranges::any_of(usual_system_folders, is_in) ||
                         std::ranges::any_of(request.system_folders, is_in) || has("/.cargo/registry/");
  return is_system ? Frame::Owner::Library : Frame::Owner::User;
}

}  // namespace

DebugPlaces::DebugPlaces(Modules& modules, assemble::Places& places, const Request& request)
    : llvm(modules.llvm), modules_(modules), places_(places), request_(request) {}

std::vector<Node> DebugPlaces::operands_of(MetadataRef node) const {
  if (node == nullptr) return {};
  const Node value = llvm.MetadataAsValue(modules_.context, node);
  std::vector<Node> operands(llvm.GetMDNodeNumOperands(value));
  llvm.GetMDNodeOperands(value, operands.data());
  return operands;
}

Node DebugPlaces::operand(MetadataRef node, std::size_t index) const {
  const std::vector<Node> operands = operands_of(node);
  return index < operands.size() ? operands[index] : nullptr;
}

MetadataRef DebugPlaces::node_in(Node operand) const {
  return operand != nullptr && llvm.IsAMDNode(operand) != nullptr ? llvm.ValueAsMetadata(operand) : nullptr;
}

std::string_view DebugPlaces::string_in(Node operand) const {
  unsigned size = 0;
  const char* const text = operand != nullptr ? llvm.GetMDString(operand, &size) : nullptr;
  return {text, size};
}

const Frame& DebugPlaces::frame_of(MetadataRef file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (!is_new || file == nullptr) return entry->second;
  const auto part = [&](auto get) {
    unsigned size = 0;
    const char* const text = get(file, &size);
    return fs::path(std::string_view(text, size));
  };
  fs::path path = part(llvm.DIFileGetDirectory) / part(llvm.DIFileGetFilename);
  // Clang finds the C++ library by a path that goes up from its own folder, perhaps through links.
  if (path.is_absolute() && path.string().find("/../") != std::string::npos) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (!error) path = real;
  }
  std::string name = path.string();
  while (name.starts_with("./")) name.erase(0, name.find_first_not_of('/', 1));
  entry->second = {.file = name, .owner = owner_of_file(name, request_)};
  return entry->second;
}

std::string_view DebugPlaces::own_name(MetadataRef scope) const {
  return string_in(operand(scope, name_operand));
}

const std::string& DebugPlaces::qualified_name(MetadataRef scope) {
  using enum MetadataKind;
  const auto [entry, is_new] = names_.try_emplace(scope);
  std::string& whole = entry->second;
  if (!is_new || scope == nullptr) return whole;
  const MetadataKind kind = llvm.GetMetadataKind(scope);
  if (kind == File || kind == CompileUnit) return whole;
  if (kind == Subprogram) {
    // Only its symbol says which type and trait a method of Rust's belongs to.
    if (auto path = rust_path_in(string_in(operand(scope, symbol_operand)))) return whole = std::move(*path);
  }
  const std::string& outer = qualified_name(node_in(operand(scope, parent_operand)));
  std::string_view name = own_name(scope);
  // What the user cannot have written is left out: Rust's `{impl#0}`, and the C++ library's `__cxx11`.
  if (name.starts_with("{impl#") || (kind == Namespace && (name == "__cxx11" || name == "__1"))) name = "";
  if (name.starts_with("{closure#")) name = "closure";
  if (const MetadataRef parent = node_in(operand(scope, parent_operand));
      name.starts_with("operator()") && parent != nullptr && llvm.GetMetadataKind(parent) == CompositeType &&
      string_in(operand(parent, name_operand)).empty())
    name = "lambda";
  return whole = outer + (outer.empty() || name.empty() ? "" : "::") + std::string(name);
}

MetadataRef DebugPlaces::function_around(MetadataRef scope) {
  const auto [function, is_new_scope] = functions_.try_emplace(scope, scope);
  MetadataRef& around = function->second;
  while (is_new_scope && around != nullptr && llvm.GetMetadataKind(around) != MetadataKind::Subprogram) {
    const MetadataKind kind = llvm.GetMetadataKind(around);
    const bool is_block = kind == MetadataKind::LexicalBlock || kind == MetadataKind::LexicalBlockFile;
    around = is_block ? node_in(operand(around, parent_operand)) : nullptr;
  }
  return around;
}

std::uint32_t DebugPlaces::scope_of(MetadataRef file, MetadataRef scope) {
  const MetadataRef around = function_around(scope);
  const auto [entry, is_new] = scopes_.try_emplace({file, around});
  if (is_new) {
    Frame frame = frame_of(file);
    frame.function = qualified_name(around);
    entry->second = places_.add_scope(std::move(frame));
  }
  return entry->second;
}

machine::PlaceId DebugPlaces::place_of(MetadataRef location) {
  if (location == nullptr) return machine::no_id;
  if (const auto known = locations_.find(location); known != locations_.end()) return known->second;
  const MetadataRef scope = llvm.DILocationGetScope(location);
  const machine::PlaceId call = place_of(llvm.DILocationGetInlinedAt(location));
  return locations_[location] =
             places_.add(scope_of(llvm.DIScopeGetFile(scope), scope), llvm.DILocationGetLine(location),
                         llvm.DILocationGetColumn(location), call);
}

bool DebugPlaces::is_within(MetadataRef location, std::string_view function) {
  for (; location != nullptr; location = llvm.DILocationGetInlinedAt(location)) {
    if (qualified_name(function_around(llvm.DILocationGetScope(location))) == function) return true;
  }
  return false;
}

machine::PlaceId DebugPlaces::place_of_function(Node function) {
  const MetadataRef scope = llvm.GetSubprogram(function);
  if (scope == nullptr) {
    const Frame frame{.function = name_of_function(function), .owner = owner_of_function(function)};
    return places_.add(places_.add_scope(frame), 0, 0);
  }
  return places_.add(scope_of(llvm.DIScopeGetFile(scope), scope), llvm.DISubprogramGetLine(scope), 0);
}

machine::PlaceId DebugPlaces::place_of_variable(MetadataRef variable) {
  return places_.add(scope_of(llvm.DIVariableGetFile(variable), node_in(operand(variable, 0))),
                     llvm.DIVariableGetLine(variable), 0);
}

std::string DebugPlaces::name_of_function(Node function) {
  const std::string& name = qualified_name(llvm.GetSubprogram(function));
  return name.empty() ? demangled(llvm.name_of(function)) : name;
}

Frame::Owner DebugPlaces::owner_of_function(Node function) {
  if (const MetadataRef scope = llvm.GetSubprogram(function)) return owner_of(scope);
  // Where the others have debug information, this one is the compiler's own, as Rust's `main` is.
  const Module& module = modules_.module_of(function);
  if (module.is_runtime) return Frame::Owner::Runtime;
  return module.has_debug_information ? Frame::Owner::Standard : Frame::Owner::User;
}

Frame::Owner DebugPlaces::owner_of(MetadataRef scope) {
  return frame_of(scope != nullptr ? llvm.DIScopeGetFile(scope) : nullptr).owner;
}

}  // namespace fenceline::ir
