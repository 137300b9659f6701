// A small sum, brought to the host.
#include "runtime/data.h"

void reduce_to_host() {
  const Index n = parameter("n");
  const float *x = noisy<float>(n, 1);
  float *total = zeros<float>(1), fetched = 0, *answer = &fetched;
  auto run = [=] {
    parallel_sum(n, BODY(Index i) { return x[i]; }, total);
    *answer = fetch(total);
  };
  serve(run, [=] { print_value(*answer); });
}

PROGRAM("reduce-to-host", reduce_to_host);
