// A dot product.
#include "runtime/data.h"

template <class Real> void dot() {
  const Index n = parameter("n");
  const Real *x = noisy<Real>(n, 1), *y = noisy<Real>(n, 2);
  Real *total = zeros<Real>(1);
  serve([=] { parallel_sum(n, BODY(Index i) { return x[i] * y[i]; }, total); }, [=] { print_value(fetch(total)); });
}

REAL_PROGRAM("dot", dot);
