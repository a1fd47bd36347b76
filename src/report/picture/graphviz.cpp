#include "report/picture/graphviz.hpp"

#include <fenceline/error.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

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

}  // namespace

std::string draw(const std::string& graphs) {
  const std::array<File, 3> streams = {temporary(graphs), temporary(""), temporary("")};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> words = {program.data(), format.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error("cannot run Graphviz's 'dot' (" + std::generic_category().message(failure) +
                "): install the package graphviz, or write a .dot file");
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0) throw Error("Graphviz's 'dot' failed: " + contents(streams[2]));
  return contents(streams[1]);
}

}  // namespace fenceline::report
