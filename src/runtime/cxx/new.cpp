// `new` and `delete`. Each form calls the one that [new.delete] names as its default, since a program may
// replace just that one. Such a program may also mix the forms, so only in others must they match.
//
// defines: _Znw _Zna _Zdl _Zda _ZSt7nothrow

#include <new>

#include "primitives.h"

extern "C" {
void* malloc(std::size_t size) noexcept;
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept;
void free(void* pointer) noexcept;
}

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

const nothrow_t std::nothrow{};

namespace {

bool must_match() { return &fenceline_replaced_allocator == nullptr; }

template <typename Allocate>
void* null_if_it_throws(Allocate allocate) noexcept {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

}  // namespace

void* operator new(size_t size) { return must_match() ? fenceline_new(size, 0) : malloc(size); }
void* operator new[](size_t size) { return must_match() ? fenceline_new(size, 1) : operator new(size); }
void* operator new(size_t size, align_val_t alignment) {
  return aligned_alloc(static_cast<size_t>(alignment), size);
}
void* operator new[](size_t size, align_val_t alignment) { return operator new(size, alignment); }

void* operator new(size_t size, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new(size); });
}

void* operator new[](size_t size, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new[](size); });
}

void* operator new(size_t size, align_val_t alignment, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new(size, alignment); });
}

void* operator new[](size_t size, align_val_t alignment, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new[](size, alignment); });
}

void operator delete(void* pointer) noexcept {
  pointer&& must_match() ? fenceline_delete(pointer, 0) : free(pointer);
}
void operator delete(void* pointer, size_t) noexcept { operator delete(pointer); }
void operator delete(void* pointer, const nothrow_t&) noexcept { operator delete(pointer); }
void operator delete[](void* pointer) noexcept {
  pointer&& must_match() ? fenceline_delete(pointer, 1) : operator delete(pointer);
}
void operator delete[](void* pointer, size_t) noexcept { operator delete[](pointer); }
void operator delete[](void* pointer, const nothrow_t&) noexcept { operator delete[](pointer); }

void operator delete(void* pointer, align_val_t) noexcept { free(pointer); }
void operator delete(void* pointer, size_t, align_val_t alignment) noexcept {
  operator delete(pointer, alignment);
}
void operator delete(void* pointer, align_val_t alignment, const nothrow_t&) noexcept {
  operator delete(pointer, alignment);
}
void operator delete[](void* pointer, align_val_t alignment) noexcept { operator delete(pointer, alignment); }
void operator delete[](void* pointer, size_t, align_val_t alignment) noexcept {
  operator delete[](pointer, alignment);
}
void operator delete[](void* pointer, align_val_t alignment, const nothrow_t&) noexcept {
  operator delete[](pointer, alignment);
}
