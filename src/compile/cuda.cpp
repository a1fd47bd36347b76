// A CUDA program has two images. nvcc compiles its kernels to PTX, and leaves plain C++ for the host, which
// is loaded as any C++ is.

#include <fmt/format.h>

#include <algorithm>

#include "compile/gpu.hpp"
#include "compile/nvcc.hpp"
#include "compile/nvcc_output.hpp"
#include "parse/languages.hpp"
#include "ptx/reader.hpp"

namespace fenceline::compile {
namespace {

constexpr int largest_block = 1024;

struct Files {
  std::vector<fs::path> cuda;
  std::vector<fs::path> for_host;
};

Files files_of(const ParseOptions& options) {
  Files files;
  const auto add = [&](const fs::path& file) {
    (language_of(file) == Language::Cuda ? files.cuda : files.for_host).push_back(file);
  };
  add(options.file);
  std::ranges::for_each(options.with, add);
  return files;
}

ptx::Request launch_in(const ParseOptions& options) {
  return {
      .groups = options.groups, .threads = options.threads, .entry = options.entry, .values = options.values};
}

/// Every file includes `cuda_runtime.h` first.
fs::path toolkit_headers(const std::set<std::string>& included) {
  for (const std::string& file : included) {
    if (file.ends_with("/cuda_runtime.h")) return fs::path(file).parent_path();
  }
  throw Error("nvcc has not included cuda_runtime.h, so this version of it is not supported");
}

/// PTX has absolute paths. Reports should name a file as the host code does: as it was given or included.
void restore_names(machine::Image& image, const std::set<std::string>& included) {
  std::map<std::string, std::string> names;
  for (machine::Place& place : image.places) names.try_emplace(place.frame.file, place.frame.file);
  for (auto& [in_ptx, name] : names) {
    const auto is_it = [path = fs::path(in_ptx)](const fs::path& file) {
      std::error_code unreadable;
      return file.filename() == path.filename() && fs::equivalent(file, path, unreadable);
    };
    const auto found = std::ranges::find_if(included, is_it);
    if (found == included.end()) continue;
    name = found->starts_with('/') && found->find("/../") != std::string::npos
               ? fs::canonical(*found).string()
               : *found;
    while (name.starts_with("./")) name.erase(0, name.find_first_not_of('/', 1));
  }
  for (machine::Place& place : image.places) place.frame.file = names.at(place.frame.file);
}

/// What it takes to read the PTX of one run of nvcc.
class KernelReader {
 public:
  KernelReader(const Nvcc::Output& output, const ParseOptions& options, bool has_host)
      : file_(options.file), included_(files_marked_in(output.preprocessed)), request_(launch_in(options)) {
    request_.has_host = has_host;
    request_.stands_for_source = true;
    const fs::path folder = toolkit_headers(included_);
    request_.system_folders = {folder, "/usr/include", "/usr/lib"};
    request_.parameter_names = parameter_names_in(output.kernels);
  }

  [[nodiscard]] fs::path headers() const { return fs::canonical(toolkit_headers(included_)); }

  [[nodiscard]] machine::GpuProgram read(const std::string& text) const {
    try {
      machine::GpuProgram gpu = ptx::read(Source(file_ + " (as PTX)", text, limits::ptx_bytes), request_);
      restore_names(gpu.device, included_);
      return gpu;
    } catch (const InternalError&) {
      throw;
    } catch (const Error& error) {
      if (error.position().line > 0) throw;
      throw Error(error.message(), {file_});
    }
  }

