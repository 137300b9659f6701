// Atomic updates: a histogram whose bins stay in cache, and random places in a table that does not (GUPS).
import { deepCopy, i32, type PolicyOptions, parallelFor, rangePolicy, u32, view } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { noise, period, probePositions, probeVector } from "../harness/data.js";
import { scramble } from "../harness/keys.js";
import { grown, inBothPrecisions, kernelTargets } from "../harness/suite.js";

const histogram = inBothPrecisions({
  name: "histogram",
  unit: "M items/s",
  roundings: 0,
  parameters: (scale, growth) => ({
    n: grown({ small: 10_007, cpu: 2 ** 20, gpu: 2 ** 25 }[scale], growth),
    bins: 4096,
  }),
  work: ({ n }) => n,
  setUp({ n, bins }, real) {
    const [samples, counts] = [view("samples", real, [n]), view("counts", i32, [bins])];
    parallelFor("fill", n, (i) => {
      samples[i] = noise(i, 1) + 0.25;
    });
    return {
      run(options): void {
        void deepCopy(counts, 0);
        parallelFor("count", rangePolicy(0, n, options), (i) => {
          counts.atomicAdd(Math.floor(samples[i] * bins), 1);
        });
      },
      result: () => probeVector(counts),
      views: [samples, counts],
    };
  },
  expected({ n, bins }) {
    const counts = new Int32Array(bins);
    for (let i = 0; i < period; i++) counts[Math.floor((noise(i, 1) + 0.25) * bins)] += Math.ceil((n - i) / period);
    return probePositions(bins).map((bin) => counts[bin]);
  },
});

const gups = defineCase({
  name: "gups",
  role: "kernel",
  unit: "M items/s",
  targets: kernelTargets,
  tolerance: 0,
  parameters(scale, growth = 1) {
    const size = { small: 2 ** 13, cpu: 2 ** 24, gpu: 2 ** 27 }[scale];
    return { n: grown(size / 4, growth), size: size * 2 ** Math.round(Math.log2(growth)) };
  },
  work: ({ n }) => n,
  setUp({ n, size }) {
    const table = view("table", u32, [size]);
    const run = (options?: PolicyOptions): void =>
      parallelFor("update", rangePolicy(0, n, options), (i) => {
        const random = scramble(i);
        table.atomicXor(random & (size - 1), random);
      });
    // Every second run undoes the one before it.
    function result(): Promise<ArrayLike<number>> {
      void deepCopy(table, 0);
      run();
      return probeVector(table);
    }
    return { run, result, views: [table] };
  },
  expected({ n, size }) {
    const probed = new Map(probePositions(size).map((position) => [position, 0]));
    const mayBeProbed = new Uint8Array(2 ** 16);
    for (const position of probed.keys()) mayBeProbed[position & 0xffff] = 1;
    for (let i = 0; i < n; i++) {
      const position = scramble(i) & (size - 1);
      const old = mayBeProbed[position & 0xffff] ? probed.get(position) : undefined;
      if (old !== undefined) probed.set(position, (old ^ scramble(i)) >>> 0);
    }
    return [...probed.values()];
  },
});

export default [...histogram, gups];
