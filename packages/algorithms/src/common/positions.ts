// Searches over a range of positions, on which all queries are built.
import { parallelReduce, type Reducer, reducer } from "@granum/core";
import type { Job } from "./job.js";

/** Past any position. Unlike Min's Infinity it is an i32, which WebGPU does not have to emulate. */
export const nowhere = 2147483647;

export const earliest: Reducer<number> = /* @__PURE__ */ reducer({
  identity: nowhere,
  join: (a: number, b: number) => Math.min(a, b),
  commutative: true,
});

/** The first position below `count` that passes `test`, or -1. */
export async function firstWhere(job: Job, count: number, test: (i: number) => unknown): Promise<number> {
  const first = await parallelReduce(job.label, job.range(count), (i): number => (test(i) ? i : 2147483647), earliest);
  return first === nowhere ? -1 : first;
}

export async function lastWhere(job: Job, count: number, test: (i: number) => unknown): Promise<number> {
  const fromEnd = await firstWhere(job, count, (i) => {
    "use kernel";
    return test(count - 1 - i);
  });
  return fromEnd < 0 ? -1 : count - 1 - fromEnd;
}

export function countWhere(job: Job, count: number, test: (i: number) => unknown): Promise<number> {
  return parallelReduce(job.label, job.range(count), (i) => (test(i) ? 1 : 0));
}

/** The test of `x`'s element at a position. */
export function testOf<Value>(
  x: { readonly [i: number]: Value },
  predicate: (value: Value, i: number) => unknown,
  wanted = true,
): (i: number) => boolean {
  return (i) => {
    "use kernel";
    return Boolean(predicate(x[i], i)) === wanted;
  };
}
