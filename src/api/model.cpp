#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fenceline/compare.hpp>
#include <fenceline/model.hpp>
#include <fenceline/suggest.hpp>

#include "cat/model.hpp"

namespace fenceline {
namespace {

enum class Family { Every, C, Gpu, Cpu, Kernel };

struct Builtin {
  std::string_view name;
  Family family;
};

constexpr std::array<Builtin, 12> builtins = {{{"sc", Family::Every},
                                               {"tso", Family::C},
                                               {"rc11", Family::C},
                                               {"cpp20", Family::C},
                                               {"cpp20-strict", Family::C},
                                               {"ptx", Family::Gpu},
                                               {"vulkan", Family::Gpu},
                                               {"x86", Family::Cpu},
                                               {"arm", Family::Cpu},
                                               {"riscv", Family::Cpu},
                                               {"power", Family::Cpu},
                                               {"linux", Family::Kernel}}};

/// Whether a test whose own model is `own` is worth checking under `other`. C is compiled to every CPU, and
/// its litmus tests to GPUs too. GPU code also has a meaning in C. Nothing else is translated.
bool suits(const Builtin& own, const Builtin& other, bool is_program) {
  if (other.family == Family::Every || other.name == own.name) return true;
  if (own.family == Family::Gpu) return other.family == Family::C || other.family == Family::Gpu;
  if (own.family != Family::C) return false;
  return other.family == Family::Gpu ? !is_program : other.family != Family::Kernel;
}

}  // namespace

std::vector<std::string> usual_models(const Test& test) {
  const Builtin& own = *std::ranges::find(builtins, test.default_model(), &Builtin::name);
  std::vector<std::string> names;
  for (const Builtin& other : builtins) {
    if (suits(own, other, test.is_program())) names.emplace_back(other.name);
  }
  return names;
}

Model Model::builtin(std::string_view name, const ModelOptions& options) {
  cat::Model model = cat::compile(
      std::make_shared<const Source>(fmt::format("{}.cat", name), std::string(builtin_text(name))), options,
      cat::Origin::Library);
  model.name = name;
  return Model(std::make_shared<const cat::Model>(std::move(model)));
}

Model Model::load(const std::filesystem::path& path, const ModelOptions& options) {
  return Model(std::make_shared<const cat::Model>(
      cat::compile(std::make_shared<const Source>(Source::read(path)), options, cat::Origin::Disk)));
}

Model Model::parse(std::string_view text, const ModelOptions& options) {
  return Model(std::make_shared<const cat::Model>(cat::compile(
      std::make_shared<const Source>("<model>", std::string(text)), options, cat::Origin::Text)));
}

std::vector<std::string> Model::builtin_names() {
  std::vector<std::string> names;
  names.reserve(builtins.size());
  for (const Builtin& model : builtins) names.emplace_back(model.name);
  return names;
}

std::string_view Model::builtin_text(std::string_view name) {
  const std::vector<std::string> names = builtin_names();
  if (std::ranges::count(names, name) > 0) return cat::library_file(fmt::format("{}.cat", name)).value();
  const std::string hint = suggest(name, names);
  throw Error(fmt::format("there is no built-in model '{}'{}", name,
                          hint.empty() ? fmt::format("; there are {}", fmt::join(names, ", ")) : hint));
}

std::string Model::builtin_text_with_includes(std::string_view name) {
  builtin_text(name);  // Refuses an unknown name.
  return cat::library_file_with_includes(fmt::format("{}.cat", name));
}

std::vector<std::filesystem::path> Model::files() const { return model_->files; }
const std::string& Model::name() const { return model_->name; }
const std::string& Model::title() const { return model_->title; }
std::vector<std::string> Model::variants() const { return model_->variants; }

std::vector<std::string> Model::flags() const {
  std::vector<std::string> names;
  for (const cat::Check& flag : model_->flags) {
    if (std::ranges::count(names, flag.name) == 0) names.push_back(flag.name);
  }
  return names;
}

}  // namespace fenceline
