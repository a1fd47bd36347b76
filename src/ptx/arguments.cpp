// The arguments of a kernel that has no host code: a buffer for each pointer, and the numbers of `--set`.

#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "ptx/loader.hpp"
#include "ptx/names.hpp"
#include "ptx/numbers.hpp"

namespace fenceline::ptx {
namespace {

constexpr std::uint64_t most_argument_bytes = 32'764;

std::optional<std::uint64_t> bits_of_text(std::string_view text, DataType type) {
  const auto is_all = [&](std::from_chars_result read) {
    return read.ec == std::errc() && read.ptr == text.end();
  };
  if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
  double real = 0;
  const bool is_real = is_all(std::from_chars(text.begin(), text.end(), real));
  if (type.is_float()) return is_real ? std::optional(encode(real, type)) : std::nullopt;
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  std::uint64_t number = 0;
  if (is_all(std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), number, is_hex ? 16 : 10))) {
    if (number > (is_negative ? sign_bit(type) : ones(type.bits))) return std::nullopt;
    return is_negative ? -number : number;
  }
  // Mere bits may be those of a float.
  if (is_real && type.kind == DataType::Kind::Bits && type.bits >= 32)
    return encode(real, type.bits == 32 ? f32 : f64);
  return std::nullopt;
}

std::string little_endian(std::uint64_t bits, unsigned size) {
  std::string bytes;
  for (; bytes.size() < size; bits >>= 8U) bytes += static_cast<char>(bits);
  return bytes;
}

/// A parameter, or some bytes of one that is a struct.
struct Argument {
  /// Reports use the first. `--set` takes any.
  std::vector<std::string> names;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool is_pointer = false;
  /// Its own, or that of what it points to.
  std::optional<DataType> type;
};

class ArgumentMaker {
 public:
  ArgumentMaker(Loader& loader, const Function& kernel) : loader_(loader), kernel_(kernel) {}

  void run(machine::Launch& launch) {
    const std::vector<machine::Kernel::Parameter> layout = lay_out_parameters(kernel_);
    const std::uint64_t size = layout.empty() ? 0 : layout.back().offset + layout.back().size;
    if (size > most_argument_bytes) {
      throw loader_.source.error(
          kernel_.span,
          fmt::format("the parameters have more than the limit of {} bytes", most_argument_bytes));
    }
    bytes_.resize(size);
    std::vector<SourceType> types = parameter_types(kernel_.name);
    if (types.size() != layout.size()) types.assign(layout.size(), {});
    for (std::size_t index = 0; index < layout.size(); ++index)
      add_parameter(index, layout[index].offset, types[index]);
    set_variables();
    if (loader_.program.dynamic_shared) launch.dynamic_shared_bytes = dynamic_shared_bytes();
    for (const auto& [name, values] : loader_.request.values) {
      if (!taken_.contains(name)) fail_unknown(name);
    }
    launch.arguments = loader_.draft.image.add_global(
        {.name = "the arguments", .size = size, .bytes = bytes_, .is_constant = true});
  }

 private:
  [[noreturn]] void fail(const std::string& message) const { throw Error(message, {loader_.source.name()}); }

  [[noreturn]] void fail_unknown(const std::string& name) const {
    if (known_.empty()) fail(fmt::format("--set {}: the kernel has no parameter", name));
    const bool has_members =
        std::ranges::any_of(known_, [](const std::string& it) { return it.find('+') != std::string::npos; });
    fail(fmt::format(
        "--set {}: there is no such parameter or variable, only {}{}{}", name, fmt::join(known_, ", "),
        has_members ? " (a struct's member goes by its offset in bytes)" : "", suggest(name, known_)));
  }

  [[nodiscard]] std::vector<std::string> names_of(std::size_t index) const {
    std::vector<std::string> names;
    const auto& given = loader_.request.parameter_names;
    auto found = given.find(std::string(kernel_.name));
    if (found == given.end()) found = given.find(bare_name(function_name(kernel_.name)));
    if (found != given.end() && found->second.size() == kernel_.parameters.size() &&
        !found->second[index].empty())
      names.push_back(found->second[index]);
    const std::string_view own = kernel_.parameters[index]->name;
    if (own == fmt::format("{}_param_{}", kernel_.name, index))
      names.push_back(fmt::format("param_{}", index));
    names.emplace_back(own);
    return names;
  }

