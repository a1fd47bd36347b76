#include "spirv/settings.hpp"

#include <fmt/ranges.h>
#include <fenceline/suggest.hpp>

#include "spirv/literals.hpp"

namespace fenceline::spirv {
namespace {

std::optional<std::uint64_t> read_leaf(std::string_view text, const Type& leaf) {
  if (leaf.is(Type::Kind::Float)) return read_float(text, leaf.bits);
  // A `bool` in a buffer is an integer.
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const bool is_allowed = leaf.is(Type::Kind::Integer) || (leaf.is_leaf() && !text.starts_with('-'));
  return is_allowed ? read_integer(text, leaf.bits) : std::nullopt;
}

std::string noun_of(const Type& leaf) {
  if (leaf.is(Type::Kind::Bool)) return "true or false";
  return leaf.is(Type::Kind::Float) ? "a number" : fmt::format("an integer of {} bits", leaf.bits);
}

/// Visits leaves until the visitor says that it has had the last.
template <typename Visit>
bool walk_leaves(const Type& type, std::uint64_t offset, Contents& contents, const Visit& visit) {
  if (type.is_leaf()) return visit(type, offset);
  const bool is_endless = type.is(Type::Kind::Array) && type.is_open;
  if ((is_endless ? type.element->leaves : type.leaves + (type.is_open ? 1 : 0)) == 0) return true;
  for (std::uint64_t index = 0; is_endless || index < type.parts(); ++index) {
    if (is_endless) contents.length = std::max(contents.length, index + 1);
    const Type::Member part = type.part(index);
    if (!walk_leaves(*part.type, offset + part.offset, contents, visit)) return false;
  }
  return true;
}

}  // namespace

void Contents::write(std::uint64_t offset, const Type& leaf, std::uint64_t value) {
  if (offset + leaf.size > machine::largest_object)
    refuse("a variable has more than the limit of {} bytes", machine::largest_object);
  if (bytes.size() < offset + leaf.size) bytes.resize(offset + leaf.size);
  for (std::uint64_t at = 0; at < leaf.size; ++at) bytes[offset + at] = static_cast<char>(value >> 8 * at);
}

const Settings::Entry* Settings::take(const Names& names) {
  offered_.insert(names.back());
  const Entry* found = nullptr;
  for (const std::string& name : names) {
    const auto entry = values_.find(name);
    if (entry == values_.end()) continue;
    if (found != nullptr && found != &*entry)
      throw module_.error(fmt::format("--set gives '{}' twice, also as '{}'", found->first, name));
    const std::string& owner = owners_.try_emplace(name, names[0]).first->second;
    if (owner != names[0] && owner != name && names[0] != name)
      throw module_.error(
          fmt::format("--set {} may mean '{}' or '{}': write one of those", name, owner, names[0]));
    found = &*entry;
  }
  return found != nullptr && found->second.empty() ? nullptr : found;
}

std::uint64_t Settings::parse(const Entry& entry, std::size_t index, const Type& leaf) const {
  const std::optional<std::uint64_t> value = read_leaf(entry.second[index], leaf);
  if (!value)
    throw module_.error(
        fmt::format("--set {} needs {}, not '{}'", entry.first, noun_of(leaf), entry.second[index]));
  return *value;
}

std::uint64_t Settings::parse(const Initial& initial, const Type& leaf) const {
  const std::optional<std::uint64_t> value =
      initial.is_list ? std::nullopt : read_leaf(module_.assembly.source->text(initial.span), leaf);
  if (!value) throw module_.error(initial.span, fmt::format("expected {}", noun_of(leaf)));
  return *value;
}

std::optional<std::uint64_t> Settings::scalar(Id id, const Names& names, const Type& type) {
  const Entry* const entry = take(names);
  used_inputs_.insert(id);
  if (entry != nullptr && entry->second.size() > 1)
    throw module_.error(fmt::format("--set {} takes one value", entry->first));
  if (entry != nullptr) return parse(*entry, 0, type);
  return header_.inputs.contains(id) ? std::optional(parse(header_.inputs.at(id), type)) : std::nullopt;
}

std::optional<machine::Triple> Settings::sides(const Names& names, unsigned most_axes) {
  const Entry* const entry = take(names);
  if (entry == nullptr) return std::nullopt;
  machine::Triple all = {1, 1, 1};
  for (std::size_t axis = 0; axis < entry->second.size(); ++axis) {
    const std::uint64_t side = read_integer(entry->second[axis], 64).value_or(0);
    if (axis >= most_axes || side == 0 || side > machine::largest_object) {
      throw module_.error(fmt::format(
          "--set {} takes {} from 1 to {}", entry->first,
          most_axes == 1 ? "a number" : fmt::format("up to {} numbers", most_axes), machine::largest_object));
    }
    all[axis] = side;
  }
  return all;
}

bool Settings::fill(const Names& names, const Type& type, std::uint64_t offset, Contents& contents,
                    const std::function<machine::Address()>& allocate) {
  const Entry* const entry = take(names);
  if (entry == nullptr) return false;
  std::size_t index = 0;
  walk_leaves(type, offset, contents, [&](const Type& leaf, std::uint64_t at) {
    const bool wants_buffer =
        entry->second[index] == "buffer" && leaf.bits == 64 && !leaf.is(Type::Kind::Float);
    contents.write(at, leaf, wants_buffer ? allocate() : parse(*entry, index, leaf));
    return ++index < entry->second.size();
  });
  if (index < entry->second.size()) {
    throw module_.error(fmt::format("--set {} has {} values, but there is room for {}", entry->first,
                                    entry->second.size(), index));
  }
  return true;
}

bool Settings::fill(Id id, const Type& type, Contents& contents) {
  if (!header_.inputs.contains(id)) return false;
  used_inputs_.insert(id);
  fill(header_.inputs.at(id), type, 0, contents);
  return true;
}

void Settings::fill(const Initial& initial, const Type& type, std::uint64_t offset,
                    Contents& contents) const {
  if (type.is_leaf()) return contents.write(offset, type, parse(initial, type));
  // As in C, the braces around a first value may be left out.
  if (!initial.is_list && type.leaves > 0)
    return fill(initial, *type.part(0).type, offset + type.part(0).offset, contents);
  const bool is_endless = type.is(Type::Kind::Array) && type.is_open;
  if (!initial.is_list || (!is_endless && initial.parts.size() > type.parts())) {
    throw module_.error(initial.span, is_endless
                                          ? "expected a list in braces"
                                          : fmt::format("expected a list of {} in braces", type.parts()));
  }
  if (is_endless) contents.length = initial.parts.size();
  for (std::size_t index = 0; index < initial.parts.size(); ++index)
    fill(initial.parts[index], *type.part(index).type, offset + type.part(index).offset, contents);
}

void Settings::finish() const {
  constexpr std::size_t most_listed = 40;
  for (const auto& [id, initial] : header_.inputs) {
    if (!used_inputs_.contains(id))
      throw module_.error(initial.span, fmt::format("{} cannot have an input", module_.spelling(id)));
  }
  for (const auto& [name, unused] : values_) {
    if (owners_.contains(name)) continue;
    Names known(offered_.begin(), offered_.end());
    const std::string hint = suggest(name, known);
    if (known.size() > most_listed) {
      known.resize(most_listed);
      known.emplace_back("...");
    }
    throw module_.error(fmt::format(
        "--set names '{}', but the shader has {}{}", name,
        known.empty() ? "nothing to set" : fmt::format("only these: {}", fmt::join(known, ", ")), hint));
  }
}

}  // namespace fenceline::spirv
