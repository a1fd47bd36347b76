// Streams of `char`, in the "C" locale. String streams work as they should. The standard streams drop
// their text without writing to any memory, so that threads may share them, and are not ordered by it.
//
// There are no facets. Numbers are formatted by `snprintf`. Words, lines and integers can be read, and
// whatever else needs a facet is refused.
//
// defines: _ZSt4cout _ZSt4cerr _ZSt4clog _ZNSo _ZNSd _ZNSi _ZTISo _ZTVSo _ZTTSo _ZSt16__ostream_insertIc
// defines: _ZNSt9basic_iosIc _ZNKSt9basic_iosIc _ZTISt9basic_iosIc _ZTVSt9basic_iosIc
// defines: _ZNSt8ios_baseC _ZNSt8ios_baseD _ZTISt8ios_base _ZNSt6localeC _ZNSt6localeD _ZNSt6localea
// defines: _ZNSt15basic_streambufIc _ZNKSt15basic_streambufIc _ZTISt15basic_streambufIc
// defines: _ZTVSt15basic_streambufIc _ZSt4endlIc _ZSt5flushIc _ZSt4endsIc _ZStlsI _ZStrsI _ZSt7getlineIc
// defines: _ZNSt7__cxx1115basic_stringbufIc _ZNKSt7__cxx1115basic_stringbufIc
// defines: _ZTVNSt7__cxx1115basic_stringbufIc
// defines: _ZNSt7__cxx1119basic_ostringstreamIc _ZNKSt7__cxx1119basic_ostringstreamIc
// defines: _ZTVNSt7__cxx1119basic_ostringstreamIc _ZTTNSt7__cxx1119basic_ostringstreamIc
// defines: _ZNSt7__cxx1119basic_istringstreamIc _ZNKSt7__cxx1119basic_istringstreamIc
// defines: _ZTVNSt7__cxx1119basic_istringstreamIc _ZTTNSt7__cxx1119basic_istringstreamIc
// defines: _ZNSt7__cxx1118basic_stringstreamIc _ZNKSt7__cxx1118basic_stringstreamIc
// defines: _ZTVNSt7__cxx1118basic_stringstreamIc _ZTTNSt7__cxx1118basic_stringstreamIc

#include <bits/c++config.h>

// This file has the instantiations, and must specialize some members first.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

#include <cstdio>
#include <cstring>
#include <iomanip>
#include <limits>
#include <sstream>

#include "services.h"

/// Nothing defines it, so any use of a facet is refused by this name.
extern "C" const char facet_of_a_locale[];

namespace std {

locale::locale() noexcept : _M_impl(nullptr) {}
locale::locale(const locale&) noexcept : _M_impl(nullptr) {}
locale::~locale() noexcept {}
// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): there is only one locale.
const locale& locale::operator=(const locale&) noexcept { return *this; }

ios_base::ios_base() noexcept
    : _M_callbacks(nullptr), _M_word_size(_S_local_word_size), _M_word(_M_local_word) {}
ios_base::~ios_base() {}

void ios_base::_M_init() noexcept {
  _M_precision = 6;
  _M_width = 0;
  _M_flags = skipws | dec;
}

template <>
void basic_ios<char>::_M_cache_locale(const locale&) {
  _M_ctype = reinterpret_cast<const __ctype_type*>(facet_of_a_locale);
  _M_num_put = reinterpret_cast<const __num_put_type*>(facet_of_a_locale);
  _M_num_get = reinterpret_cast<const __num_get_type*>(facet_of_a_locale);
}

template <>
char basic_ios<char>::widen(char byte) const {
  return byte;
}

template <>
char basic_ios<char>::narrow(char byte, char) const {
  return byte;
}

namespace {

class Sink final : public streambuf {
  int_type overflow(int_type byte) override { return traits_type::not_eof(byte); }

