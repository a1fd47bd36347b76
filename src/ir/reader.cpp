#include "ir/reader.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <shared_mutex>
#include <system_error>

#include "ir/linker.hpp"

namespace fenceline::ir {
namespace {

/// A child of `fork` would inherit the locks that another thread holds inside LLVM.
std::shared_mutex library_in_use;

/// What the child says last, if it survives.
constexpr std::string_view is_valid = "\x01";
constexpr std::string_view is_invalid = "\x02";

/// Throws `Error`.
void parse_and_verify(const Llvm& llvm, const Unit& unit) {
  Modules modules(llvm);
  constexpr int return_status = 2;
  char* message = nullptr;
  const bool is_broken = llvm.VerifyModule(modules.add(unit).handle, return_status, &message) != 0;
  std::string text = llvm.take(message);
  text.erase(text.find_last_not_of('\n') + 1);
  if (is_broken) throw Error("invalid LLVM IR: " + text, {unit.file});
}

/// LLVM ends the process on some invalid IR, and damaged bitcode can crash it. So a child process goes first.
/// This gives what the child has printed.
std::string try_in_child(const Llvm& llvm, const Unit& unit) {
  const auto failure = [] {
    return Error("cannot start a process: " + std::generic_category().message(errno));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw failure();
  std::unique_lock lock(library_in_use);
  const pid_t child = fork();
  if (child == 0) {
    // A damaged length can ask for any amount of time.
    constexpr rlim_t most_seconds = 60;
    for (const auto& [resource, most] : {std::pair{RLIMIT_CORE, rlim_t{0}}, {RLIMIT_CPU, most_seconds}}) {
      const rlimit limit{most, most};
      setrlimit(resource, &limit);
    }
    dup2(ends[1], STDERR_FILENO);
    std::string_view verdict = is_valid;
    try {
      parse_and_verify(llvm, unit);
    } catch (const Error&) {
      verdict = is_invalid;
    } catch (...) {
      _exit(1);
    }
    std::ignore = write(STDERR_FILENO, verdict.data(), verdict.size());
    _exit(0);
  }
  lock.unlock();
  close(ends[1]);
  std::string printed;
  std::array<char, 4096> block{};
  for (ssize_t size = 1; size > 0 || (size < 0 && errno == EINTR);) {
    size = ::read(ends[0], block.data(), block.size());
    if (size > 0) printed.append(block.data(), size);
  }
  close(ends[0]);
  if (child < 0) throw failure();
  waitpid(child, nullptr, 0);
  return printed;
}

}  // namespace

void open_library(const std::filesystem::path& library) {
  const std::shared_lock lock(library_in_use);
  Llvm::open(library);
}

void verify(const std::filesystem::path& library, const Unit& unit) {
  open_library(library);
  const Llvm& llvm = Llvm::open(library);
  const std::string printed = try_in_child(llvm, unit);
  if (printed == is_valid) return;
  const std::shared_lock lock(library_in_use);
  if (printed == is_invalid) parse_and_verify(llvm, unit);
  const std::string reason = printed.substr(0, printed.find_first_of("\n\x01\x02"));
  throw Error("invalid LLVM IR: " + (reason.empty() ? "LLVM crashes on it" : reason), {unit.file});
}

machine::Image read(const std::filesystem::path& library, const Request& request) {
  const std::shared_lock lock(library_in_use);
  Modules modules(Llvm::open(library));
  for (const Unit& unit : request.units) modules.add(unit);
  const Node main = modules.find("main");
  if (main == nullptr || modules.llvm.GetValueKind(main) == NodeKind::Variable)
    throw Error("the program has no function 'main': write one that starts its threads",
                {request.units.front().file});
  // A further unit can change what a symbol means, so the translation starts again.
  for (;;) {
    Linker linker(modules, request);
    linker.translate_all();
    const std::vector<Unit> further = request.supply({linker.missing.begin(), linker.missing.end()});
    for (const Unit& unit : further) modules.add(unit);
    if (!further.empty()) continue;
    assemble::assemble(linker.draft);
    linker.describe_locals();
    linker.draft.image.finish();
    return std::move(linker.draft.image);
  }
}

}  // namespace fenceline::ir
