// For tests that were written for Dartagnan.

#include <bits/fenceline_verifier.h>
