#include "fix/kernels/kernel_points.hpp"

#include <algorithm>

#include "fix/webgpu.hpp"

namespace fenceline::fixes {
namespace {

using StatementKind = KernelStatement::Kind;

/// A fence in a function serves all its callers, and reads better there than next to a call of it.
constexpr int bias_at_call = 8;

/// The bias of a fence next to the text. It is unset if a fence can do nothing there.
std::optional<int> bias_near(const Source& source, Span span, const LinesOfFile& lines) {
  std::optional<int> bias;
  for (const LoadedLine* const line : lines_under(source, span, lines)) {
    if (line->communicates) return 0;
    if (line->calls_to_communicate) bias = bias_at_call;
  }
  return bias;
}

/// Braces around the `if` of an `else if` would serve, but nobody would write them.
bool takes_neighbours(const KernelStatement& statement) {
  return statement.site.in_block || statement.is_bare_in_loop || statement.kind <= StatementKind::Jump;
}

int bias_of(const KernelStatement& statement) { return statement.depth + (statement.site.in_block ? 0 : 1); }

/// The loaded code cannot tell their operations apart.
bool share_operations(const Source& source, const OperationSite& first, const OperationSite& second) {
  const auto last_line = [&](const OperationSite& site) {
    return source.line({site.whole.end - 1, site.whole.end});
  };
  return first.kind == second.kind && source.line(second.whole) <= last_line(first) &&
         source.line(first.whole) <= last_line(second);
}

}  // namespace

Patch patch_with(const KernelChanges& changes, NewLines new_lines) {
  std::map<std::string, std::pair<const Program*, std::vector<EditPoint>>> files;
  for (const auto& [point, strength] : changes) {
    for (const auto& [file, place] : point->places) {
      auto& [text, points] = files[file->source->name()];
      text = file;
      points.push_back({place, {point->point.alternatives.front(), {strength, features_of(strength), 0}}});
    }
  }
  Patch patch;
  for (auto& [name, file] : files) {
    auto& [text, points] = file;
    std::ranges::stable_sort(points, {}, &EditPoint::span);
    patch.add(*text, points, Candidate(points.size(), 1), new_lines);
  }
  return patch;
}

KernelPoints::KernelPoints(const Program& program, Direction direction, FixTarget target)
    : program_(program), target_(target), loaded_(*program.gpu) {
  for (const auto& [name, lines] : loaded_.files) {
    const CodeFile* const code = code_files_.find(name);
    if (code == nullptr) continue;
    File& file = files_.emplace_back(File{
        *code, lines, {.source = code->source, .traits = program.traits}, kernel_statements(code->code)});
    for (const KernelStatement& statement : file.statements)
      file.text.sites.statements.push_back(statement.site);
  }
  choices_.emplace(program, loaded_.storage_classes,
                   has_text("use_vulkan_memory_model") && has_text("GL_KHR_memory_scope_semantics"));
  for (File& file : files_) {
    add_operations(file, direction);
    note_hidden(file);
    // No check can show that a declaration is never used.
    if (direction == Direction::Weaker) continue;
    add_declarations(file);
    add_fences(file);
    add_barriers(file);
  }
}

bool KernelPoints::has_text(std::string_view text) const {
  return has_part(program_.source->text(), text) || std::ranges::any_of(files_, [&](const File& file) {
           return has_part(file.code.source->text(), text);
         });
}

void KernelPoints::add(const File& file, EditPoint point) {
  if (target_ == FixTarget::WebGpu) keep_to_wgsl(point);
  if (point.alternatives.size() > 1) all.push_back({{{&file.text, point.place}}, std::move(point)});
}

void KernelPoints::add_operations(File& file, Direction direction) {
  std::vector<OperationSite>& sites = file.text.sites.operations;
  sites = (is_shader(program_) ? glsl_operations : cuda_operations)(file.code, file.lines);
  const std::size_t first = all.size();
  for (OperationSite& site : sites) {
    if (!can_rewrite(file.text, site)) continue;
    const std::vector<Strength> strengths = choices_->of_operation(site);
    const auto twin = std::find_if(
        all.begin() + static_cast<std::ptrdiff_t>(first), all.end(), [&](const KernelPoint& other) {
          return share_operations(*file.code.source, *std::get<const OperationSite*>(other.point.place),
                                  site);
        });
    if (is_shader(program_) || twin == all.end()) {
      add(file, edit_point(&site, {site.mode, site.failure}, strengths, direction));
    } else if (std::get<const OperationSite*>(twin->point.place)->spelling == site.spelling) {
      twin->places.push_back({&file.text, &site});
    }
  }
}

void KernelPoints::note_hidden(const File& file) {
  std::set<std::size_t> typed;
  for (const OperationSite& site : file.text.sites.operations) {
    for (const LoadedLine::Operation& operation : operations_of(*file.code.source, site, file.lines))
      typed.insert(operation.at);
  }
  // What is `volatile` has the widest scope, and no order to change.
  const auto is_hidden = [&](const LoadedLine::Operation& operation) {
    return operation.shape.kind < OperationShape::Kind::Fence &&
           operation.shape.mode.scope != Scope::System && !typed.contains(operation.at);
  };
  for (const auto& [number, line] : file.lines) {
    if (std::ranges::any_of(line.operations, is_hidden))
      hidden.emplace_back(file.code.source->name(), number);
  }
}

bool KernelPoints::is_referred_to(const std::string& type) const {
  return std::ranges::any_of(files_, [&](const File& file) {
    const CodeText& code = file.code.code;
    const std::string_view text = code.text({0, code.size()});
    for (std::size_t at = text.find(type); at != std::string_view::npos; at = text.find(type, at + 1)) {
      const char next = code[code.skip_forward(static_cast<CodeText::Offset>(at + type.size()))];
      if (next == '*' || next == '&') return true;
    }
    return false;
  });
}

void KernelPoints::add_declarations(File& file) {
  Sites& sites = file.text.sites;
  sites.declarations =
      is_shader(program_) ? glsl_declarations(file.code.code) : cuda_scopes(file.code.code, sites.operations);
  for (const DeclarationSite& site : sites.declarations) {
    // A pointer or a reference repeats the scope of its variable.
    const auto twin = std::ranges::find_if(all, [&](const KernelPoint& other) {
      const auto* const declaration = std::get_if<const DeclarationSite*>(&other.point.place);
      return declaration != nullptr && (*declaration)->name == site.name;
    });
    if (!is_shader(program_) && twin != all.end() && is_referred_to(site.name)) {
      twin->places.push_back({&file.text, &site});
    } else {
      add(file,
          edit_point(&site, {site.mode}, choices_->of_declaration(file.text, site), Direction::Stronger));
    }
  }
}

/// A fence matters only by the operations that it is ordered with, so it can always move next to one.
void KernelPoints::add_fences(const File& file) {
  const CodeText& code = file.code.code;
  const std::vector<Strength> strengths = choices_->of_new_fence();
  std::set<CodeText::Offset> fenced_ends;
  for (const KernelStatement& statement : file.statements) {
    if (!takes_neighbours(statement)) continue;
    const Span span = statement.site.span;
    const auto near = [&](Span text) { return bias_near(*file.code.source, text, file.lines); };
    const auto add_fence = [&](Side side, int bias) {
      add(file, edit_point(FenceSlot{&statement.site, side}, {.present = false}, strengths,
                           Direction::Stronger, bias + bias_of(statement)));
    };
    const bool is_loop = statement.kind == StatementKind::Loop;
    const std::optional<int> own = near(is_loop ? span : statement.head);
    const std::optional<int> before = own || !statement.follows_head ? own : near(*statement.follows_head);
    const CodeText::Offset previous = code.skip_back(span.begin);
    // The directive may be a `#pragma unroll`.
    const bool is_free =
        code.has_directive({previous, span.begin}) ? !is_loop : !fenced_ends.contains(previous);
    if (before && is_free && code[previous - 1] != ']') add_fence(Side::Before, *before);
    if (!own || statement.kind == StatementKind::Jump) continue;
    add_fence(Side::After, *own);
    if (statement.site.in_block && *own == 0) fenced_ends.insert(span.end);
  }
}

/// A barrier between two accesses can always move up to the statement that has the first.
void KernelPoints::add_barriers(const File& file) {
  for (const KernelStatement& statement : file.statements) {
    const bool has_room =
        statement.kind != StatementKind::Jump && (statement.site.in_block || statement.is_bare_in_loop);
    if (!has_room || std::ranges::none_of(lines_under(*file.code.source, statement.site.span, file.lines),
                                          &LoadedLine::accesses))
      continue;
    const FenceSlot slot{&statement.site, Side::After};
    all.push_back({{{&file.text, slot}}, {slot, {{{.present = false}, 0, 0}}}, &statement});
  }
}

void KernelPoints::offer_barrier(KernelPoint& barrier, bool in_warp) const {
  // Threads wait at it, so it weighs more than any fence.
  constexpr int least_weight = 32;
  std::vector<EditPoint::Alternative>& alternatives = barrier.point.alternatives;
  alternatives.resize(1);
  for (const std::string& phrase : choices_->of_new_barrier(in_warp, target_)) {
    const int weight = least_weight + static_cast<int>(alternatives.size());
    alternatives.push_back({{.phrase = phrase},
                            alternatives.back().features * 2 + 1,
                            cost_of(weight, bias_of(*barrier.barrier_after))});
  }
}

}  // namespace fenceline::fixes
