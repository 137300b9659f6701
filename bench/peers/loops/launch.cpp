// A parallel loop with next to no work.
#include "runtime/data.h"

void launch() {
  const Index n = parameter("n");
  const float *x = noisy<float>(n, 1);
  float *y = zeros<float>(n);
  serve([=] { parallel_for(n, BODY(Index i) { y[i] = 2 * x[i]; }); }, [=] { print_probes(y, n); });
}

PROGRAM("launch", launch);
