#include "report/picture/graphviz.hpp"

#include <fenceline/error.hpp>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <thread>

#include "support/process.hpp"

namespace fenceline::report {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Files stand in for pipes, which could fill up, or raise SIGPIPE in the program that embeds the library.
File temporary(const std::string& text) {
  File file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0) {
    throw Error("cannot write a temporary file for Graphviz: " + std::generic_category().message(errno));
  }
  std::rewind(file.get());
  return file;
}

std::string contents(const File& file) {
  std::rewind(file.get());
  std::string text;
  std::array<char, 8192> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get()))
    text.append(block.data(), size);
  return text;
}

/// Gives the exit status of `dot`.
int run_dot(const File& input, const File& output, const File& errors, const Deadline& deadline) {
  // The child must not inherit the signals that the caller blocks.
  const auto unblock_signals = [](auto& /*executor*/) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
  };
  // `dot` may be a script that starts other programs, so the deadline ends a whole process group.
  process::group group;
  // `env` searches the PATH. Boost's own search tries the current folder first, or needs a compiled library.
  process::child dot(process::exe = "/usr/bin/env", process::args = {"dot", "-Tsvg"}, group,
                     process::std_in = input.get(), process::std_out = output.get(),
                     process::std_err = errors.get(), process::extend::on_exec_setup = unblock_signals);
  while (dot.running()) {
    if (const std::optional<Interrupted> interrupted = deadline.interruption()) {
      group.terminate();
      dot.wait();
      throw Interrupted(*interrupted);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  group.detach();
  // If our process ignores SIGCHLD, the system keeps no status, and Boost still has the child as "stopped".
  return WIFSTOPPED(dot.native_exit_code()) ? 0 : dot.exit_code();
}

}  // namespace

std::string draw(const std::string& graphs, const Deadline& deadline) {
  constexpr int not_found = 127;
  deadline.poll();
  const File output = temporary("");
  const File errors = temporary("");
  try {
    const int status = run_dot(temporary(graphs), output, errors, deadline);
    if (status == not_found)
      throw Error("cannot run Graphviz's 'dot': install the package graphviz, or write a .dot file");
    if (status != 0) throw Error("Graphviz's 'dot' failed: " + contents(errors));
  } catch (const process::process_error& error) {
    throw Error("cannot run Graphviz's 'dot': " + error.code().message());
  }
  return contents(output);
}

}  // namespace fenceline::report
