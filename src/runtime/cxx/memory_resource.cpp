// `std::pmr`, but for the pools.
//
// defines: _ZNSt3pmr15memory_resource _ZTINSt3pmr15memory_resource _ZTVNSt3pmr15memory_resource
// defines: _ZNSt3pmr25monotonic _ZTINSt3pmr25monotonic _ZTVNSt3pmr25monotonic
// defines: _ZNSt3pmr19new_delete _ZNSt3pmr20null_memory _ZNSt3pmr20get_default _ZNSt3pmr20set_default

#include <memory_resource>

namespace std::pmr {

memory_resource::~memory_resource() = default;

namespace {

class Heap final : public memory_resource {
  void* do_allocate(size_t size, size_t alignment) override {
    return ::operator new(size, static_cast<align_val_t>(alignment));
  }
  void do_deallocate(void* block, size_t, size_t alignment) override {
    ::operator delete(block, static_cast<align_val_t>(alignment));
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

class Nothing final : public memory_resource {
  void* do_allocate(size_t, size_t) override { throw bad_alloc(); }
  void do_deallocate(void*, size_t, size_t) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

[[clang::no_destroy]] constinit Heap heap;
[[clang::no_destroy]] constinit Nothing nothing;
constinit memory_resource* default_resource = &heap;

}  // namespace

memory_resource* new_delete_resource() noexcept { return &heap; }
memory_resource* null_memory_resource() noexcept { return &nothing; }

// [mem.res.global]: setting it synchronizes with each later call of either.
memory_resource* get_default_resource() noexcept {
  return __atomic_load_n(&default_resource, __ATOMIC_ACQUIRE);
}

memory_resource* set_default_resource(memory_resource* resource) noexcept {
  return __atomic_exchange_n(&default_resource, resource != nullptr ? resource : &heap, __ATOMIC_ACQ_REL);
}

/// The start of a block from upstream. The buffer follows, at the block's alignment.
class monotonic_buffer_resource::_Chunk {
 public:
  _Chunk* earlier;
  size_t size;
  size_t alignment;
};

monotonic_buffer_resource::~monotonic_buffer_resource() { release(); }

void monotonic_buffer_resource::_M_new_buffer(size_t size, size_t alignment) {
  if (size < _M_next_bufsiz) size = _M_next_bufsiz;
  if (alignment < alignof(max_align_t)) alignment = alignof(max_align_t);
  const size_t start = (sizeof(_Chunk) + alignment - 1) & -alignment;
  if (size > __PTRDIFF_MAX__ - start) throw bad_alloc();
  void* block = _M_upstream->allocate(start + size, alignment);
  _M_head = new (block) _Chunk{_M_head, start + size, alignment};
  _M_current_buf = static_cast<char*>(block) + start;
  _M_avail = size;
  _M_next_bufsiz += _M_next_bufsiz / 2;
}

void monotonic_buffer_resource::_M_release_buffers() noexcept {
  while (_Chunk* chunk = _M_head) {
    _M_head = chunk->earlier;
    _M_upstream->deallocate(chunk, chunk->size, chunk->alignment);
  }
}

}  // namespace std::pmr
