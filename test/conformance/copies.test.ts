// deepCopy between spaces, layouts and strides.
import {
  ALL,
  c128,
  createMirror,
  Debug,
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
  struct,
  toArray,
  u8,
  u32,
  view,
  viewFrom,
} from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomIntegers, tabulate } from "../support/index.js";

const mixed = struct({ flag: i8, mass: f64, at: struct({ x: f32, cell: i16 }) });
const dtypes = [
  ["i8", i8, (k) => (k % 200) - 100],
  ["f32", f32, (k) => k / 4],
  ["i64", i64, (k) => BigInt(k) * -(2n ** 40n + 1n)],
  ["a struct", mixed, (k) => ({ flag: -(k % 100) - 1, mass: k / 3, at: { x: k / 2, cell: 5 - k } })],
];

/** A 3 x 4 x 5 view in each arrangement. */
function arrangements(dtype, space) {
  return [
    view("right", dtype, [3, 4, 5], { space, layout: "right" }),
    view("left", dtype, [3, 4, 5], { space, layout: "left" }),
    view("strided", dtype, [7, 2, 4, 6], { space }).subview([1, 7, 2], 1, ALL, [1, 6]),
  ];
}

onEverySpace("copies", (space) => {
  it.each(dtypes)("moves %s between every two spaces and arrangements", async (_, dtype, element) => {
    const all = () => [...arrangements(dtype, defaultSpace()), ...arrangements(dtype, HostSpace)];
    const targets = all();
    let round = 0;
    for (const source of all()) {
      for (const target of targets) {
        round++;
        const data = tabulate(60, (k) => element(k + round));
        deepCopy(source, data);
        await deepCopy(target, source);
        expect(await elementsOf(target), `${source} to ${target}`).toEqual(data);
      }
    }
  });

  it("copies a row-major 2 x 2 into a column-major one in another space", async () => {
    const host = viewFrom("host", f64, [1, 2, 3, 4], { extents: [2, 2], space: HostSpace, layout: "right" });
    const A = view("A", f64, [2, 2], { layout: "left" });
    const corner = view("corner", f64, [1]);
    deepCopy(A, host);
    parallelFor("corner", 1, () => {
      corner[0] = A[0][1];
    });
    expect([await elementsOf(A), await elementsOf(corner)]).toEqual([[1, 2, 3, 4], [2]]);
  });

  it("fills whole views and parts, and leaves the rest", async () => {
    for (const [dtype, value, zero] of [
      [f64, 0.1, 0],
      [u8, 201, 0],
      [c128, { re: 1, im: -2 }, { re: 0, im: 0 }],
    ]) {
      const A = view("A", dtype, [4, 5]);
      deepCopy(A.subview([1, 3], [1, 5, 3]), value);
      deepCopy(A.subview(3, ALL), value);
      expect(await elementsOf(A)).toEqual(tabulate(20, (k) => ([6, 9, 11, 14].includes(k) || k >= 15 ? value : zero)));
      deepCopy(A, value);
      expect(await elementsOf(A)).toEqual(tabulate(20, () => value));
    }
  });

  it("keeps every bit of subnormals and NaNs", async () => {
    const bits = new Uint32Array([1, 0x80000001, 0x7fc01234, 0xffc00001, 0x80000000, 0x007fffff]);
    const A = viewFrom("A", f32, new Float32Array(bits.buffer), { extents: [2, 3], layout: "left" });
    const B = view("B", f32, [2, 3], { layout: "right" });
    deepCopy(B, A);
    expect(new Uint32Array((await toArray(B)).buffer)).toEqual(bits);
  });

  it("copies rank 5 between layouts", async () => {
    const extents = [2, 3, 2, 3, 2];
    const data = randomIntegers(72, 1);
    const B = view("B", i32, extents, { layout: "left" });
    deepCopy(B, viewFrom("A", i32, data, { extents, layout: "right" }));
    expect(await elementsOf(B)).toEqual(data);
  });

  it("copies fields, and columns of one matrix", async () => {
    const z = viewFrom(
      "z",
      c128,
      tabulate(5, (k) => ({ re: k + 0.5, im: -1 })),
    );
    deepCopy(z.field("im"), z.field("re"));
    deepCopy(z.field("re"), new Float64Array([9, 8, 7, 6, 5]));
    expect(await elementsOf(z)).toEqual(tabulate(5, (k) => ({ re: 9 - k, im: k + 0.5 })));
    const A = viewFrom("A", i32, [1, 2, 3, 4, 5, 6], { extents: [3, 2] });
    deepCopy(A.subview(ALL, 0), A.subview(ALL, 1));
    deepCopy(A.subview(0, ALL), A.subview(2, ALL));
    deepCopy(A, A);
    expect(await elementsOf(A)).toEqual([6, 6, 4, 4, 6, 6]);
  });

  it("reorders a view that is larger than its staging memory", async () => {
    const extents = [3, space.name === "debug" ? 2003 : 1500007];
    const data = new Uint32Array(extents[0] * extents[1]).map((_, k) => Math.imul(k, 2654435761));
    const A = viewFrom("A", u32, data, { extents, layout: "left" });
    expect(await elementsOf(A.subview(ALL, 2001))).toEqual(tabulate(3, (row) => data[row * extents[1] + 2001]));
    expect((await toArray(A)).findIndex((value, k) => value !== data[k])).toBe(-1);
    A.dispose();
  });

  it("reads a host source at once, and is ordered with kernels", async () => {
    const data = new Int32Array([1, 2, 3]);
    const x = view("x", i32, [3]);
    deepCopy(x, data);
    data.fill(-1);
    const before = toArray(x);
    parallelFor("square", 3, (i) => {
      x[i] *= x[i];
    });
    const after = toArray(x);
    deepCopy(x, 0);
    expect([[...(await before)], [...(await after)]]).toEqual([
      [1, 2, 3],
      [1, 4, 9],
    ]);
  });

  it("guards a host view until the copy into it is done", async () => {
    const x = viewFrom("x", i32, [5, 6, 7]);
    const rows = view("rows", i32, [2, 3], { space: HostSpace });
    deepCopy(rows.subview(0, ALL), x);
    deepCopy(rows.subview(1, ALL), x);
    if (!space.onHost) expect(() => rows[0][1]).toThrow(/View "rows" has an unfinished copy.*Await/);
    await fence();
    expect([...rows.data]).toEqual([5, 6, 7, 5, 6, 7]);
  });

  it("keeps a disposed target's memory until the copy has arrived", async () => {
    const x = viewFrom("x", i32, randomIntegers(50, 2, 1, 9));
    const mirror = createMirror(x);
    const copy = deepCopy(mirror, x);
    mirror.dispose();
    const next = createMirror(x);
    await copy;
    expect([...next.data]).toEqual(tabulate(50, () => 0));
  });

  it("copies to and from another device", async () => {
    const data = randomIntegers(12, 3);
    const there = view("there", i16, [3, 4], { space: Debug });
    const back = view("back", i16, [3, 4]);
    await deepCopy(there, viewFrom("here", i16, data, { extents: [3, 4] }));
    await deepCopy(back, there);
    expect(await elementsOf(back)).toEqual(data);
  });

  it("refuses what does not agree, and changes nothing", async () => {
    const x = viewFrom("x", f64, [1, 2, 3, 4]);
    await expectError(() => deepCopy(x, view("y", f64, [5])), "shape", '"x"', '"y"', "[4]", "[5]");
    await expectError(() => deepCopy(x, view("y", f32, [4])), "argument", "f64", "f32", "does not convert");
    await expectError(() => deepCopy(x, new Float32Array(4)), "argument", "Float64Array");
    await expectError(() => deepCopy(new Float64Array(3), x), "shape", "4 elements", "has 3");
    await expectError(() => deepCopy(x, [9, 9, "9", 9]), "argument", "place 2");
    await expectError(() => deepCopy(x, undefined), "argument", "undefined");
    await expectError(() => deepCopy(x.subview([0, 3]), x.subview([1, 4])), "argument", "overlaps");
    await expectError(() => deepCopy(x.reshape([2, 2]), x.reshape([2, 2]).transpose()), "argument", "overlaps");
    expect(await elementsOf(x)).toEqual([1, 2, 3, 4]);
  });
});
