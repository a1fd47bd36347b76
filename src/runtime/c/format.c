// The formats of `snprintf` (C17 7.21.6.1).

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "services.h"

struct conversion {
  int is_left_aligned;
  int is_zero_padded;
  int is_alternative;
  /// What stands before a number that is not negative: '+', ' ' or 0.
  char plus;
  int width;
  /// Negative if there is none.
  int precision;
  /// Of the argument, in bytes.
  int size;
  char letter;
};

/// A `va_list` that can be handed on by address.
struct argument_list {
  va_list rest;
};

void fenceline_append(struct fenceline_text* text, char byte) {
  if (text->length < text->room) text->bytes[text->length] = byte;
  text->length++;
}

static void append_copies(struct fenceline_text* text, char byte, long count) {
  for (; count > 0; count--) fenceline_append(text, byte);
}

static const char* read_count(const char* at, struct argument_list* arguments, int* count) {
  if (*at == '*') {
    *count = va_arg(arguments->rest, int);
    return at + 1;
  }
  for (*count = 0; *at >= '0' && *at <= '9'; at++) *count = *count * 10 + (*at - '0');
  return at;
}

/// `at` is just after the percent sign.
static const char* read_conversion(const char* at, struct argument_list* arguments, struct conversion* how) {
  *how = (struct conversion){.precision = -1, .size = sizeof(int)};
  for (;; at++) {
    if (*at == '-') {
      how->is_left_aligned = 1;
    } else if (*at == '0') {
      how->is_zero_padded = 1;
    } else if (*at == '#') {
      how->is_alternative = 1;
    } else if (*at == '+' || *at == ' ') {
      if (how->plus != '+') how->plus = *at;
    } else if (*at != '\'') {
      break;
    }
  }
  at = read_count(at, arguments, &how->width);
  if (how->width < 0) {
    how->is_left_aligned = 1;
    how->width = -how->width;
  }
  if (*at == '.') at = read_count(at + 1, arguments, &how->precision);
  for (;; at++) {
    if (*at == 'h') {
      how->size /= 2;
    } else if (*at == 'l' || *at == 'z' || *at == 'j' || *at == 't') {
      how->size = sizeof(long);
    } else if (*at == 'L') {
      how->size = sizeof(long double);
    } else {
      break;
    }
  }
  how->letter = *at;
  return at + 1;
}

static void append_field(struct fenceline_text* text, const struct conversion* how, const char* prefix,
                         long zeros, const char* body, size_t length) {
  const long padding = how->width - (long)(strlen(prefix) + length) - zeros;
  if (!how->is_left_aligned && !how->is_zero_padded) append_copies(text, ' ', padding);
  for (; *prefix; prefix++) fenceline_append(text, *prefix);
  if (!how->is_left_aligned && how->is_zero_padded) append_copies(text, '0', padding);
  append_copies(text, '0', zeros);
  for (size_t at = 0; at < length; at++) fenceline_append(text, body[at]);
  if (how->is_left_aligned) append_copies(text, ' ', padding);
}

static void append_integer(struct fenceline_text* text, struct conversion* how, unsigned long value) {
  const int spare_bits = how->size < 8 ? 64 - 8 * how->size : 0;
  char prefix[3] = {0};
  if (how->letter == 'd' || how->letter == 'i') {
    const long number = (long)(value << spare_bits) >> spare_bits;
    prefix[0] = number < 0 ? '-' : how->plus;
    value = number < 0 ? -(unsigned long)number : (unsigned long)number;
  } else {
    value = value << spare_bits >> spare_bits;
  }
  const unsigned base = how->letter == 'o' ? 8 : how->letter == 'x' || how->letter == 'X' ? 16 : 10;
  if (base == 16 && how->is_alternative && value != 0) {
    prefix[0] = '0';
    prefix[1] = how->letter;
  }
  const char* symbols = how->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  char digits[22];
  int length = 0;
  for (; value != 0; value /= base) digits[sizeof digits - ++length] = symbols[value % base];
  int zeros = (how->precision < 0 ? 1 : how->precision) - length;
  if (zeros <= 0) zeros = base == 8 && how->is_alternative;
  if (how->precision >= 0) how->is_zero_padded = 0;
  append_field(text, how, prefix, zeros, digits + sizeof digits - length, length);
}

