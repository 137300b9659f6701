// Tool hooks see the same events on every space.
import {
  addTool,
  deepCopy,
  defaultSpace,
  f32,
  fence,
  parallelFor,
  parallelReduce,
  parallelScan,
  toArray,
  view,
} from "@granum/core";
import { expect, it } from "vitest";
import { errorOf, onEverySpace } from "../support/index.js";

onEverySpace("tool hooks", () => {
  it("ends each kernel once, before the promise that waits for it", async () => {
    const [begun, ended] = [[], []];
    const x = view("x", f32, [500]);
    const remove = addTool({ beginKernel: (event) => begun.push(event), endKernel: (event) => ended.push(event) });
    parallelFor("fill", 500, (i) => {
      x[i] = i;
    });
    await parallelReduce("sum", 500, (i) => i / 2);
    expect(ended.map(({ label }) => label)).toEqual(["fill", "sum"]);
    await parallelScan(
      "scan",
      500,
      (i) => x[i],
      (i, before) => {
        x[i] = before;
      },
    );
    parallelFor("empty", 0, () => {});
    await errorOf(() =>
      parallelFor("fault", 501, (i) => {
        x[i] = 0;
      }),
    );
    remove();
    await parallelReduce("unseen", 1, () => 1);
    const space = defaultSpace().name;
    expect(begun.slice(0, 3)).toMatchObject([
      { label: "fill", pattern: "for", precision: "f32", space },
      { label: "sum", pattern: "reduce", precision: "f64", space },
      { label: "scan", pattern: "scan", precision: "f32", space },
    ]);
    expect(begun.length).toBe(5);
    expect(ended.map(({ id }) => id)).toEqual(begun.map(({ id }) => id));
    expect(ended.every(({ seconds }) => seconds >= 0 && seconds < 60)).toBe(true);
  });

  it("reports memory, copies and fences, and hides the kernels inside a copy", async () => {
    const log = [];
    const remove = addTool({
      allocate: ({ label, bytes }) => log.push(`+${label} ${bytes}`),
      deallocate: ({ label, bytes }) => log.push(`-${label} ${bytes}`),
      beginKernel: ({ label }) => log.push(label),
      endDeepCopy: ({ target, source, bytes }) => log.push(`${source} to ${target} ${bytes}`),
      endFence: ({ space }) => space === defaultSpace().name && log.push("fence"),
    });
    const A = view("A", f32, [4, 6]);
    const part = A.subview([0, 4, 2], [1, 4]);
    await deepCopy(part, 2);
    await toArray(part);
    await fence();
    A.dispose();
    remove();
    expect(log).toEqual(["+A 96", "value to A 24", "A to array 24", "fence", "-A 96"]);
  });
});
