// Sorting u32 keys. Every side's run first copies the input back, and that is part of its time.
import { sort } from "@granum/algorithms";
import { deepCopy, defaultSpace, f64, u32, type View, view, viewFrom } from "@granum/core";
import { type Case, defineCase, type Workload } from "../harness/case.js";
import { probe, probePositions } from "../harness/data.js";
import { scrambled } from "../harness/keys.js";

const sizes = { small: 20_011, cpu: 2 ** 24, gpu: 2 ** 26 };
const orders = {
  sorted: (keys: Uint32Array): Uint32Array => keys.slice().sort(),
  reversed: (keys: Uint32Array): Uint32Array => keys.slice().sort().reverse(),
};

function sorting(data: Uint32Array): Workload {
  const [input, keys]: View<u32>[] = [viewFrom("input", u32, data), view("keys", u32, [data.length])];
  return {
    run(): void {
      void deepCopy(keys, input);
      sort(keys);
    },
    result: () =>
      probe(keys.size, f64, (i) => {
        "use kernel";
        return keys[i];
      }),
    views: [input, keys],
  };
}

const probesOf = (keys: Uint32Array): number[] => probePositions(keys.length).map((position) => keys[position]);

const shared = {
  unit: "M items/s",
  tolerance: 0,
  parameters: (scale: keyof typeof sizes) => ({ n: sizes[scale] }),
  work: ({ n }: { n: number }) => n,
  expected: ({ n }: { n: number }) => probesOf(scrambled(n).sort()),
} as const;

const random = defineCase({
  ...shared,
  name: "sort",
  targets: [
    { space: "threads", peer: "Uint32Array.sort", ratio: 6 },
    { space: "threads", peer: "C++", ratio: 3 },
    { space: "cuda", peer: "CuPy", ratio: 0.5 },
    { space: "webgpu", peer: "CuPy", ratio: 0.25 },
  ],
  setUp({ n }) {
    const data = scrambled(n);
    const keys = new Uint32Array(n);
    const run = (): void => {
      keys.set(data);
      keys.sort();
    };
    return {
      ...sorting(data),
      rivals: defaultSpace().capabilities.gpu
        ? undefined
        : { "Uint32Array.sort": { run, result: () => probesOf(keys) } },
    };
  },
});

/** Granum on ordered keys beside Granum on random ones. Equal keys sort to something else, so each side checks its own. */
function ordered(order: "sorted" | "reversed" | "equal"): Case {
  const inputOf = (n: number): Uint32Array =>
    order === "equal" ? new Uint32Array(n).fill(0x9e3779b9) : orders[order](scrambled(n));
  return defineCase({
    ...shared,
    name: `sort-${order}`,
    targets: [{ space: "threads", peer: "random keys", ratio: 1 }],
    runsOn: (space) => !space.capabilities.gpu,
    setUp({ n }) {
      const sides = [inputOf(n), scrambled(n)].map((data) => {
        const side = sorting(data);
        const expected = probesOf(data.sort());
        const matches = async (): Promise<number[]> =>
          Array.from(await side.result(), (key, k) => Number(key === expected[k]));
        return { ...side, result: matches };
      });
      return { ...sides[0], rivals: { "random keys": sides[1] }, views: sides.flatMap((side) => side.views) };
    },
    expected: ({ n }) => probePositions(n).map(() => 1),
  });
}

export default [random, ordered("sorted"), ordered("reversed"), ordered("equal")];
