// <ctype.h>, in the "C" locale. The system's macros index tables by a character from -128 to 255.

#include <ctype.h>

#include "services.h"

enum {
  table_origin = 128,
  table_size = 384,
  visible_class = _ISprint | _ISgraph,
  mark_class = visible_class | _ISpunct,
  upper_class = visible_class | _ISalnum | _ISalpha | _ISupper,
  lower_class = visible_class | _ISalnum | _ISalpha | _ISlower,
};

#define FROM_TO(first, last) [table_origin + (first)... table_origin + (last)]
static const unsigned short character_classes[table_size] = {
    FROM_TO(0, 8) = _IScntrl,
    FROM_TO('\t', '\t') = _IScntrl | _ISspace | _ISblank,
    FROM_TO('\n', '\r') = _IScntrl | _ISspace,
    FROM_TO(14, 31) = _IScntrl,
    FROM_TO(' ', ' ') = _ISprint | _ISspace | _ISblank,
    FROM_TO('!', '/') = mark_class,
    FROM_TO('0', '9') = visible_class | _ISalnum | _ISdigit | _ISxdigit,
    FROM_TO(':', '@') = mark_class,
    FROM_TO('A', 'F') = upper_class | _ISxdigit,
    FROM_TO('G', 'Z') = upper_class,
    FROM_TO('[', '`') = mark_class,
    FROM_TO('a', 'f') = lower_class | _ISxdigit,
    FROM_TO('g', 'z') = lower_class,
    FROM_TO('{', '~') = mark_class,
    FROM_TO(127, 127) = _IScntrl,
};
#undef FROM_TO

#define TO_LOWER(c) ((c) >= 'A' && (c) <= 'Z' ? (c) + ('a' - 'A') : (c))
#define TO_UPPER(c) ((c) >= 'a' && (c) <= 'z' ? (c) - ('a' - 'A') : (c))
#define MAP_4(f, c) f(c), f((c) + 1), f((c) + 2), f((c) + 3)
#define MAP_16(f, c) MAP_4(f, c), MAP_4(f, (c) + 4), MAP_4(f, (c) + 8), MAP_4(f, (c) + 12)
#define MAP_64(f, c) MAP_16(f, c), MAP_16(f, (c) + 16), MAP_16(f, (c) + 32), MAP_16(f, (c) + 48)
#define MAP_ALL(f) \
  MAP_64(f, -128), MAP_64(f, -64), MAP_64(f, 0), MAP_64(f, 64), MAP_64(f, 128), MAP_64(f, 192)
static const int lower_cases[table_size] = {MAP_ALL(TO_LOWER)};
static const int upper_cases[table_size] = {MAP_ALL(TO_UPPER)};

const unsigned short** __ctype_b_loc(void) {
  static const unsigned short* const table = character_classes + table_origin;
  return (const unsigned short**)&table;
}

const int** __ctype_tolower_loc(void) {
  static const int* const table = lower_cases + table_origin;
  return (const int**)&table;
}

const int** __ctype_toupper_loc(void) {
  static const int* const table = upper_cases + table_origin;
  return (const int**)&table;
}

// The brackets keep the system's macros away.
int(tolower)(int c) { return TO_LOWER(c); }
int(toupper)(int c) { return TO_UPPER(c); }
int(isalnum)(int c) { return character_classes[table_origin + c] & _ISalnum; }
int(isalpha)(int c) { return character_classes[table_origin + c] & _ISalpha; }
int(isblank)(int c) { return character_classes[table_origin + c] & _ISblank; }
int(iscntrl)(int c) { return character_classes[table_origin + c] & _IScntrl; }
int(isdigit)(int c) { return character_classes[table_origin + c] & _ISdigit; }
int(isgraph)(int c) { return character_classes[table_origin + c] & _ISgraph; }
int(islower)(int c) { return character_classes[table_origin + c] & _ISlower; }
int(isprint)(int c) { return character_classes[table_origin + c] & _ISprint; }
int(ispunct)(int c) { return character_classes[table_origin + c] & _ISpunct; }
int(isspace)(int c) { return character_classes[table_origin + c] & _ISspace; }
int(isupper)(int c) { return character_classes[table_origin + c] & _ISupper; }
int(isxdigit)(int c) { return character_classes[table_origin + c] & _ISxdigit; }
