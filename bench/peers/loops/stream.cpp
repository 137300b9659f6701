// BabelStream's copy, mul, add and triad.
#include "runtime/data.h"

template <class Real> void stream() {
  const Index n = parameter("n");
  const int kernel = parameter("kernel");
  const Real s = parameter("scalar"), *b = noisy<Real>(n, 1), *c = kernel >= 2 ? noisy<Real>(n, 2) : nullptr;
  Real *a = zeros<Real>(n);
  auto run = [=] {
    if (kernel == 0) parallel_for(n, BODY(Index i) { a[i] = b[i]; });
    if (kernel == 1) parallel_for(n, BODY(Index i) { a[i] = s * b[i]; });
    if (kernel == 2) parallel_for(n, BODY(Index i) { a[i] = b[i] + c[i]; });
    if (kernel == 3) parallel_for(n, BODY(Index i) { a[i] = b[i] + s * c[i]; });
  };
  serve(run, [=] { print_probes(a, n); });
}

REAL_PROGRAM("stream", stream);
