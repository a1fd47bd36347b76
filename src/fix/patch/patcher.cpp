// The loaded code says which atomic operations there are, and with which orders, whatever constants and
// macros they come through. The text at their places says how another order would be written.

#include "fix/patch/patcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "fix/patch/find_sites.hpp"
#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

/// Any number of changes to the user's own files is cheaper than one to a system header.
constexpr int system_header_cost = 32 * change_cost;

constexpr std::array orders_of_fences = {Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst};

std::shared_ptr<const Source> read_source(const std::string& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return nullptr;
  try {
    return std::make_shared<const Source>(Source::read(file));
  } catch (const Error&) {
    return nullptr;
  }
}

Notation notation_of(const Source& source, Language language) {
  const auto has = [&](std::string_view word) { return source.text().find(word) != std::string::npos; };
  Notation notation{.fence_orders = orders_of_fences};
  if (source.name().ends_with(".rs")) {
    notation.fence_form = Notation::FenceForm::Rust;
  } else if (!has("memory_order") && !has("atomic>") && !has("atomic.h>") && !has("std::atomic")) {
    // The built-ins need no header.
    notation.order_prefix = "__ATOMIC_";
  } else if (language == Language::Cpp && !source.name().ends_with(".c") && !has("stdatomic.h")) {
    notation.order_prefix = "std::memory_order_";
  }
  return notation;
}

/// Clang counts a column in bytes, and rustc in characters.
std::optional<CodeText::Offset> offset_of(const Source& source, const Frame& frame, bool counts_characters) {
  const auto size = static_cast<std::uint32_t>(source.text().size());
  if (frame.column < 1 || frame.line > source.line({size, size})) return std::nullopt;
  const Span line = source.line_span(frame.line);
  CodeText::Offset at = line.begin;
  for (int column = 1; column < frame.column && at < line.end; ++column) {
    do {
      ++at;
    } while (counts_characters && (static_cast<unsigned char>(source.text()[at]) & 0xC0U) == 0x80U);
  }
  return at < line.end ? std::optional(at) : std::nullopt;
}

/// The sites of one file, and the operations that they belong to.
struct FoundSites {
  std::map<Span, std::pair<OperationSite, const LoadedOperation*>> calls;
  /// By where they begin. One that has several operations takes no fence, and has null.
  std::map<std::uint32_t, std::pair<FencedStatement, const LoadedOperation*>> statements;
};

FoundSites find_sites(const Source& source, bool is_rust, std::span<const LoadedOperation> operations) {
  const CodeText code(source, !is_rust);
  FoundSites found;
  for (const LoadedOperation& operation : operations) {
    const std::optional<CodeText::Offset> at = offset_of(source, operation.frame, is_rust);
    if (!at) continue;
    std::optional<OperationSite> call =
        operation.shape ? find_call(code, *at, *operation.shape) : std::nullopt;
    if (call && is_rust && !call->order) call.reset();
    if (call && is_rust) call->spelling = OperationSite::Spelling::Rust;
    if (call) found.calls.try_emplace(call->whole, *call, &operation);
    if (const auto statement = find_statement(code, call ? call->whole : find_operand(code, *at))) {
      const auto [entry, is_new] =
          found.statements.try_emplace(statement->site.span.begin, *statement, &operation);
      const bool is_one_access =
          is_new && operation.shape && operation.shape->kind != OperationSite::Kind::Fence;
      if (!is_one_access) entry->second.second = nullptr;
    }
  }
  return found;
}

}  // namespace

Patcher::Patcher(const Program& program, Direction direction)
    : program_(program), operations_(loaded_operations(*program.image)) {
  for (auto first = operations_.begin(); first != operations_.end();) {
    const auto end = std::find_if(first, operations_.end(), [&](const LoadedOperation& other) {
      return other.frame.file != first->frame.file;
    });
    // One test cannot show that a library needs less than it has.
    if (first->frame.owner == Frame::Owner::User || direction == Direction::Stronger)
      add_file({first, end}, direction);
    first = end;
  }
  for (const LoadedOperation& operation : operations_) {
    const auto changes_it = [&](const EditPoint& point) {
      return targets_[&point - points_.data()] == &operation &&
             !std::holds_alternative<FenceSlot>(point.place);
    };
    const Order limit = direction == Direction::Stronger ? Order::SeqCst : Order::Relaxed;
    const bool is_at_limit = operation.shape && operation.shape->order == limit;
    const std::string place = fmt::format("{}:{}", operation.frame.file, operation.frame.line);
    if (operation.frame.owner == Frame::Owner::User && !is_at_limit &&
        std::ranges::none_of(points_, changes_it) && std::ranges::count(fixed_places_, place) == 0)
      fixed_places_.push_back(place);
  }
}