  streamsize xsputn(const char* text, streamsize size) override {
    fenceline_skim(text, size);
    return size;
  }
};

// Before the user's constructors, and after their destructors.
[[clang::no_destroy, gnu::init_priority(101)]] Sink sink;

/// The padding of a number goes after its first `prefix` bytes if it is `internal`.
void write_padded(ostream& stream, const char* text, streamsize size, streamsize prefix) {
  const ostream::sentry sentry(stream);
  if (!sentry) return;
  streambuf& buffer = *stream.rdbuf();
  const streamsize width = stream.width();
  const ios_base::fmtflags adjustment = stream.flags() & ios_base::adjustfield;
  const streamsize before = adjustment == ios_base::left       ? size
                            : adjustment == ios_base::internal ? prefix
                                                               : 0;
  bool is_written = before == 0 || buffer.sputn(text, before) == before;
  for (streamsize left = width - size; left > 0; left--) is_written &= buffer.sputc(stream.fill()) != EOF;
  is_written &= buffer.sputn(text + before, size - before) == size - before;
  if (width != 0) stream.width(0);
  if (!is_written) stream.setstate(ios_base::badbit);
}

/// [facet.num.put.virtuals] defines the text of a number by a format of `printf`.
template <typename... Arguments>
ostream& write_number(ostream& stream, bool is_alternative, const char* conversion, Arguments... arguments) {
  if (stream.rdbuf() == &sink) {
    write_padded(stream, "", 0, 0);
    return stream;
  }
  char format[16];
  snprintf(format, sizeof format, "%%%s%s%s", (stream.flags() & ios_base::showpos) != 0 ? "+" : "",
           is_alternative ? "#" : "", conversion);
  char text[520];
  const int size = snprintf(text, sizeof text, format, arguments...);
  const bool has_base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  write_padded(stream, text, size, has_base ? 2 : static_cast<int>(text[0] == '-' || text[0] == '+'));
  return stream;
}

template <typename Integer>
ostream& write_integer(ostream& stream, Integer value) {
  const ios_base::fmtflags flags = stream.flags();
  const char* conversion = is_signed_v<Integer> ? "ld" : "lu";
  if ((flags & ios_base::basefield) == ios_base::oct) conversion = "lo";
  if ((flags & ios_base::basefield) == ios_base::hex)
    conversion = (flags & ios_base::uppercase) != 0 ? "lX" : "lx";
  return write_number(stream, (flags & ios_base::showbase) != 0, conversion, value);
}

}  // namespace

template <>
ostream& __ostream_insert(ostream& stream, const char* text, streamsize size) {
  write_padded(stream, text, size, 0);
  return stream;
}

#define INSERT_INTEGER(Integer)                \
  template <>                                  \
  template <>                                  \
  ostream& ostream::_M_insert(Integer value) { \
    return write_integer(*this, value);        \
  }
INSERT_INTEGER(long)
INSERT_INTEGER(unsigned long)
INSERT_INTEGER(long long)
INSERT_INTEGER(unsigned long long)

template <>
template <>
ostream& ostream::_M_insert(bool value) {
  if ((flags() & boolalpha) == 0) return write_integer(*this, static_cast<long>(value));
  return __ostream_insert(*this, value ? "true" : "false", value ? 4 : 5);
}

template <>
template <>
ostream& ostream::_M_insert(double value) {
  const fmtflags style = flags() & floatfield;
  char conversion[] = ".*g";
  if (style != 0) conversion[2] = style == fixed ? 'f' : style == scientific ? 'e' : 'a';
  if ((flags() & uppercase) != 0 && style != fixed) conversion[2] -= 'a' - 'A';
  return write_number(*this, (flags() & showpoint) != 0, conversion, static_cast<int>(precision()), value);
}

template <>
template <>
ostream& ostream::_M_insert(long double value) {
  const auto narrow = static_cast<double>(value);
  if (rdbuf() != &sink && narrow != value && value == value)
    fenceline_refuse("a long double can be formatted only if a double holds it exactly", nullptr);
  return _M_insert(narrow);
}

template <>
template <>
ostream& ostream::_M_insert(const void* value) {
  return write_number(*this, true, "lx", value);
}

namespace {

bool is_blank(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

int digit_value(int byte) {
  if (byte >= '0' && byte <= '9') return byte - '0';
  const int letter = byte | ('a' - 'A');
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}

/// [facet.num.get.virtuals]: a number that is out of range fails, and gives the nearest limit.
template <typename Integer>
istream& read_integer(istream& stream, Integer& result) {
  const istream::sentry sentry(stream);
  if (!sentry) return stream;
  streambuf& buffer = *stream.rdbuf();
  const ios_base::fmtflags style = stream.flags() & ios_base::basefield;
  int base = style == ios_base::oct ? 8 : style == ios_base::hex ? 16 : 10;
  int byte = buffer.sgetc();
  const bool is_negative = byte == '-';
  if (is_negative || byte == '+') byte = buffer.snextc();
  bool has_digits = byte == '0';
  if (has_digits && (style == 0 || base == 16)) {
    byte = buffer.snextc();
    if (style == 0) base = 8;
    if (byte == 'x' || byte == 'X') {
      base = 16;
      has_digits = false;
      byte = buffer.snextc();
    }
  }
  const bool wants_least = is_negative && is_signed_v<Integer>;
  const unsigned long limit =
      static_cast<unsigned long>(numeric_limits<Integer>::max()) + (wants_least ? 1 : 0);
  unsigned long value = 0;
  bool overflows = false;
  for (; digit_value(byte) < base; byte = buffer.snextc()) {
    has_digits = true;
    overflows |= value > (limit - digit_value(byte)) / base;
    value = value * base + digit_value(byte);
  }
  result = static_cast<Integer>(overflows ? limit : is_negative ? -value : value);
  stream.setstate((byte == EOF ? ios_base::eofbit : ios_base::goodbit) |
                  (overflows || !has_digits ? ios_base::failbit : ios_base::goodbit));
  return stream;
}

}  // namespace

template <>
istream::sentry::sentry(istream& stream, bool keeps_blanks) : _M_ok(false) {
  if (stream.good() && stream.tie() != nullptr) stream.tie()->flush();
  if (stream.good() && !keeps_blanks && (stream.flags() & skipws) != 0) {
    int byte = stream.rdbuf()->sgetc();
    while (is_blank(byte)) byte = stream.rdbuf()->snextc();
    if (byte == EOF) stream.setstate(eofbit | failbit);
  }
  _M_ok = stream.good();
  if (!_M_ok) stream.setstate(failbit);
}

template <>
istream& istream::operator>>(short& value) {
  return read_integer(*this, value);
}

template <>
istream& istream::operator>>(int& value) {
  return read_integer(*this, value);
}

#define EXTRACT_INTEGER(Integer)                                                 \
  template <>                                                                    \
  template <>                                                                    \
  istream& istream::_M_extract<Integer>(add_lvalue_reference_t<Integer> value) { \
    return read_integer(*this, value);                                           \
  }
EXTRACT_INTEGER(unsigned short)
EXTRACT_INTEGER(unsigned)
EXTRACT_INTEGER(long)
EXTRACT_INTEGER(unsigned long)
EXTRACT_INTEGER(long long)
EXTRACT_INTEGER(unsigned long long)

template <>
istream& operator>>(istream& stream, string& word) {
  const istream::sentry sentry(stream);
  if (!sentry) return stream;
  word.clear();
  const streamsize width = stream.width(0);
  const size_t most = width > 0 ? width : word.max_size();
  int byte = stream.rdbuf()->sgetc();
  for (; word.size() < most && byte != EOF && !is_blank(byte); byte = stream.rdbuf()->snextc())
    word += static_cast<char>(byte);
  stream.setstate((byte == EOF && word.size() < most ? ios_base::eofbit : ios_base::goodbit) |
                  (word.empty() ? ios_base::failbit : ios_base::goodbit));
  return stream;
}

template <>
istream& getline(istream& stream, string& line, char end) {
  const istream::sentry sentry(stream, true);
  if (!sentry) return stream;
  line.clear();
  for (int byte = stream.rdbuf()->sbumpc(); byte != static_cast<unsigned char>(end);
       byte = stream.rdbuf()->sbumpc()) {
    if (byte == EOF) {
      stream.setstate(line.empty() ? ios_base::eofbit | ios_base::failbit : ios_base::eofbit);
      break;
    }
    line += static_cast<char>(byte);
  }
  return stream;
}

template class basic_ios<char>;
template class basic_streambuf<char>;
template class basic_ostream<char>;
template class basic_istream<char>;
template class basic_iostream<char>;
template class basic_stringbuf<char>;
template class basic_ostringstream<char>;
template class basic_istringstream<char>;
template class basic_stringstream<char>;

template istream& getline(istream&, string&);
template istream& operator>>(istream&, char&);
template ostream& endl(ostream&);
template ostream& ends(ostream&);
template ostream& flush(ostream&);
template ostream& operator<<(ostream&, char);
template ostream& operator<<(ostream&, signed char);
template ostream& operator<<(ostream&, unsigned char);
template ostream& operator<<(ostream&, const char*);
template ostream& operator<<(ostream&, const signed char*);
template ostream& operator<<(ostream&, const unsigned char*);
template ostream& operator<<(ostream&, const string&);
template ostream& operator<<(ostream&, _Setfill<char>);
template ostream& operator<<(ostream&, _Setiosflags);
template ostream& operator<<(ostream&, _Resetiosflags);
template ostream& operator<<(ostream&, _Setbase);
template ostream& operator<<(ostream&, _Setprecision);
template ostream& operator<<(ostream&, _Setw);

[[clang::no_destroy, gnu::init_priority(101)]] ostream cout(&sink);
[[clang::no_destroy, gnu::init_priority(101)]] ostream cerr(&sink);
[[clang::no_destroy, gnu::init_priority(101)]] ostream clog(&sink);

}  // namespace std
