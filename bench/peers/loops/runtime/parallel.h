// One loop body serves three peers. Each of the headers below gives the same few patterns, as plainly as it can.
#pragma once
#include "host.h"

#if defined(__CUDACC__)
#include "with-cuda.h"
#elif defined(WITH_KOKKOS)
#include "with-kokkos.h"
#else
#include "with-openmp.h"
#endif
