#include "support/utf8.hpp"

#include <gmock/gmock.h>

#include "support/source.hpp"

namespace fenceline {
namespace {

TEST(Utf8, WidthIsInColumnsAndNotInCharacters) {
  const std::string text = "e\u0301锁定";
  EXPECT_EQ(count_characters(text), 4U);
  EXPECT_EQ(display_width(text), 5U);
  EXPECT_EQ(start_that_fits(text, 1), "e\u0301");
  EXPECT_EQ(start_that_fits(text, 4), "e\u0301锁");
  EXPECT_EQ(start_that_fits(text, 5), text);
}

TEST(Utf8, WhatCannotBePrintedIsReplacedAndKeepsItsWidth) {
  for (const auto& [text, shown] : std::initializer_list<std::pair<std::string, std::string>>{
           {"é锁😀", "é锁😀"},
           {"a\tb\r\n", "a b  "},
           {"\x1b[0m\x7f\u009b", "?[0m??"},
           {"caf\xe9 au lait", "caf? au lait"},  // Latin-1
           {"\xe9\x94", "??"},                   // cut short
           {"\xc0\xaf", "??"},                   // an overlong '/'
           {"\xed\xa0\x80", "???"},              // a surrogate
           {"\xf4\x90\x80\x80", "????"},         // past the last code point
           {"\uffff", "?"},
       }) {
    EXPECT_EQ(printable(text), shown);
    EXPECT_EQ(display_width(text), display_width(shown)) << shown;
  }
}

TEST(Utf8, AnErrorCountsCharactersAndPutsItsCaretUnderThePlace) {
  const Source source("t", "锁定 = x;\n");
  const auto at = static_cast<std::uint32_t>(source.text().find('x'));
  EXPECT_STREQ(source.error({at, at + 1}, "bad").what(),
               "t:1:6: error: bad\n"
               "  锁定 = x;\n"
               "         ^");
}

}  // namespace
}  // namespace fenceline
