// Counts samples into bins with atomic additions.
#include "runtime/data.h"

template <class Real> void histogram() {
  const Index n = parameter("n"), bins = parameter("bins");
  const Real *samples = noisy<Real>(n, 1, 0.25), scale = bins;
  int *counts = zeros<int>(bins);
  auto run = [=] {
    clear(counts, bins);
    parallel_for(n, BODY(Index i) { atomic_add(counts + Index(samples[i] * scale), 1); });
  };
  serve(run, [=] { print_probes(counts, bins); });
}

REAL_PROGRAM("histogram", histogram);