 private:
  std::string file_;
  std::set<std::string> included_;
  ptx::Request request_;
};

/// See `runtime/cuda/services.h`. Arrays of bytes are written the same in every version of LLVM.
std::string module_that_describes(const machine::GpuProgram& gpu, int architecture) {
  std::string rows;
  for (const machine::Kernel& kernel : gpu.kernels) {
    const std::uint64_t most = std::min<std::uint64_t>(kernel.most_threads, largest_block);
    for (const std::string& cell : {kernel.symbol, kernel.name, std::to_string(most)}) rows += cell + '\0';
  }
  rows += '\0';
  std::string escaped;
  for (const unsigned char byte : rows) escaped += fmt::format("\\{:02X}", byte);
  return fmt::format(
      "@fenceline_architecture = constant i32 {}\n@fenceline_kernels = constant [{} x i8] c\"{}\"\n",
      architecture, rows.size(), escaped);
}

struct Compiled {
  std::string ptx;
  KernelReader reader;
  machine::GpuProgram gpu;
};

Compiled read_kernels(const Nvcc::Output& output, const ParseOptions& options, bool has_host) {
  const KernelReader reader(output, options, has_host);
  return {output.ptx, reader, reader.read(output.ptx)};
}

Compiled compile_cuda(const ParseOptions& options, const Replacements& replacements) {
  const Files files = files_of(options);
  const bool has_launch = !options.groups.empty() || !options.threads.empty() || !options.entry.empty() ||
                          !options.values.empty();
  const fs::path program = find_nvcc();
  Build build(options, replacements);
  Nvcc nvcc(program, files.cuda, options, build, has_launch ? Nvcc::Goal::Kernels : Nvcc::Goal::HostCode);
  if (!has_launch) ir::open_library(build.clang().library);
  const Nvcc::Output output = nvcc.finish();
  if (files.for_host.empty() && !declares_main(has_launch ? output.preprocessed : output.host_code))
    return read_kernels(output, options, false);

  refuse_launch(options.file, options, "the program has host code, which launches its kernels");
  const KernelReader reader(output, options, true);
  build.use_toolkit(reader.headers());
  build.add_host_code(files.cuda.front(), with_stubs_in(stub_folder, output.host_code), nvcc.host_flags());
  for (const fs::path& file : files.for_host) build.add(file);
  machine::GpuProgram gpu = reader.read(output.ptx);
  build.add_module("kernels.ll", module_that_describes(gpu, architecture_of(output.ptx)));
  gpu.host = std::make_shared<const machine::Image>(build.finish());
  return {output.ptx, reader, std::move(gpu)};
}

/// Those by which host code finds things.
std::set<std::string> symbols_of(const machine::GpuProgram& gpu) {
  std::set<std::string> symbols;
  for (const machine::Kernel& kernel : gpu.kernels) symbols.insert(kernel.symbol);
  for (const auto& [symbol, address] : gpu.symbols) symbols.insert(symbol);
  return symbols;
}

/// With the host code that the program has, unless that no longer finds the kernels: a symbol has the types
/// of the parameters in it, and for an anonymous namespace a hash.
Compiled compile_again(const Program& program, const Replacements& replacements) {
  const ParseOptions& options = program.options;
  if (program.gpu->host) {
    const Build build(options, replacements);
    Nvcc nvcc(find_nvcc(), files_of(options).cuda, options, build, Nvcc::Goal::Ptx);
    Compiled compiled = read_kernels(nvcc.finish(), options, true);
    compiled.gpu.host = program.gpu->host;
    if (symbols_of(compiled.gpu) == symbols_of(*program.gpu)) return compiled;
  }
  return compile_cuda(options, replacements);
}

}  // namespace

void load_cuda(Program& program, const Replacements& replacements) {
  const ParseOptions& options = program.options;
  program.gpu = std::make_shared<const machine::GpuProgram>(
      program.language == Language::Ptx
          ? ptx::read(Source(options.file, content_of(options.file, replacements), limits::ptx_bytes),
                      launch_in(options))
          : compile_cuda(options, replacements).gpu);
  program.traits = parse::traits_of(Language::Cuda);
  program.names_subgroups = true;
  const std::optional<machine::Launch>& launch = program.gpu->launch;
  program.largest_workgroup = launch ? static_cast<int>(machine::volume_of(launch->threads)) : largest_block;
}

CompiledKernels compile_kernels(const Program& program, const Replacements& replacements) {
  Compiled compiled = compile_again(program, replacements);
  return {std::move(compiled.ptx),
          [program, reader = std::move(compiled.reader), host = compiled.gpu.host](const std::string& ptx) {
            machine::GpuProgram gpu = reader.read(ptx);
            gpu.host = host;
            Program changed = program;
            changed.gpu = std::make_shared<const machine::GpuProgram>(std::move(gpu));
            return changed;
          }};
}

}  // namespace fenceline::compile
