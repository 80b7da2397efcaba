#pragma once

#include "harness/contender.hpp"

// Moves a job's bytes with no arithmetic: reads the inputs `reads` times, and may write the output.
Contender floor_contender(double reads, bool writes);
