// The programs of this folder run both natively and in fenceline. They pass each result to `mix`.

#ifdef __cplusplus
extern "C" {
#endif

void mix(unsigned long value);
/// Natively, it prints a digest of the values so far. In fenceline, it asserts that the digest is the same.
void compare(void);
/// Its argument, which no compiler can know.
unsigned long opaque(unsigned long value);

#ifdef __cplusplus
}
#endif
