// What the machine does for CUDA's host calls. Only a program with kernels may call these. Such a program has
// one host thread.
//
// A task is a kernel's launch, or a routine that runs beside the host. It comes after all that the host has
// done so far, and after the task `after`. Tasks are numbered from 1, and 0 stands for none.

#ifndef FENCELINE_GPU_PRIMITIVES_H
#define FENCELINE_GPU_PRIMITIVES_H

#ifdef __cplusplus
extern "C" {
#endif

struct fenceline_grid {
  unsigned groups[3];
  unsigned threads[3];
  /// All 0, unless the launch asks for clusters.
  unsigned cluster[3];
  unsigned is_cooperative;
  unsigned long shared_bytes;
};

/// `kernel` is its symbol. The arguments are copied. It returns 0 if no GPU would take the launch.
int fenceline_launch(const char* kernel, const struct fenceline_grid* grid, void** arguments, int after);
/// The routine runs in a thread of its own, which reaches all memory. Reports call that thread `name`.
int fenceline_enqueue(void (*routine)(void*), void* argument, int after, const char* name);
/// A task that does nothing, after both.
int fenceline_after_both(int first, int second);
/// All that the task has done, and those before it, comes before what the host does next.
void fenceline_await(int task);
/// Whether an earlier `fenceline_await` has made sure of that.
int fenceline_has_awaited(int task);

/// The address of a kernel's global variable, or null if there is none of that name.
void* fenceline_device_symbol(const char* symbol);

/// Who may access an object. At first that is only the side that has made it.
enum { fenceline_by_host = 1, fenceline_by_device = 2 };
void fenceline_set_reach(const void* object, int sides);
/// 0 if the pointer is into no living object.
int fenceline_reach_of(const void* pointer);
/// Reports will call the object after the variable that `pointer` lies in, which is about to point to it.
void fenceline_name_after(const void* object, const void* pointer);

#ifdef __cplusplus
}
#endif

#endif