void Patcher::add_file(std::span<const LoadedOperation> operations, Direction direction) {
  const std::shared_ptr<const Source> source = read_source(operations.front().frame.file);
  if (!source) return;
  File& file = files_.emplace_back(
      File{{source}, operations.front().frame.owner != Frame::Owner::User, points_.size()});
  const Notation& notation = file.text.traits.notation = notation_of(*source, program_.language);
  const FoundSites found = find_sites(*source, notation.fence_form == Notation::FenceForm::Rust, operations);

  Sites& sites = file.text.sites;
  for (const auto& [span, call] : found.calls) sites.operations.push_back(call.first);
  for (const auto& [begin, statement] : found.statements) sites.statements.push_back(statement.first.site);
  std::vector<FenceSlot> slots;
  for (const StatementSite& site : sites.statements) {
    const auto& [statement, operation] = found.statements.at(site.span.begin);
    if (operation != nullptr) slots.push_back({&site, Side::Before});
    if (operation != nullptr && statement.takes_fence_after) slots.push_back({&site, Side::After});
  }
  const AllowedStrengths allowed(file.text, Vocabulary::C, SubgroupScope::Withheld);
  for (EditPoint& point : find_edit_points(file.text, slots, allowed, direction)) {
    for (EditPoint::Alternative& alternative : std::span(point.alternatives).subspan(1))
      alternative.cost += file.is_system_header ? system_header_cost : 0;
    targets_.push_back(std::holds_alternative<FenceSlot>(point.place)
                           ? found.statements.at(point.span().begin).second
                           : found.calls.at(point.span()).second);
    points_.push_back(std::move(point));
  }
  file.end_point = points_.size();
}

Program Patcher::with_image(machine::Image image) const {
  Program version = program_;
  version.image = std::make_shared<const machine::Image>(std::move(image));
  return version;
}

Program Patcher::version_with(const Candidate& candidate) const {
  machine::Image image = *program_.image;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (candidate[i] == 0) continue;
    const Strength& wanted = points_[i].alternatives[candidate[i]].strength;
    for (const machine::PlaceId place : targets_[i]->places) {
      machine::Edit& edit = image.edits[place];
      if (const auto* const slot = std::get_if<FenceSlot>(&points_[i].place)) {
        (slot->side == Side::Before ? edit.fence_before : edit.fence_after) = wanted.mode.order;
      } else {
        edit.order = wanted.present ? wanted.mode.order : Order::Relaxed;
        if (targets_[i]->shape->kind == OperationSite::Kind::CompareExchange) edit.failure = wanted.failure;
      }
    }
  }
  return with_image(std::move(image));
}

Program Patcher::version_that_fails_at(std::size_t point) const {
  machine::Image image = *program_.image;
  for (const std::size_t at : targets_[point]->instructions)
    image.code[at] = {.op = machine::Opcode::Fail,
                      .other = static_cast<std::uint32_t>(image.messages.size())};
  image.messages.push_back({FailureKind::User, "gets here"});
  return with_image(std::move(image));
}

Patcher::Patch Patcher::write(const Candidate& candidate) const {
  Patch patch;
  for (const File& file : files_) {
    const Source& source = *file.text.source;
    const auto part_of = [&](const auto& all) {
      return std::vector(all.data() + file.first_point, all.data() + file.end_point);
    };
    const std::vector<Edit> edits = write_candidate(file.text, part_of(points_), part_of(candidate));
    if (edits.empty()) continue;
    patch.diff += unified_diff(source, edits);
    patch.texts[source.name()] = apply_edits(source, edits);
    if (file.is_system_header) patch.system_headers.push_back(source.name());
    for (std::size_t i = file.first_point; i < file.end_point; ++i) {
      if (candidate[i] == 0) continue;
      const Span span = points_[i].span();
      patch.changes.push_back({source.line(span), source.column(span),
                               describe_change(file.text, points_[i], candidate[i]), source.name()});
    }
  }
  return patch;
}

}  // namespace fenceline::fixes
