// For tests that were written for GenMC.

#include <bits/fenceline_verifier.h>
