#include "report/picture/graphviz.hpp"

#include <fenceline/error.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <thread>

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

/// Starts `dot` on the three streams, in a process group of its own so that a wrapper script can be stopped
/// whole.
pid_t start_dot(const std::array<File, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  // It must not inherit the signals that the caller blocks.
  sigset_t no_signals;
  sigemptyset(&no_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &no_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> words = {program.data(), format.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, program.c_str(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error("cannot run Graphviz's 'dot' (" + std::generic_category().message(failure) +
                "): install the package graphviz, or write a .dot file");
  }
  return child;
}

}  // namespace

std::string draw(const std::string& graphs, const Deadline& deadline) {
  deadline.poll();
  const std::array<File, 3> streams = {temporary(graphs), temporary(""), temporary("")};
  const pid_t child = start_dot(streams);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (const std::optional<Interrupted> interrupted = deadline.interruption()) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      throw Interrupted(*interrupted);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (status != 0) throw Error("Graphviz's 'dot' failed: " + contents(streams[2]));
  return contents(streams[1]);
}

}  // namespace fenceline::report
