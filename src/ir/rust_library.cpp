#include "ir/rust_library.hpp"

#include <algorithm>
#include <array>

namespace fenceline::ir {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> stand_ins = {{
    {"std::sys::sync::mutex::futex::Mutex::lock_contended", "fenceline_rust_lock_contended"},
    // Each thread that ends would take one global lock, to leave the table that explains a stack overflow.
    {"std::sys::pal::unix::stack_overflow::imp::drop_handler", "fenceline_rust_nothing"},
    // They count the rounds of a channel's waits.
    {"std::sync::mpmc::utils::Backoff::spin_light", "fenceline_rust_nothing"},
    {"std::sync::mpmc::utils::Backoff::spin_heavy", "fenceline_rust_nothing"},
}};

/// Threads would let go of these counted handles in every order, and nothing of the user's is dropped with
/// them.
constexpr std::array leaked_handles = {
    "drop_in_place<alloc::sync::Arc<std::thread::scoped::ScopeData, alloc::alloc::Global>>",
    "drop_in_place<std::thread::thread::Thread>", "drop_in_place<std::thread::Thread>"};

/// Each has a loop that waits on a futex until some value changes, and makes no other system call.
constexpr std::array futex_loops = {"std::sys::sync::thread_parking::futex::Parker::park",
                                    "std::sys::sync::rwlock::futex::RwLock::read_contended",
                                    "std::sys::sync::rwlock::futex::RwLock::write_contended"};

/// Each tries its operation, sleeps, and tries again. Without the sleep it is a plain waiting loop.
constexpr std::array channel_loops = {"std::sync::mpmc::list::Channel<T>::recv",
                                      "std::sync::mpmc::array::Channel<T>::recv",
                                      "std::sync::mpmc::array::Channel<T>::send"};

}  // namespace

std::string_view RustLibrary::stand_in_for(Node call, Node callee) {
  const auto is_within = [&](std::string_view function) {
    return places_.is_within(llvm_.InstructionGetDebugLoc(call), function);
  };
  if (llvm_.name_of(callee) == "syscall")
    return std::ranges::any_of(futex_loops, is_within) ? "fenceline_rust_futex_wait" : "";
  const MetadataRef function = llvm_.GetSubprogram(callee);
  if (function == nullptr) return "";
  if (std::ranges::count(leaked_handles, places_.own_name(function)) > 0) return "fenceline_rust_nothing";
  const std::string& name = places_.qualified_name(function);
  if (name == "std::sync::mpmc::context::Context::with")
    return std::ranges::any_of(channel_loops, is_within) && may_channels_spin() ? "fenceline_rust_nothing"
                                                                                : "";
  const auto* const row = std::ranges::find_if(stand_ins, [&](const auto& one) { return one.first == name; });
  return row != stand_ins.end() ? row->second : "";
}

bool RustLibrary::is_park(Node call, Node callee) {
  if (llvm_.GetNumArgOperands(call) != 0) return false;
  const std::string name = places_.name_of_function(callee);
  return name.starts_with("std::thread::") && name.ends_with("::park") && !is_in_library(call);
}

bool RustLibrary::is_in_library(Node instruction) {
  const Node function = llvm_.GetBasicBlockParent(llvm_.GetInstructionParent(instruction));
  return places_.name_of_function(function).starts_with("std::");
}

bool RustLibrary::may_channels_spin() {
  for (const std::string_view timed : {"recv_timeout", "recv_deadline", "send_timeout", "send_deadline"}) {
    if (!modules_.functions_named_with(timed).empty()) return false;
  }
  for (const Node function : modules_.functions_named_with("park")) {
    if (!places_.name_of_function(function).starts_with("std::thread::")) continue;
    for (UseRef use = llvm_.GetFirstUse(function); use != nullptr; use = llvm_.GetNextUse(use)) {
      const Node user = llvm_.GetUser(use);
      if (llvm_.GetValueKind(user) != NodeKind::Instruction || !is_in_library(user)) return false;
    }
  }
  return true;
}

std::vector<Node> RustLibrary::lazy_initializers() {
  std::vector<Node> found = modules_.functions_named_with("3key6enable");
  std::erase_if(found, [&](Node function) {
    return places_.name_of_function(function) != "std::sys::thread_local::guard::key::enable";
  });
  return found;
}

}  // namespace fenceline::ir
