// Filling a map, and a histogram with few bins.
import { scatterView, unorderedMap } from "@granum/containers";
import { deepCopy, defaultSpace, i32, parallelFor, parallelReduce, toArray, u32, view, viewFrom } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { scrambled } from "../harness/keys.js";

/** Each run starts from an empty map. Granum's has its capacity beforehand, which a JavaScript Map cannot be given. */
const mapInsert = defineCase({
  name: "map-insert",
  unit: "M items/s",
  targets: [{ space: "threads", peer: "Map", ratio: 8 }],
  tolerance: 0,
  parameters: (scale) => ({ n: scale === "small" ? 10_007 : 2 ** 22 }),
  work: ({ n }) => n,
  setUp({ n }) {
    const data = scrambled(n);
    const keys = viewFrom("keys", u32, data);
    const map = unorderedMap("map", u32, i32, n);
    let plain = new Map<number, number>();
    const rival = {
      run(): void {
        plain = new Map();
        for (let i = 0; i < n; i++) plain.set(data[i], i);
      },
      result: () => [plain.size, data.filter((key, i) => plain.get(key) === i).length],
    };
    return {
      run(): void {
        map.clear();
        parallelFor("insert", n, (i) => void map.insert(keys[i], i));
      },
      result: async () => [
        await map.size(),
        await parallelReduce("look up", n, (i) => (map.valueAt(map.find(keys[i])) === i ? 1 : 0)),
      ],
      rivals: defaultSpace().capabilities.gpu ? undefined : { Map: rival },
      views: [keys, map],
    };
  },
  expected: ({ n }) => [n, n],
});

const scatterHistogram = defineCase({
  name: "scatter-histogram",
  unit: "M items/s",
  targets: [{ space: "threads", peer: "atomics", ratio: 3 }],
  tolerance: 0,
  parameters: (scale) => ({ n: scale === "small" ? 10_007 : 2 ** 23, bins: 16 }),
  work: ({ n }) => n,
  setUp({ n, bins }) {
    const samples = viewFrom(
      "samples",
      i32,
      scrambled(n).map((key) => key % bins),
    );
    const [scattered, added] = [view("scattered", i32, [bins]), view("added", i32, [bins])];
    const scatter = scatterView(scattered);
    const byAtomics = (): void => {
      void deepCopy(added, 0);
      parallelFor("atomic histogram", n, (i) => void added.atomicAdd(samples[i], 1));
    };
    return {
      run(): void {
        void deepCopy(scattered, 0);
        parallelFor("scatter histogram", n, (i) => scatter.update(samples[i], 1));
        scatter.contribute();
      },
      result: () => toArray(scattered),
      rivals: { atomics: { run: byAtomics, result: () => toArray(added) } },
      views: [samples, scattered, added, scatter],
    };
  },
  expected({ n, bins }) {
    const counts = new Int32Array(bins);
    for (const key of scrambled(n)) counts[key % bins]++;
    return counts;
  },
});

export default [mapInsert, scatterHistogram];
