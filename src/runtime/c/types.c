// Types at run time: which handler takes an exception, and `dynamic_cast`. The structures are those of the
// Itanium C++ ABI, 2.9.5.

#include "services.h"

struct type_info {
  const void* const* methods;
  const char* name;
};

struct single_base_info {
  struct type_info type;
  const struct type_info* base;
};

struct base_info {
  const struct type_info* type;
  /// The offset of the base, or for a virtual one the place of that in the virtual table, above 8 bits of
  /// flags.
  long offset_and_flags;
};
enum { virtual_base = 1, public_base = 2 };

struct many_bases_info {
  struct type_info type;
  unsigned flags;
  unsigned count;
  struct base_info bases[];
};

struct pointer_info {
  struct type_info type;
  unsigned qualifiers;
  const struct type_info* pointee;
};
enum { cv_qualifiers = 7, const_qualifier = 1 };

static void refuse_type_method(void) {
  fenceline_refuse("the virtual functions of std::type_info are not supported", NULL);
}

// The virtual table of a `type_info` only tells its kind. An object points to the third entry.
#define TYPE_KIND(name, symbol)                                                    \
  const void* const fenceline_##name##_kind[12] __asm__("_ZTVN10__cxxabiv1" symbol \
                                                        "E") = {[2 ... 11] = refuse_type_method}
TYPE_KIND(fundamental, "23__fundamental_type_info");
TYPE_KIND(array, "17__array_type_info");
TYPE_KIND(function, "20__function_type_info");
TYPE_KIND(enum, "16__enum_type_info");
TYPE_KIND(class, "17__class_type_info");
TYPE_KIND(single_base, "20__si_class_type_info");
TYPE_KIND(many_bases, "21__vmi_class_type_info");
TYPE_KIND(pointer, "19__pointer_type_info");
TYPE_KIND(member_pointer, "29__pointer_to_member_type_info");

