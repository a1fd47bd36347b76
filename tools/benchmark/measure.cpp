#include "measure.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace fenceline::bench {
namespace {

constexpr int cannot_start = 127;

[[noreturn]] void become(const std::vector<char*>& words, int output, const Limits& limits) {
  const rlimit cpu{static_cast<rlim_t>(limits.cpu_seconds), static_cast<rlim_t>(limits.cpu_seconds)};
  setrlimit(RLIMIT_CPU, &cpu);
  dup2(output, STDOUT_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  execvp(words.front(), words.data());
  _exit(cannot_start);
}

double seconds(const timeval& time) { return time.tv_sec + time.tv_usec / 1e6; }

}  // namespace

void Measurement::add(const Measurement& next) {
  output += next.output;
  cpu_seconds += next.cpu_seconds;
  peak_mebibytes = std::max(peak_mebibytes, next.peak_mebibytes);
  finished = finished && next.finished;
}

Measurement measure(std::vector<std::string> command, const Limits& limits) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
#ifdef __GLIBC__
  // A child's peak starts at what its parent holds, which includes the freed memory of earlier answers.
  malloc_trim(0);
#endif
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::runtime_error("cannot start a process");
  if (child == 0) become(words, ends[1], limits);
  close(ends[1]);

  Measurement result;
  std::array<char, 65536> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;)
    result.output.append(block.data(), size);
  close(ends[0]);
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  if (WIFEXITED(status) && WEXITSTATUS(status) == cannot_start)
    throw std::runtime_error("cannot run " + command.front());
  result.cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
  result.peak_mebibytes = usage.ru_maxrss / 1024.0;
  // Memory is judged afterwards: a cap on address space would stop a Java peer from starting at all.
  result.finished = WIFEXITED(status) && result.peak_mebibytes <= limits.mebibytes;
  return result;
}

}  // namespace fenceline::bench
