#pragma once

#include "graph/sample.h"

enum {
    COLORMAP_SIZE = 256
};

/* Ends with NULL. */
extern const char *const colormap_names[];

/* Fills `entries` with the r, g or b of a map. */
void colormap_read(guint map, guint component, Real *entries);