// The library must have these for T, T* and const T* (2.9.2).
#define FUNDAMENTAL_TYPE(code)                                                                       \
  const struct type_info _ZTI##code = {fenceline_fundamental_kind + 2, #code};                       \
  const struct pointer_info _ZTIP##code = {{fenceline_pointer_kind + 2, "P" #code}, 0, &_ZTI##code}; \
  const struct pointer_info _ZTIPK##code = {                                                         \
      {fenceline_pointer_kind + 2, "PK" #code}, const_qualifier, &_ZTI##code};
// clang-format off
FUNDAMENTAL_TYPE(v) FUNDAMENTAL_TYPE(b) FUNDAMENTAL_TYPE(c) FUNDAMENTAL_TYPE(a) FUNDAMENTAL_TYPE(h)
FUNDAMENTAL_TYPE(s) FUNDAMENTAL_TYPE(t) FUNDAMENTAL_TYPE(i) FUNDAMENTAL_TYPE(j) FUNDAMENTAL_TYPE(l)
FUNDAMENTAL_TYPE(m) FUNDAMENTAL_TYPE(x) FUNDAMENTAL_TYPE(y) FUNDAMENTAL_TYPE(n) FUNDAMENTAL_TYPE(o)
FUNDAMENTAL_TYPE(f) FUNDAMENTAL_TYPE(d) FUNDAMENTAL_TYPE(e) FUNDAMENTAL_TYPE(w) FUNDAMENTAL_TYPE(Dn)
FUNDAMENTAL_TYPE(Du) FUNDAMENTAL_TYPE(Ds) FUNDAMENTAL_TYPE(Di)

static int is_kind(const struct type_info* type, const void* const* kind) { return type->methods == kind + 2; }
// clang-format on

/// The loader merges the copies that several files have of one type, so each has one address.
static int is_same_type(const struct type_info* first, const struct type_info* second) {
  return first == second;
}

/// A search for the subobjects of one type.
struct base_search {
  const struct type_info* wanted;
  /// If not null, only a subobject that has this one as a public base counts.
  const struct type_info* inner_type;
  const char* inner;
  /// If not null, only the subobject at this address counts.
  const char* only;

  const char* found;
  int matches;
  int is_public;
};

static int has_public_base(const struct type_info* type, const char* object,
                           const struct type_info* base_type, const char* base);

static void search_bases(struct base_search* search, const struct type_info* type, const char* object,
                         int is_public) {
  if (is_same_type(type, search->wanted)) {
    if (search->only && object != search->only) return;
    if (search->inner && !has_public_base(type, object, search->inner_type, search->inner)) return;
    // A virtual base is one subobject, however many paths lead to it.
    if (search->matches == 0 || object != search->found) search->matches++;
    search->found = object;
    search->is_public |= is_public;
  } else if (is_kind(type, fenceline_single_base_kind)) {
    search_bases(search, ((const struct single_base_info*)type)->base, object, is_public);
  } else if (is_kind(type, fenceline_many_bases_kind)) {
    const struct many_bases_info* info = (const struct many_bases_info*)type;
    for (const struct base_info* base = info->bases; base < info->bases + info->count; base++) {
      long offset = base->offset_and_flags >> 8;
      if (base->offset_and_flags & virtual_base) {
        if ((size_t)object < 4096)
          fenceline_refuse("a null pointer to a class with a virtual base is thrown", NULL);
        offset = *(const long*)(*(const char* const*)object + offset);
      }
      search_bases(search, base->type, object + offset, is_public && (base->offset_and_flags & public_base));
    }
  }
}

static int has_public_base(const struct type_info* type, const char* object,
                           const struct type_info* base_type, const char* base) {
  struct base_search search = {.wanted = base_type, .only = base};
  search_bases(&search, type, object, 1);
  return search.is_public;
}

/// Moves `*object` to its base of that type, if that is public and unambiguous.
static int convert_to_base(const struct type_info* type, void** object, const struct type_info* base_type) {
  struct base_search search = {.wanted = base_type};
  search_bases(&search, type, *object, 1);
  if (search.matches != 1 || !search.is_public) return 0;
  if (*object) *object = (void*)search.found;
  return 1;
}

/// [expr.dynamic.cast]: first a cast down from the operand, then one across from the most derived object.
void* __dynamic_cast(const char* object, const struct type_info* from, const struct type_info* to,
                     long hint) {
  const long* methods = *(const long* const*)object;
  void* whole = (void*)(object + methods[-2]);
  const struct type_info* whole_type = (const struct type_info*)methods[-1];
  struct base_search down = {.wanted = to, .inner_type = from, .inner = object};
  search_bases(&down, whole_type, whole, 1);
  if (down.matches == 1) return (void*)down.found;
  return has_public_base(whole_type, whole, from, object) && convert_to_base(whole_type, &whole, to) ? whole
                                                                                                     : NULL;
}

/// [conv.qual], below the first level. A qualifier may be added only under pointers that are all const.
static int converts_by_qualifiers(const struct type_info* from, const struct type_info* to, int may_add) {
  if (is_same_type(from, to)) return 1;
  if (!is_kind(from, fenceline_pointer_kind) || !is_kind(to, fenceline_pointer_kind)) return 0;
  const struct pointer_info* source = (const struct pointer_info*)from;
  const struct pointer_info* target = (const struct pointer_info*)to;
  if (source->qualifiers & ~target->qualifiers & cv_qualifiers) return 0;
  if ((target->qualifiers & ~source->qualifiers & cv_qualifiers) && !may_add) return 0;
  return converts_by_qualifiers(source->pointee, target->pointee,
                                may_add && (target->qualifiers & const_qualifier));
}

static int pointer_matches(const struct pointer_info* handler, const struct pointer_info* thrown,
                           void** pointer) {
  if (converts_by_qualifiers(&thrown->type, &handler->type, 1)) return 1;
  if (thrown->qualifiers & ~handler->qualifiers & cv_qualifiers) return 0;
  if (is_same_type(handler->pointee, &_ZTIv)) return !is_kind(thrown->pointee, fenceline_function_kind);
  return convert_to_base(thrown->pointee, pointer, handler->pointee);
}

/// [except.handle]. A handler for a pointer gets its value, and any other the address of the object.
int fenceline_handler_matches(const void* handler, const void* thrown, void** object) {
  if (is_kind(handler, fenceline_member_pointer_kind) && !is_same_type(handler, thrown) &&
      (is_kind(thrown, fenceline_member_pointer_kind) || is_same_type(thrown, &_ZTIDn)))
    fenceline_refuse("a handler would have to convert a pointer to a member", NULL);
  if (!is_kind(handler, fenceline_pointer_kind)) return convert_to_base(thrown, object, handler);
  if (is_same_type(thrown, &_ZTIDn)) {
    *object = NULL;
    return 1;
  }
  if (!is_kind(thrown, fenceline_pointer_kind)) return 0;
  *object = *(void**)*object;
  return pointer_matches(handler, thrown, object);
}
