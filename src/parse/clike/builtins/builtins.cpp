#include "parse/clike/builtins/builtins.hpp"

#include "parse/clike/builtins/kernel.hpp"
#include "parse/clike/builtins/locks.hpp"
#include "parse/clike/syntax/words.hpp"
#include "parse/clike/translate/places.hpp"

namespace fenceline::parse::clike {
namespace {

/// The library that only this language has, if there is one.
const Library* own_library(Language language) {
  return language == Language::Cuda ? &cuda_library : language == Language::Glsl ? &glsl_library : nullptr;
}

std::array<const Library*, 3> libraries_of(Language language) {
  if (language == Language::Linux) return {&kernel_accesses, &kernel_synchronization, &standard_helpers};
  return {own_library(language), language == Language::Glsl ? nullptr : &standard_atomics, &standard_helpers};
}

}  // namespace

std::optional<Operand> call_builtin(Context& context, const Call& call) {
  for (const Library* library : libraries_of(context.program.language)) {
    if (library == nullptr) continue;
    if (std::optional<Operand> result = library->call(context, call)) return result;
  }
  return call_lock_function(context, call);
}

std::optional<Operand> call_builtin_method(Context& context, const Call& call, const Operand& self) {
  if (self.type->is_atomic()) return call_atomic_method(context, call);
  if (self.type->is(Type::Kind::Block)) return call_block_method(context, call);
  if (self.type->is(Type::Kind::Array) && is_one_of(call.name, {"size", "length"})) {
    return make_constant(static_cast<Value>(self.type->count), call.span,
                         call.name == "size" ? IntType{64, false} : int_type);
  }
  return call_lock_method(context, call, self);
}

std::vector<std::string> builtin_names(Language language) {
  std::vector<std::string> names;
  for (const Library* library : libraries_of(language)) {
    if (library != nullptr) library->add_names(names);
  }
  add_type_names(names);
  add_value_names(language, names);
  return names;
}

std::vector<std::string> builtin_method_names(const Type& type) {
  std::vector<std::string> names;
  if (type.is_atomic()) add_atomic_method_names(names);
  if (type.is(Type::Kind::Mutex) || type.is(Type::Kind::Guard)) names = {"lock", "try_lock", "unlock"};
  return names;
}

void refuse_known_name(const Context& context, const Name& name) {
  const std::string_view word = name.last;
  if (is_one_of(word, {"float", "double", "half", "__half", "float2", "float4", "vec2", "vec3", "vec4"})) {
    context.fail(name.span, "floating point is not supported: use an integer");
  }
  if (is_one_of(word, {"malloc", "calloc", "realloc", "free", "aligned_alloc", "make_unique", "make_shared",
                       "unique_ptr", "shared_ptr", "vector", "deque", "list", "queue", "string"})) {
    context.fail(
        name.span,
        "'{}' needs the heap, which needs a real compiler, and a litmus test has none: use a shared array",
        word);
  }
  if (is_one_of(word, {"thread", "jthread", "pthread_t", "pthread_create", "thrd_create"})) {
    context.fail(name.span,
                 "threads are not started by calls: write each as 'P0 {{ ... }}', or 'threads(2) {{ ... }}'");
  }
  if (is_one_of(word,
                {"this_grid", "grid_group", "tiled_partition", "coalesced_threads", "binary_semaphore",
                 "counting_semaphore", "latch", "condition_variable", "shared_mutex", "recursive_mutex"})) {
    context.fail(name.span, "'{}' is not supported: write it with atomics, barriers or shuffles", word);
  }
  const bool is_of_kernel = is_kernel_access(word) || is_kernel_synchronization(word) ||
                            (word.ends_with("_t") && kernel_type(word) != nullptr);
  if (is_of_kernel && word != "barrier" && !context.is(Language::Linux)) {
    context.fail(name.span,
                 "'{}' is the Linux kernel's, and is known only in a C test that has no C11 atomics", word);
  }
  for (const Language other : {Language::Cuda, Language::Glsl}) {
    const std::vector<std::string> names = builtin_names(other);
    const std::vector<std::string> own = builtin_names(context.program.language);
    if (std::ranges::count(names, word) > 0 && std::ranges::count(own, word) == 0) {
      const std::string_view language = other == Language::Cuda ? "CUDA" : "GLSL";
      context.fail(name.span, "'{}' is known only in a test whose first word is {}", word, language);
    }
  }
}

}  // namespace fenceline::parse::clike
