// std::sort of u32 keys, after copying the input back.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "../harness.h"

static std::vector<uint32_t> input, keys;

static void set_up(void) {
  for (uint32_t i = 0, n = parameter("n"); i < n; i++) {
    uint32_t first = (i ^ (i >> 16)) * 0x85ebca6bu, second = (first ^ (first >> 13)) * 0xc2b2ae35u;
    input.push_back(second ^ (second >> 16));
  }
}

static void run(void) {
  keys = input;
  std::sort(keys.begin(), keys.end());
}

static void report(void) {
  for (size_t k = 0; k < 252; k++) print_value(keys[k * (keys.size() - 1) / 251]);
}
