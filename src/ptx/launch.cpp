// The launch of a kernel that has no host code.

#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptx/loader.hpp"
#include "ptx/names.hpp"

namespace fenceline::ptx {
namespace {

constexpr std::uint64_t largest_cluster = 16;

Error launch_error(const Loader& loader, const std::string& message) {
  return Error(message, {loader.source.name()});
}

machine::Triple sides_of(const Loader& loader, std::string_view option, const std::vector<unsigned>& given,
                         machine::Triple usual, const machine::Triple& most) {
  if (given.empty()) return usual;
  if (given.size() > usual.size())
    throw launch_error(loader, fmt::format("{} takes up to three numbers", option));
  for (std::size_t axis = 0; axis < usual.size(); ++axis) {
    usual[axis] = axis < given.size() ? given[axis] : 1;
    if (usual[axis] == 0 || usual[axis] > most[axis])
      throw launch_error(loader,
                         fmt::format("{} must be from 1 to {} along {}", option, most[axis], "xyz"[axis]));
  }
  return usual;
}

void note_default(Loader& loader, std::string_view option, const machine::Triple& sides) {
  const std::size_t axes = sides[2] > 1 ? 3 : sides[1] > 1 ? 2 : 1;
  loader.program.defaults.push_back(
      fmt::format("{} {}", option, fmt::join(std::span(sides).first(axes), ",")));
}

}  // namespace

const Function& chosen_kernel(const Loader& loader) {
  const std::string& entry = loader.request.entry;
  std::vector<std::string> names;
  std::vector<const Function*> matches;
  for (const Function& function : loader.module.functions) {
    if (!function.is_kernel || !function.has_body) continue;
    const std::string& name = names.emplace_back(function_name(function.name));
    if (entry == function.name) return function;
    if (entry.empty() || entry == name || entry == bare_name(name)) matches.push_back(&function);
  }
  if (matches.size() == 1) return *matches.front();
  if (names.empty())
    throw launch_error(loader, "the file has no kernel (a template has none until it is instantiated)");
  if (matches.empty()) {
    throw launch_error(loader, fmt::format("the file has no kernel '{}', only {}{}", entry,
                                           fmt::join(names, ", "), suggest(entry, names)));
  }
  // Only their symbols tell overloads apart.
  std::map<std::string, int> uses;
  for (const std::string& name : names) ++uses[name];
  names.clear();
  for (const Function* const match : matches) {
    const std::string name = function_name(match->name);
    names.emplace_back(uses[name] > 1 ? match->name : name);
  }
  throw launch_error(loader, fmt::format("the file has several kernels: choose one of {} with --entry",
                                         fmt::join(names, ", ")));
}

void add_launch(Loader& loader, const Function& kernel) {
  const Request& request = loader.request;
  const machine::Kernel& loaded = loader.program.kernels.front();
  machine::Launch launch{.cluster = kernel.cluster.value_or(machine::Triple{1, 1, 1})};
  launch.groups =
      sides_of(loader, "--groups", request.groups, launch.cluster, {INT32_MAX, UINT16_MAX, UINT16_MAX});
  launch.threads = sides_of(loader, "--threads", request.threads,
                            kernel.threads.value_or(kernel.most_threads.value_or(machine::Triple{32, 1, 1})),
                            {1024, 1024, 64});
  if (kernel.threads && launch.threads != *kernel.threads)
    throw launch_error(
        loader, fmt::format("'{}' requires --threads {}", loaded.name, fmt::join(*kernel.threads, ",")));
  if (machine::volume_of(launch.threads) > loaded.most_threads)
    throw launch_error(
        loader, fmt::format("a block of '{}' can have at most {} threads", loaded.name, loaded.most_threads));
  if (machine::volume_of(launch.cluster) > largest_cluster)
    throw launch_error(loader, fmt::format("a cluster can have at most {} blocks", largest_cluster));
  for (std::size_t axis = 0; axis < launch.groups.size(); ++axis) {
    if (launch.groups[axis] % launch.cluster[axis] != 0) {
      throw launch_error(
          loader, fmt::format("--groups must be a multiple of the cluster of '{}', which is {}", loaded.name,
                              fmt::join(launch.cluster, ",")));
    }
  }
  if (request.groups.empty()) note_default(loader, "--groups", launch.groups);
  if (request.threads.empty() && !kernel.threads) note_default(loader, "--threads", launch.threads);
  add_arguments(loader, kernel, launch);
  launch.is_cooperative = loader.reads_workspace;
  loader.program.launch = launch;
}

}  // namespace fenceline::ptx
