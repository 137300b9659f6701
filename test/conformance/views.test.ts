// Views on every space: dtypes, shapes, windows on the same elements, and their use inside kernels.
import {
  ALL,
  createMirror,
  createMirrorView,
  deepCopy,
  defaultSpace,
  f32,
  f64,
  fence,
  HostSpace,
  i8,
  i16,
  i32,
  i64,
  parallelFor,
  parallelReduce,
  resize,
  SharedSpace,
  toArray,
  u8,
  u16,
  u32,
  u64,
  view,
  viewFrom,
} from "@granum/core";
import { expect, it } from "vitest";
import {
  elementsOf,
  expectError,
  onEverySpace,
  randomIntegers,
  randomReals,
  stored,
  tabulate,
} from "../support/index.js";

const counting = (extents, options = {}) =>
  viewFrom(
    "A",
    i32,
    tabulate(
      extents.reduce((a, b) => a * b, 1),
      (k) => k + 1,
    ),
    { extents, ...options },
  );

onEverySpace("views", (space) => {
  it.each([f32, f64, i8, u8, i16, u16, i32, u32].map((dtype) => [dtype.name, dtype]))(
    "holds %s, and converts a store as a typed array does",
    async (_, dtype) => {
      const values = [...randomReals(40, 3, -70000, 70000), 2 ** 32 + 5.5, -(2 ** 31) - 1, 1e30, NaN, Infinity, -0.9];
      const source = viewFrom("source", f64, values);
      const x = view("x", dtype, [values.length]);
      const back = view("back", f64, [values.length]);
      expect(await elementsOf(x)).toEqual(values.map(() => 0));
      parallelFor("store and load", values.length, (i) => {
        x[i] = source[i];
        back[i] = x[i];
      });
      expect(await elementsOf(x)).toEqual(stored(dtype, values));
      expect(await elementsOf(back)).toEqual(stored(dtype, values));
      expect(await elementsOf(viewFrom("y", dtype, values))).toEqual(stored(dtype, values));
    },
  );

  it("holds 64-bit integers", async () => {
    const values = [0n, -1n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n];
    expect(await toArray(viewFrom("x", i64, values))).toEqual(new BigInt64Array(values));
    expect(await toArray(viewFrom("x", u64, values))).toEqual(new BigUint64Array(values));
  });

  it("is zero-filled in memory that was used before", async () => {
    for (let round = 0; round < 3; round++) {
      const x = view("x", f64, [1001]);
      expect(await elementsOf(x)).toEqual(tabulate(1001, () => 0));
      await deepCopy(x, 7.5);
      x.dispose();
    }
  });

  it("describes itself", () => {
    const A = view("A", f32, [2, 3, 4]);
    expect([A.label, A.dtype, A.rank, A.extents, A.size, A.extent(2)]).toEqual(["A", f32, 3, [2, 3, 4], 24, 4]);
    expect([A.layout, A.strides]).toEqual(space.gpu ? ["left", [1, 2, 6]] : ["right", [12, 4, 1]]);
    expect(A.space).toBe(defaultSpace());
    expect(A.memory).toBe(defaultSpace().memory);
    expect(A.memory.hostAccessible).toBe(space.onHost);
  });

  it("has rank 0", async () => {
    const total = view("total", f64, []);
    await deepCopy(total, 2.5);
    const x = view("x", f64, [3]);
    parallelFor("read", 3, (i) => {
      x[i] = total.value * i;
    });
    parallelFor("write", 1, () => {
      total.value = x[1] + x.get(2);
    });
    expect(await elementsOf(total)).toEqual([7.5]);
  });

  it.each(["right", "left"])("indexes rank 8 in layout %s", async (layout) => {
    const extents = [2, 1, 3, 2, 1, 2, 3, 2];
    const A = counting(extents, { layout });
    const B = view("B", i32, extents);
    parallelFor("rank 8", extents, (a, b, c, d, e, f, g, h) => {
      B.set(a, b, c, d, e, f, g, h, A[a][b][c][d][e][f][g][h] * 10 + g);
    });
    expect(await elementsOf(B)).toEqual(tabulate(144, (k) => (k + 1) * 10 + ((k >> 1) % 3)));
  });

  it.each(["right", "left"])("shares elements with subviews and transposes in layout %s", async (layout) => {
    const A = counting([4, 5], { layout });
    expect(await elementsOf(A.subview(2, ALL))).toEqual([11, 12, 13, 14, 15]);
    expect(await elementsOf(A.subview(ALL, 1))).toEqual([2, 7, 12, 17]);
    expect(await elementsOf(A.subview(3, 4))).toEqual([20]);
    expect(await elementsOf(A.transpose().subview([3, 5], [0, 4, 3]))).toEqual([4, 19, 5, 20]);
    const part = A.subview([1, 4, 2], [0, 5, 2]);
    parallelFor("negate", part.extents, (i, j) => {
      part[i][j] = -part[i][j];
    });
    const negated = [6, 8, 10, 16, 18, 20];
    expect(await elementsOf(A)).toEqual(tabulate(20, (k) => (negated.includes(k + 1) ? -k - 1 : k + 1)));
  });

  it("takes subviews, sizes and extents inside a kernel", async () => {
    const A = counting([5, 6]);
    const out = view("out", i32, [5]);
    parallelFor("rows", 5, (i) => {
      const row = A[i];
      const odd = A.subview(i, [1, 6, 2]);
      const column = A.subview(ALL, i);
      let sum = 1000 * (row.size + A.extent(0) + A.extents[1] + A.rank);
      for (let k = 0; k < odd.size; k++) sum += odd[k];
      out[i] = sum + row[0] * column[4];
    });
    expect(await elementsOf(out)).toEqual(tabulate(5, (i) => 19000 + 18 * i + 12 + (6 * i + 1) * (25 + i)));
  });

  it("reshapes in row-major order", async () => {
    const A = counting([4, 6], { layout: "right" });
    const cube = A.reshape([2, 3, 4]);
    expect(await parallelReduce("pick", 2, (i) => cube[i][2][1])).toBe(10 + 22);
    expect(await elementsOf(A.subview(ALL, [0, 4]).reshape([2, 2, 2, 2]).subview(1, 0, ALL, 1))).toEqual([14, 16]);
    await expectError(() => A.transpose().reshape([24]), "shape", 'View "A"', "without a copy");
  });

  it("gives rows [4, 4) of a 4 x 3 view as 0 x 3, and copying them does nothing", async () => {
    const A = counting([4, 3]);
    const none = A.subview([4, 4], ALL);
    expect([none.extents, none.size]).toEqual([[0, 3], 0]);
    await deepCopy(none, 9);
    await deepCopy(none, view("empty", i32, [0, 3], { space: HostSpace }));
    expect(await elementsOf(none)).toEqual([]);
    expect(await parallelReduce("empty", none.extents, (i, j) => none[i][j])).toBe(0);
    expect(await elementsOf(A)).toEqual(tabulate(12, (k) => k + 1));
  });

  it("passes an empty view to a kernel that does not reach it", async () => {
    const none = view("none", f64, [0]);
    expect(await parallelReduce("guarded", 5, (i) => (i < none.size ? none[i] : 2))).toBe(10);
  });

  it("has mirrors on the host", async () => {
    const data = randomIntegers(12, 4);
    const A = viewFrom("A", i32, data, { extents: [3, 4] });
    const mirror = createMirror(A);
    expect([mirror.memory, mirror.layout, mirror[1][2]]).toEqual([HostSpace, "right", 0]);
    expect(createMirror(view("L", i32, [3, 4], { layout: "left" })).layout).toBe("left");
    const shared = createMirrorView(A);
    await deepCopy(shared, A);
    expect([...shared.data]).toEqual(data);
    shared[2][3] = 77;
    expect((await toArray(A))[11]).toBe(space.onHost ? 77 : data[11]);
    await deepCopy(A, shared);
    shared.dispose();
    expect((await toArray(A))[11]).toBe(77);
  });

  it("resizes, keeping what both shapes have", async () => {
    const A = counting([2, 3]);
    const B = resize(A, [3, 2]);
    expect([B.label, B.layout, B.memory]).toEqual(["A", A.layout, A.memory]);
    expect(await elementsOf(B)).toEqual([1, 2, 4, 5, 0, 0]);
    expect(await elementsOf(resize(resize(A, [0, 3]), [1, 2]))).toEqual([0, 0]);
  });

  it("frees memory only once queued work is done with it", async () => {
    const x = counting([300]);
    const y = view("y", i32, [300]);
    parallelFor("double", 300, (i) => {
      y[i] = 2 * x[i];
    });
    x.dispose();
    viewFrom("reuse", i32, randomIntegers(300, 5));
    expect(await elementsOf(y)).toEqual(tabulate(300, (k) => 2 * k + 2));
  });

  it("has SharedSpace, or says why not", async () => {
    const make = () => viewFrom("both", f64, [1.5, 2.5, 3.5], { space: SharedSpace });
    if (space.name === "webgpu") {
      await expectError(make, "space", 'View "both"', "SharedSpace", "createMirrorView");
      return;
    }
    const x = make();
    x[0] = 10;
    parallelFor("scale", 3, (i) => {
      x[i] *= 2;
    });
    if (space.onHost) expect(x.memory).toBe(HostSpace);
    else expect(() => x[0]).toThrow(/unfinished work.*fence/);
    await fence();
    expect([x[0], x.get(1), x.data[2]]).toEqual([20, 5, 7]);
    await deepCopy(x, viewFrom("y", f64, [4, 5, 6]));
    expect([...x.data]).toEqual([4, 5, 6]);
  });
});
