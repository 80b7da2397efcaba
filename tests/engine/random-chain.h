#pragma once

#include <glib.h>

/* A chain from the whole language, which may read in0 and in1 and declares the parameters p and q.
 * It need not suit any given input. To be freed. */
char *random_chain(GRand *random);
