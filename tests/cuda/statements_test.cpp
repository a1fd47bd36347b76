// Where `fix` takes the statements of a kernel to be.

#include <gmock/gmock.h>

#include "fix/kernels/statements.hpp"

namespace fenceline::fixes {
namespace {

using testing::ElementsAre;

std::vector<std::string> statements_in(const std::string& text) {
  const Source source("a.cu", text);
  std::vector<std::string> found;
  for (const KernelStatement& statement : kernel_statements(CodeText(source)))
    found.push_back(std::string(statement.depth, '>') + source.flat_text(statement.site.span));
  return found;
}

TEST(KernelStatements, AreFoundInEveryKindOfBody) {
  EXPECT_THAT(
      statements_in(R"(namespace n { struct S { int x[2] {1, 2}; __device__ int f() const {
                if (a) b; else if (c) { d; }
                do e; while (f);
                switch (g) { case n::h: default: return i; }
                again: { T j{1, ';'}; }  // k;
                for (;;);
              } }; })"),
      ElementsAre("if (a) b; else if (c) { d; }", ">b;", ">if (c) { d; }", ">>d;", "do e; while (f);", ">e;",
                  "switch (g) { case n::h: default: return i; }", ">return i;", "T j{1, ';'};", "for (;;);"));
}

TEST(KernelStatements, AreNotThoseOfTheHost) {
  EXPECT_THAT(statements_in(R"(__host__ __device__ void both() { a; }
                               int main() { b; run<<<1, 1>>>([=] __device__(int i) { c; }); })"),
              ElementsAre("c;"));
}

TEST(KernelStatements, LieWithinATextThatIsCutAnywhere) {
  const std::string text = "void f() { if (a) { do { [[x]] g([&] { b; }); } while (c); } else case 1: d; }";
  for (std::size_t size = 0; size <= text.size(); ++size) {
    for (const std::string& part : {text.substr(0, size), text.substr(size), text.substr(0, size) + '}'}) {
      for (const KernelStatement& statement : kernel_statements(CodeText(Source("a.cu", part)))) {
        EXPECT_LT(statement.site.span.begin, statement.site.span.end) << part;
        EXPECT_LE(statement.site.span.end, part.size()) << part;
      }
    }
  }
}

}  // namespace
}  // namespace fenceline::fixes
