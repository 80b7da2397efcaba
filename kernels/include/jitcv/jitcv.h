/* libjitcv: compiles a chain of image kernels into one loop, and runs it.
 *
 * Start with function.h, which applies chain text to the matrices of matrix.h. kernel.h shares one
 * compiled chain between threads, and stream.h runs one on video layouts such as NV12. */
#pragma once

#include <jitcv/catalog.h>
#include <jitcv/function.h>
#include <jitcv/kernel.h>
#include <jitcv/matrix.h>
#include <jitcv/stream.h>