  void add_parameter(std::size_t index, std::uint64_t offset, const SourceType& source) {
    const Symbol& parameter = *kernel_.parameters[index];
    const auto element_of = [](const Usage& usage) { return usage.is_mixed ? std::nullopt : usage.element; };
    const std::vector<std::string> names = names_of(index);
    if (parameter.dimensions.empty() || (source.number && source.number->bytes() == parameter.size)) {
      const Usage& usage = loader_.usages[{&parameter, 0}];
      const bool is_pointer =
          parameter.size == 8 && (parameter.is_pointer || source.is_pointer || usage.is_address);
      const std::optional<DataType> seen = is_pointer ? element_of(usage) : parameter.type;
      return add({names, offset, parameter.size, is_pointer, source.number ? source.number : seen});
    }
    for (auto at = loader_.usages.lower_bound({&parameter, 0});
         at != loader_.usages.end() && at->first.first == &parameter; ++at) {
      const auto& [key, usage] = *at;
      if (key.second >= parameter.size || usage.type.bytes() > parameter.size - key.second) continue;
      const bool is_pointer = usage.is_address && usage.type.bytes() == 8;
      Argument member{names, offset + key.second, usage.type.bytes(), is_pointer,
                      is_pointer ? element_of(usage) : usage.type};
      for (std::string& name : member.names) name += fmt::format("+{}", key.second);
      add(member);
    }
  }

  /// What `--set` gives for it, if anything.
  std::string contents(const std::vector<std::string>& names, std::optional<DataType> known,
                       std::uint64_t room) {
    known_.push_back(names.front());
    const auto& values = loader_.request.values;
    const auto name = std::ranges::find_if(names, [&](const std::string& it) { return values.contains(it); });
    if (name == names.end() || !taken_.insert(*name).second) return {};
    const DataType type = known && known->bits <= 64 ? known->element() : bits_type(32);
    std::string bytes;
    for (const std::string& text : values.at(*name)) {
      const std::optional<std::uint64_t> bits = bits_of_text(text, type);
      if (!bits) {
        fail(fmt::format("--set {}: '{}' is not {} of {} bits", *name, text,
                         type.is_float() ? "a number" : "an integer", type.bits));
      }
      bytes += little_endian(*bits, type.bytes());
    }
    if (bytes.size() > room)
      fail(fmt::format("--set {}: too many values, since it holds {}", *name, room / type.bytes()));
    return bytes;
  }

  void add(const Argument& argument) {
    std::string bytes = contents(argument.names, argument.type,
                                 argument.is_pointer ? machine::largest_object : argument.size);
    // Sizes and strides decide which accesses there are, and a float seldom does.
    if (!argument.is_pointer && bytes.empty() && !argument.type.value_or(u32).is_float())
      loader_.program.defaults.push_back(fmt::format("--set {}=0", argument.names.front()));
    if (argument.is_pointer) {
      machine::Variable buffer{
          .name = argument.names.front(), .size = bytes.size(), .bytes = bytes, .is_open = true};
      if (argument.type) buffer.type = loader_.type_for(*argument.type, 0);
      bytes = little_endian(loader_.draft.image.add_global(std::move(buffer)), 8);
    }
    bytes_.replace(argument.offset, bytes.size(), bytes);
  }

  /// A host would have filled those that the kernel uses.
  void set_variables() {
    for (const Symbol& symbol : loader_.module.symbols) {
      const auto index = loader_.globals.find(&symbol);
      const auto usage = loader_.usages.find({&symbol, 0});
      if (index == loader_.globals.end() || usage == loader_.usages.end() || !usage->second.element) continue;
      machine::Variable& global = loader_.draft.image.globals[index->second];
      const std::string bytes =
          contents({global.name}, symbol.type.bits == 8 ? usage->second.element : symbol.type, global.size);
      global.bytes.replace(0, bytes.size(), bytes);
    }
  }

  std::uint64_t dynamic_shared_bytes() {
    const std::string bytes = contents({"shared_bytes"}, u32, u32.bytes());
    std::uint64_t size = bytes.empty() ? machine::largest_shared_variable : 0;
    for (std::size_t at = bytes.size(); at-- > 0;) size = size << 8U | static_cast<unsigned char>(bytes[at]);
    if (size > machine::largest_shared_variable)
      fail(fmt::format("--set shared_bytes: the limit is {}", machine::largest_shared_variable));
    return size;
  }

  Loader& loader_;
  const Function& kernel_;
  std::string bytes_;
  std::vector<std::string> known_;
  std::set<std::string> taken_;
};

}  // namespace

void add_arguments(Loader& loader, const Function& kernel, machine::Launch& launch) {
  ArgumentMaker(loader, kernel).run(launch);
}

}  // namespace fenceline::ptx
