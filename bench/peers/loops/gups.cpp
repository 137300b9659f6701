// Atomic updates of random places in a large table.
#include "runtime/data.h"

void gups() {
  const Index n = parameter("n"), size = parameter("size");
  uint32_t *table = zeros<uint32_t>(size);
  auto run = [=] {
    parallel_for(n, BODY(Index i) {
      const uint32_t random = scramble(i);
      atomic_xor(table + (random & (size - 1)), random);
    });
  };
  serve(run, [=] {
    clear(table, size);
    run();
    print_probes(table, size);
  });
}

PROGRAM("gups", gups);