static void append_float(struct fenceline_text* text, struct conversion* how, double value) {
  const char prefix[2] = {__builtin_signbit(value) ? '-' : how->plus, 0};
  if (value - value != 0) {
    const int is_upper = how->letter < 'a';
    how->is_zero_padded = 0;
    append_field(text, how, prefix, 0,
                 value != value ? (is_upper ? "NAN" : "nan") : (is_upper ? "INF" : "inf"), 3);
    return;
  }
  char digits[512];
  struct fenceline_text body = {digits, sizeof digits, 0};
  fenceline_format_float(&body, __builtin_fabs(value), how->letter, how->precision < 0 ? 6 : how->precision,
                         how->is_alternative);
  if (body.length > body.room) fenceline_refuse("a number is formatted with more than 512 digits", NULL);
  append_field(text, how, prefix, 0, digits, body.length);
}

static int is_integer_letter(char letter) {
  return letter == 'd' || letter == 'u' || letter == 'i' || letter == 'x' || letter == 'X' || letter == 'o';
}

static int is_float_letter(char letter) {
  const int lower = letter | ('a' - 'A');
  return lower >= 'e' && lower <= 'g';
}

static unsigned long integer_argument(struct argument_list* arguments, int size) {
  return size < 8 ? va_arg(arguments->rest, unsigned) : va_arg(arguments->rest, unsigned long);
}

/// Says whether it knows the conversion.
static int append_conversion(struct fenceline_text* text, struct conversion* how,
                             struct argument_list* arguments, int converts_numbers) {
  if (is_integer_letter(how->letter)) {
    const unsigned long value = integer_argument(arguments, how->size);
    if (converts_numbers) append_integer(text, how, value);
  } else if (is_float_letter(how->letter) && how->size != sizeof(long double)) {
    const double value = va_arg(arguments->rest, double);
    if (converts_numbers) append_float(text, how, value);
  } else if (how->letter == 's' && how->size == sizeof(int)) {
    const char* string = va_arg(arguments->rest, const char*);
    append_field(text, how, "", 0, string, strnlen(string, how->precision < 0 ? (size_t)-1 : how->precision));
  } else if (how->letter == 'c' && how->size == sizeof(int)) {
    const char byte = (char)va_arg(arguments->rest, int);
    append_field(text, how, "", 0, &byte, 1);
  } else if (how->letter == 'p') {
    const unsigned long value = va_arg(arguments->rest, unsigned long);
    how->letter = 'x';
    how->size = sizeof value;
    how->is_alternative = 1;
    if (converts_numbers && value == 0) append_field(text, how, "", 0, "(nil)", 5);
    if (converts_numbers && value != 0) append_integer(text, how, value);
  } else if (how->letter == '%') {
    fenceline_append(text, '%');
  } else {
    return 0;
  }
  return 1;
}

static void append_format(struct fenceline_text* text, const char* format, va_list given,
                          int converts_numbers) {
  struct argument_list arguments;
  va_copy(arguments.rest, given);
  for (const char* at = format; *at;) {
    if (*at != '%') {
      fenceline_append(text, *at++);
      continue;
    }
    struct conversion how;
    at = read_conversion(at + 1, &arguments, &how);
    if (append_conversion(text, &how, &arguments, converts_numbers)) continue;
    // Text that nobody sees need not be complete, but %n has an effect.
    if (!converts_numbers && how.letter != 'n') break;
    fenceline_refuse("this format has a conversion that is not supported: ", format);
  }
  va_end(arguments.rest);
}

int fenceline_skim_format(const char* format, va_list arguments) {
  struct fenceline_text text = {NULL, 0, 0};
  append_format(&text, format, arguments, 0);
  return (int)text.length;
}

int vsnprintf(char* bytes, size_t size, const char* format, va_list arguments) {
  struct fenceline_text text = {bytes, size == 0 ? 0 : size - 1, 0};
  append_format(&text, format, arguments, 1);
  if (size != 0) bytes[text.length < text.room ? text.length : text.room] = 0;
  return (int)text.length;
}

int vsprintf(char* bytes, const char* format, va_list arguments) {
  return vsnprintf(bytes, (size_t)-1, format, arguments);
}

int snprintf(char* bytes, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(bytes, size, format, arguments);
  va_end(arguments);
  return length;
}

int sprintf(char* bytes, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsprintf(bytes, format, arguments);
  va_end(arguments);
  return length;
}

int asprintf(char** bytes, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  // `append_format` works on a copy of the list, so it can be used twice.
  *bytes = malloc(vsnprintf(NULL, 0, format, arguments) + 1);
  const int length = vsprintf(*bytes, format, arguments);
  va_end(arguments);
  return length;
}
