// Sorting u32 keys. Every side's run first copies the input back, and that is part of its time.
import { sort } from "@granum/algorithms";
import { deepCopy, parallelFor, u32, type View, view, viewFrom } from "@granum/core";
import { type Case, defineCase, type Workload } from "../harness/case.js";
import { probePositions, probeVector, remembered } from "../harness/data.js";
import { scramble, scrambled } from "../harness/keys.js";
import { aheadOfJavaScript, grown } from "../harness/suite.js";

const sizes = { small: 20_011, cpu: 2 ** 24, gpu: 2 ** 26 };
const orders = {
  sorted: (keys: Uint32Array): Uint32Array => keys.slice().sort(),
  reversed: (keys: Uint32Array): Uint32Array => keys.slice().sort().reverse(),
};

function sorting(input: View<u32>): Workload {
  const keys = view("keys", u32, [input.size]);
  return {
    run(): void {
      void deepCopy(keys, input);
      sort(keys);
    },
    result: () => probeVector(keys),
    views: [input, keys],
  };
}

const probesOf = (keys: Uint32Array): number[] => probePositions(keys.length).map((position) => keys[position]);

/** Counts the keys by their upper half, and then sorts only those whose upper half a probe will meet. */
const sortedProbes = remembered((n: number): number[] => {
  const starts = new Int32Array(2 ** 16 + 1);
  for (let i = 0; i < n; i++) starts[(scramble(i) >>> 16) + 1]++;
  for (let upper = 1; upper < starts.length; upper++) starts[upper] += starts[upper - 1];
  const uppers = probePositions(n).map((position) => starts.findIndex((start) => start > position) - 1);
  const groups: (number[] | undefined)[] = Array.from(starts, () => undefined);
  for (const upper of uppers) groups[upper] = [];
  for (let i = 0; i < n; i++) groups[scramble(i) >>> 16]?.push(scramble(i));
  return probePositions(n).map((at, k) => Uint32Array.from(groups[uppers[k]] ?? []).sort()[at - starts[uppers[k]]]);
});

const shared = {
  unit: "M items/s",
  tolerance: 0,
  parameters: (scale: keyof typeof sizes, growth = 1) => ({ n: grown(sizes[scale], growth) }),
  work: ({ n }: { n: number }) => n,
  expected: ({ n }: { n: number }) => sortedProbes(n),
} as const;

const random = defineCase({
  ...shared,
  name: "sort",
  role: "suite",
  targets: [
    { space: "threads", peer: "JavaScript", ratio: 6 },
    ...aheadOfJavaScript,
    { space: "threads", peer: "C++", ratio: 3 },
    { space: "cuda", peer: "CuPy", ratio: 0.5 },
    { space: "webgpu", peer: "CuPy", ratio: 0.25 },
  ],
  setUp({ n }) {
    const input = view("input", u32, [n]);
    parallelFor("fill", n, (i) => {
      input[i] = scramble(i);
    });
    return sorting(input);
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
        const side = sorting(viewFrom("input", u32, data));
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
