#include "measure.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <iterator>
#include <system_error>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "support/process.hpp"

namespace fenceline::bench {
namespace {

double seconds(const timeval& time) { return time.tv_sec + time.tv_usec / 1e6; }

}  // namespace

Measurement measure(const std::vector<std::string>& command, const Limits& limits) {
#ifdef __GLIBC__
  // A child's peak starts at what its parent holds, which includes the freed memory of earlier answers.
  malloc_trim(0);
#endif
  const rlimit cpu{static_cast<rlim_t>(limits.cpu_seconds), static_cast<rlim_t>(limits.cpu_seconds)};
  process::ipstream output;
  std::error_code failure;
  const auto start = std::chrono::steady_clock::now();
  process::child child(
      process::exe = command.front(), process::args = std::vector(command.begin() + 1, command.end()),
      failure, process::std_out = output, process::std_err = process::null,
      process::extend::on_exec_setup = [&](auto&) { setrlimit(RLIMIT_CPU, &cpu); });
  if (failure) throw std::system_error(failure, "cannot run " + command.front());
  Measurement result{std::string(std::istreambuf_iterator<char>(output), {})};

  // Only `wait4` tells what this one child has used.
  child.detach();
  int status = 0;
  rusage usage{};
  wait4(child.id(), &status, 0, &usage);
  result.cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
  result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  result.peak_mebibytes = usage.ru_maxrss / 1024.0;
  // Memory is judged afterwards, since Linux can cap only the address space, and not the memory in use.
  result.finished = WIFEXITED(status) && result.peak_mebibytes <= limits.mebibytes;
  return result;
}

}  // namespace fenceline::bench
