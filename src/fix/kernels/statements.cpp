// Splits a file into statements by its brackets and a few keywords. Macros are not expanded, and all arms of
// an `#if` are read, one after the other.

#include "fix/kernels/statements.hpp"

namespace fenceline::fixes {
namespace {

class StatementFinder {
 public:
  explicit StatementFinder(const CodeText& code) : code_(code) {}

  std::vector<KernelStatement> run() {
    find_functions({0, code_.size()}, {});
    return std::move(found_);
  }

 private:
  using Offset = CodeText::Offset;
  using Kind = KernelStatement::Kind;

  /// What a statement takes from those around it.
  struct Context {
    KernelStatement like;
    bool is_on_device = true;
    /// Of the calls of this parser.
    int nesting = 0;
  };
  static constexpr int deepest = 200;

  [[nodiscard]] std::string_view word_at(Offset at) const { return code_.text(code_.word_from(at)); }

  /// The offset after the bracket that closes the one at `open`.
  [[nodiscard]] Offset past(Offset open, Offset limit) const {
    return std::min(code_.partner(open), limit - 1) + 1;
  }

  /// Whether the brace follows the parameters of a function or a lambda. `head` is what comes before it.
  [[nodiscard]] bool opens_function(Span head) const {
    Offset end = code_.skip_back(head.end);
    while (is_one_of(code_.text(code_.word_before(end)),
                     {"const", "volatile", "noexcept", "override", "final", "mutable", "__device__"}))
      end = code_.skip_back(code_.word_before(end).begin);
    return code_[end - 1] == ')' || code_[end - 1] == ']' || has_part(code_.text(head), ") ->");
  }

  /// Among declarations, or in an expression.
  void find_functions(Span range, Context context) {
    if (++context.nesting > deepest) return;
    Offset head = range.begin;
    for (Offset at = range.begin; at < range.end; ++at) {
      if (code_[at] == '{' && opens_function({head, at})) {
        const Offset end = past(at, range.end);
        read_function({head, at}, {at + 1, end - 1}, context);
        at = end - 1;
      }
      if (code_[at] == ';' || code_[at] == '{' || code_[at] == '}') head = at + 1;
    }
  }

  /// A macro may stand for `__device__`, so one that names no side is taken to be for the device.
  void read_function(Span head, Span body, Context context) {
    if (body.begin > body.end) return;
    const std::string_view words = code_.text(head);
    const bool is_marked = has_part(words, "__global__") || has_part(words, "__device__");
    const bool launches = has_part(code_.text(body), "<<<") || has_part(code_.text(body), "__device__");
    context.is_on_device = !has_part(words, "__host__") && (is_marked || (context.is_on_device && !launches));
    context.like.follows_head.reset();
    read_block(body, context);
  }

  void read_block(Span inside, Context context) {
    context.like.block_end = inside.end;
    context.like.site.in_block = true;
    context.like.is_bare_in_loop = false;
    for (Offset at = code_.skip_forward(inside.begin); at < inside.end; at = code_.skip_forward(at)) {
      at = read_statement({at, inside.end}, context);
      context.like.follows_head.reset();
    }
  }

  /// Reads the one that the range starts with, and gives its end.
  Offset read_statement(Span range, Context context) {
    const Offset begin = past_labels(range);
    if (begin >= range.end || ++context.nesting > deepest) return range.end;
    if (code_[begin] == ';') return begin + 1;
    if (code_[begin] == '{') {
      const Offset end = past(begin, range.end);
      read_block({begin + 1, std::max(end - 1, begin + 1)}, context);
      return end;
    }
    const std::size_t index = found_.size();
    KernelStatement statement = context.like;
    const std::string_view first = word_at(begin);
    statement.kind = is_one_of(first, {"if", "switch"})                                     ? Kind::Branch
                     : is_one_of(first, {"for", "while", "do"})                             ? Kind::Loop
                     : is_one_of(first, {"return", "break", "continue", "goto", "discard"}) ? Kind::Jump
                                                                                            : Kind::Simple;
    const Offset end = statement.kind < Kind::Branch ? read_simple({begin, range.end}, statement, context)
                                                     : read_compound({begin, range.end}, statement, context);
    statement.site.span = {begin, end};
    const bool is_whole = code_[end - 1] == ';' || code_[end - 1] == '}';
    if (context.is_on_device && is_whole)
      found_.insert(found_.begin() + static_cast<std::ptrdiff_t>(index), statement);
    return end;
  }

  /// Also past attributes, such as `[[unroll]]`.
  [[nodiscard]] Offset past_labels(Span range) const {
    Offset at = code_.skip_forward(range.begin);
    while (at < range.end) {
      Offset end = code_.skip_forward(code_.word_from(at).end);
      const auto is_colon = [&] {
        return code_[end] == ':' && code_[end + 1] != ':' && code_[end - 1] != ':';
      };
      while (word_at(at) == "case" && end < range.end && !is_colon()) ++end;
      if (code_[at] == '[' && code_[at + 1] == '[') {
        end = past(at, range.end) - 1;
      } else if (end == at || !is_colon()) {
        break;
      }
      at = code_.skip_forward(end + 1);
    }
    return at;
  }

  Offset read_simple(Span range, KernelStatement& statement, const Context& context) {
    Offset end = range.begin;
    while (end < range.end && code_[end] != ';')
      end = has_part("([{", code_.text({end, end + 1})) ? past(end, range.end) : end + 1;
    statement.head = {range.begin, std::min(end + 1, range.end)};
    find_functions(statement.head, context);
    return statement.head.end;
  }

  /// The parentheses that come first in the range.
  [[nodiscard]] Span parentheses_in(Span range) const {
    Offset open = range.begin;
    while (open < range.end && code_[open] != '(') ++open;
    return {open, open < range.end ? past(open, range.end) : open};
  }

  Offset read_compound(Span range, KernelStatement& statement, Context context) {
    const Span keyword = code_.word_from(range.begin);
    ++context.like.depth;
    context.like.site.in_block = false;
    context.like.is_bare_in_loop = statement.kind == Kind::Loop;
    context.like.follows_head.reset();
    if (code_.text(keyword) == "do") {
      statement.head = parentheses_in({read_statement({keyword.end, range.end}, context), range.end});
      return std::min(code_.skip_forward(statement.head.end) + 1, range.end);
    }
    context.like.follows_head = statement.head = parentheses_in(range);
    const Offset end = read_statement({statement.head.end, range.end}, context);
    const Span next = code_.word_from(code_.skip_forward(end));
    const bool has_else = code_.text(keyword) == "if" && code_.text(next) == "else" && next.end < range.end;
    return has_else ? read_statement({next.end, range.end}, context) : end;
  }

  const CodeText& code_;
  std::vector<KernelStatement> found_;
};

}  // namespace

std::vector<KernelStatement> kernel_statements(const CodeText& code) { return StatementFinder(code).run(); }

}  // namespace fenceline::fixes
