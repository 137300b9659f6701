import {
  deepCopy,
  f32,
  f64,
  i32,
  parallelFor,
  parallelReduce,
  rangePolicy,
  toArray,
  u32,
  view,
  viewFrom,
} from "@granum/core";
import { describe, expect, test } from "vitest";
import { absent, plainSpace, real, space, wholes } from "./support.js";

describe.skipIf(absent)("views on WebGPU", () => {
  test("a kernel uses 24 views on 8 bindings, and they swap roles", async () => {
    const { space } = await plainSpace();
    const n = 301;
    const data = Array.from({ length: 24 }, (_, k) => wholes(n + k, k));
    const views = data.map((values, k) => viewFrom(`v${k}`, k % 3 ? i32 : f64, values, { space }));
    const step = (v, i) => {
      v.a[i] += v.m[i] + v.x[i];
      v.b[i] += v.n[i];
      v.c[i] += v.o[i];
      v.d[i] += v.p[i];
      v.e[i] += v.q[i];
      v.f[i] += v.r[i];
      v.g[i] += v.s[i];
      v.h[i] += v.t[i];
      v.i[i] += v.u[i];
      v.j[i] += v.v[i];
      v.k[i] += v.w[i];
      v.l[i] -= v.x[i];
    };
    const named = (list, shift) =>
      Object.fromEntries(list.map((_, k) => [(10 + k).toString(36), list[(k + shift) % 24]]));
    for (const shift of [0, 0, 12, 3, 0, 15]) {
      const v = named(views, shift);
      parallelFor("many", rangePolicy(0, n, { space }), (i) => step(v, i));
      for (let i = 0; i < n; i++) step(named(data, shift), i);
    }
    for (const [k, values] of data.entries()) expect([...(await toArray(views[k]))]).toEqual(values);

    // Views that came to share a buffer are still copied, read and freed one by one.
    await deepCopy(views[1].subview([0, n]), views[2].subview([1, n + 1]));
    views[2].dispose();
    const [from, to] = [views[1], views[4]];
    parallelFor("apart", rangePolicy(0, n, { space }), (i) => {
      to[i] = from[i] + 1;
    });
    expect([...(await toArray(to))].slice(0, n)).toEqual(data[2].slice(1, n + 1).map((x) => x + 1));
  });

  test("views of one allocation are read and written in one kernel", async () => {
    const n = 20_003;
    const values = wholes(2 * n + 1, 1);
    const x = viewFrom("x", f32, values, { space });
    const [low, high] = [x.subview([1, n + 1]), x.subview([n + 1, 2 * n + 1])];
    parallelFor("halves", rangePolicy(0, n, { space }), (i) => {
      high[i] += 2 * low[i];
    });
    expect([...(await toArray(x))]).toEqual(values.map((v, i) => (i > n ? v + 2 * values[i - n] : v)));
  });

  test("a range needs more workgroups than one dimension of a dispatch has", async () => {
    const n = 65_535 * 256 + 1001;
    const hits = view("hits", u32, [1001], { space });
    const first = n - 1001;
    parallelFor("long", rangePolicy(0, n, { space }), (i) => {
      if (i >= first) hits.atomicAdd(i - first, i);
    });
    expect([...(await toArray(hits))]).toEqual(Array.from({ length: 1001 }, (_, k) => first + k));
  });

  test("a view is as large as a binding, and a larger one is refused", async () => {
    const plain = await plainSpace();
    const tried = real ? space : plain.space;
    const bytes = Number(
      /than the (\d+) bytes/.exec(refusal(() => view("huge", f64, [2 ** 30], { space: tried })))?.[1],
    );
    expect(bytes).toBeGreaterThanOrEqual(2 ** 27);
    const n = bytes / 4;
    const x = view("x", u32, [n], { space: tried });
    const begin = real ? 0 : n - 5000;
    parallelFor("fill", rangePolicy(begin, n, { space: tried }), (i) => {
      x[i] = i;
    });
    expect([...(await toArray(x.subview([n - 3, n])))]).toEqual([n - 3, n - 2, n - 1]);
    expect(await parallelReduce("count", rangePolicy(begin, n, { space: tried }), (i) => (x[i] === i ? 1 : 0))).toBe(
      n - begin,
    );
    x.dispose();
    expect(refusal(() => view("larger", u32, [n + 1], { space: tried }))).toMatch(/"larger".*Split the data/s);
  });

  test("running out of memory names the largest views, and the space goes on", async () => {
    const { space } = await plainSpace({ memoryLimit: 10 * 2 ** 20 });
    const kept = viewFrom("kept", i32, [3, 1, 4], { space });
    const big = view("big", f64, [2 ** 20], { space });
    expect(refusal(() => view("more", f64, [2 ** 19], { space }))).toMatch(/"more".*memoryLimit.*"big": 8/s);
    big.dispose();
    const more = view("more", f64, [2 ** 19], { space });
    expect([...(await toArray(kept))]).toEqual([3, 1, 4]);
    expect((await toArray(more)).every((x) => x === 0)).toBe(true);
  });

  test("a reused buffer is zeroed, and a loop of allocations makes no new ones", async () => {
    const { space, device } = await plainSpace();
    const total = view("total", i32, [1], { space });
    const { createBuffer } = device;
    let created = 0;
    device.createBuffer = (descriptor) => {
      created++;
      return createBuffer.call(device, descriptor);
    };
    for (let round = 0; round < 2000; round++) {
      const x = view("x", i32, [100 + (round % 7)], { space });
      parallelFor("use", rangePolicy(0, 3, { space }), (i) => {
        x[i] += i + 1;
        total.atomicAdd(0, x[i]);
      });
      x.dispose();
    }
    expect([...(await toArray(total))]).toEqual([2000 * 6]);
    expect(created).toBeLessThan(5);
  });

  test("writes of every size keep their place among kernels", async () => {
    for (const n of [3, 4097, 600_001]) {
      const [first, second] = [Int32Array.from(wholes(n, 2)), Int32Array.from(wholes(n, 3))];
      const x = viewFrom("x", i32, first, { space });
      const y = view("y", i32, [n], { space });
      const accumulate = (i) => {
        y[i] = 2 * y[i] + x[i];
      };
      parallelFor("first", rangePolicy(0, n, { space }), accumulate);
      void deepCopy(x, viewFrom("host", i32, second));
      parallelFor("second", rangePolicy(0, n, { space }), accumulate);
      const result = await toArray(y);
      expect(result.findIndex((value, i) => value !== 2 * first[i] + second[i])).toBe(-1);
    }
  });
});

function refusal(action: () => unknown): string {
  try {
    action();
  } catch (error) {
    expect(error).toMatchObject({ code: "memory" });
    return (error as Error).message;
  }
  throw new Error("It was not refused.");
}
