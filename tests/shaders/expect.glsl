// GLSL has no assertion, but a division by zero counts as a failed one.
layout(binding = 15) buffer Quotients { uint quotients[]; };
#define EXPECT(condition) quotients[gl_WorkGroupID.x * 1024u + gl_LocalInvocationIndex] += 1u / uint(condition)

// Zeros that no compiler can fold.
layout(binding = 14) uniform Zeros { uint zero; int signed_zero; float real_zero; };
#define U(x) ((x) + zero)
#define I(x) ((x) + signed_zero)
#define F(x) ((x) + real_zero)
