// BLAS, sparse products and conjugate gradients on every space, against plain JavaScript.
import { ALL, addTool, f32, f64, i32, view, viewFrom } from "@granum/core";
import { axpby, cg, crsMatrix, dot, jacobi, spmv } from "@granum/kernels";
import { expect, it } from "vitest";
import {
  elementsOf,
  expectClose,
  expectError,
  onEverySpace,
  randomIntegers,
  randomReals,
  tabulate,
} from "../../../test/support/index.js";

/** Each row is a list of [column, value]. */
function partsOf(rows, columns = rows.length) {
  const rowMap = [0];
  for (const row of rows) rowMap.push(rowMap.at(-1) + row.length);
  const [entries, values] = [0, 1].map((part) => rows.flat().map((entry) => entry[part]));
  return { rows: rows.length, columns, rowMap, entries, values };
}
const times = (rows, x) => rows.map((row) => row.reduce((sum, [column, value]) => sum + value * x[column], 0));
const denseRows = (...rows) => rows.map((row) => row.map((value, column) => [column, value]));

/** Symmetric and diagonally dominant, with a diagonal that varies widely and is stored in two halves. */
function definiteRows(n) {
  const rows = randomReals(n, 5, 0, 2).map((power, i) => tabulate(2, () => [i, 1 + 10 ** power]));
  for (const [i, value] of randomReals(n - 7, 6).entries()) {
    rows[i].push([i + 7, value]);
    rows[i + 7].push([i, value]);
  }
  return rows;
}

onEverySpace("dot and axpby", () => {
  it.each([0, 1, 259])("match plain loops on %i strided elements", async (n) => {
    const [xs, ys] = [randomReals(2 * n, 1), randomReals(n, 2)];
    const x = viewFrom("x", f64, xs, { extents: [n, 2], layout: "right" }).subview(ALL, 1);
    const y = viewFrom("y", f64, ys);
    expect(await dot(x, y)).toBeCloseTo(
      ys.reduce((sum, value, i) => sum + value * xs[2 * i + 1], 0),
      12,
    );
    axpby(1.5, x, -0.3, y);
    expect(await elementsOf(y)).toEqual(ys.map((value, i) => 1.5 * xs[2 * i + 1] + -0.3 * value));
  });

  it("keep scalars in views, work in place, and overwrite NaN when beta is 0", async () => {
    const x = viewFrom("x", f32, [1, -2, 3]);
    const y = viewFrom("y", f32, [Number.NaN, Infinity, 5]);
    const [alpha, zero] = [view("alpha", f32, []), view("zero", f32, [])];
    dot(x, x, { into: alpha });
    axpby(alpha, x, zero, y);
    expect(await elementsOf(y)).toEqual([14, -28, 42]);
    axpby(2, x, 1, x);
    expect(await elementsOf(x)).toEqual([3, -6, 9]);
  });

  it("refuse operands that do not fit", async () => {
    const x = viewFrom("x", f64, [1, 2, 3]);
    await expectError(() => dot(x, view("short", f64, [2])), "shape", '"short"', "must have 3");
    await expectError(() => dot(x, view("single", f32, [3])), "shape", "must hold f64");
    await expectError(() => dot([1], x), "argument", "x is not a view");
    await expectError(() => axpby("2", x, 0, x), "argument", "alpha must be a number");
    await expectError(() => axpby(1, x.subview([0, 2]), 0, x.subview([1, 3])), "argument", "shares elements");
  });
});

onEverySpace("spmv", () => {
  const rows = randomIntegers(131, 3, 0, 9).map((length, i) => {
    const values = randomReals(length, i);
    return randomIntegers(length, 1000 + i, 0, 77).map((column, k) => [column, values[k]]);
  });
  const [xs, ys] = [randomReals(77, 7), randomReals(131, 8)];

  it.each([
    ["f64", f64, 1e-15],
    ["f32", f32, 1e-5],
  ])("matches a plain loop in %s, with empty, unsorted and repeating rows", async (_, dtype, tolerance) => {
    const y = viewFrom("y", dtype, ys);
    spmv("N", 2.5, crsMatrix("A", dtype, partsOf(rows, 77)), viewFrom("x", dtype, xs), -0.5, y);
    expectClose(
      await elementsOf(y),
      times(rows, xs).map((value, i) => 2.5 * value - 0.5 * ys[i]),
      tolerance,
    );
  });

  it("overwrites NaN when beta is 0, from a matrix of views and 64-bit offsets", async () => {
    const parts = partsOf(rows, 77);
    const entries = viewFrom("entries", i32, parts.entries);
    const A = crsMatrix("A", f64, { ...parts, entries, rowMap: BigInt64Array.from(parts.rowMap, BigInt) });
    const y = viewFrom(
      "y",
      f64,
      ys.map(() => Number.NaN),
    );
    spmv("N", 1, A, viewFrom("x", f64, xs), 0, y);
    expectClose(await elementsOf(y), times(rows, xs), 1e-15);
    A.dispose();
    expect(await elementsOf(entries)).toEqual(parts.entries);
  });

  it("refuses a malformed structure", async () => {
    const good = { rows: 2, columns: 3, rowMap: [0, 1, 2], entries: [2, 0], values: [5, 7] };
    const make = (change) => () => crsMatrix("A", f64, { ...good, ...change });
    await expectError(make({ rows: -1 }), "argument", "rows is -1");
    await expectError(make({ rowMap: [0, 2] }), "shape", "2 rows need 3");
    await expectError(make({ values: [5] }), "shape", "2 entries but 1 values");
    await expectError(make({ rowMap: [1, 1, 2] }), "argument", "rowMap[0] is 1");
    await expectError(make({ rowMap: [0, 3, 2] }), "argument", "rowMap[2] is 2, after 3");
    await expectError(make({ rowMap: [0, 1, 1] }), "argument", "rowMap ends at 1");
    for (const column of [3, -1, 0.5, 2 ** 32]) {
      await expectError(make({ entries: [0, column] }), "argument", `entries[1] is ${column}`);
    }
    const [rowMap, entries] = [viewFrom("rowMap", i32, [0, 3, 2]), viewFrom("entries", i32, [0, 3])];
    const code = rowMap.memory.hostAccessible ? "argument" : "kernel";
    await expectError(make({ rowMap }), code, "never go down");
    await expectError(make({ entries }), code, "a column");
  });

  it("refuses operands that do not fit", async () => {
    const A = crsMatrix("A", f64, partsOf(denseRows([1, 2], [3, 4])));
    const [x, y] = [view("x", f64, [2]), view("y", f64, [3])];
    await expectError(() => spmv("N", 1, A, x, 0, y), "shape", "one for each row");
    await expectError(() => spmv("N", 1, A, y.subview([0, 2]), 0, y.subview([1, 3])), "argument", "shares elements");
    await expectError(() => spmv("X", 1, A, x, 0, y), "argument", "mode");
  });
});

onEverySpace("cg", () => {
  const n = 41;
  const rows = definiteRows(n);
  const known = randomReals(n, 9);

  async function solve({ dtype = f64, scale = 1, matrix = rows, operator, precondition, ...options }) {
    const A = crsMatrix("A", dtype, partsOf(matrix));
    const bs = times(matrix, known).map((value) => value * scale);
    const x = view("x", dtype, [matrix.length]);
    const preconditioner = await precondition?.(A);
    const result = await cg(operator?.(A) ?? A, viewFrom("b", dtype, bs), x, { preconditioner, ...options });
    const solution = await elementsOf(x);
    const trueResidual = Math.hypot(...times(matrix, solution).map((value, i) => value - bs[i])) / Math.hypot(...bs);
    return { ...result, trueResidual, solution };
  }

  it("solves, reports the true residual and its progress, and is quicker with Jacobi", async () => {
    const seen = [];
    const plain = await solve({ tolerance: 1e-10, onProgress: ({ iterations }) => seen.push(iterations) });
    const helped = await solve({ tolerance: 1e-10, precondition: jacobi });
    for (const { converged, residual, trueResidual, solution } of [plain, helped]) {
      expect([converged, residual <= 1e-10]).toEqual([true, true]);
      expect(residual / trueResidual).toBeCloseTo(1, 3);
      expectClose(solution, known, 1e-8);
    }
    expect(helped.iterations).toBeLessThan(plain.iterations / 2);
    expect([seen.length > 1, seen.at(-1)]).toEqual([true, plain.iterations]);
  });

  it("takes functions for the matrix and the preconditioner", async () => {
    const operator = (A) => (x, y) => spmv("N", 1, A, x, 0, y);
    const precondition = async (A) => ({ apply: (await jacobi(A)).apply });
    const { iterations, solution } = await solve({ tolerance: 1e-10, operator, precondition });
    expect(iterations).toBe((await solve({ tolerance: 1e-10, precondition: jacobi })).iterations);
    expectClose(solution, known, 1e-8);
  });

  it.each([1e-200, 1e200])("solves for a right-hand side of about %s", async (scale) => {
    expect((await solve({ scale, precondition: jacobi })).trueResidual).toBeLessThan(1e-8);
  });

  it("solves in f32, and owns up when the tolerance is out of its reach", async () => {
    expect((await solve({ dtype: f32, precondition: jacobi })).trueResidual).toBeLessThan(1e-5);
    const { converged, iterations } = await solve({ dtype: f32, precondition: jacobi, tolerance: 1e-14 });
    expect([converged, iterations < 10 * n]).toEqual([false, true]);
  });

  it("stops at maxIterations, and frees its temporaries", async () => {
    let live = 0;
    const count =
      (change) =>
      ({ label }) => {
        if (label.startsWith("cg.")) live += change;
      };
    const remove = addTool({ allocate: count(1), deallocate: count(-1) });
    const { converged, iterations, residual, trueResidual } = await solve({ maxIterations: 3 }).finally(remove);
    expect([converged, iterations, live]).toEqual([false, 3, 0]);
    expect(residual).toBeCloseTo(trueResidual, 12);
  });

  it("gives x = 0 for b = 0, and takes an empty system", async () => {
    const solved = { converged: true, iterations: 0, residual: 0 };
    const x = viewFrom("x", f64, known);
    expect(await cg(crsMatrix("A", f64, partsOf(rows)), view("b", f64, [n]), x)).toEqual(solved);
    expect(await elementsOf(x)).toEqual(known.map(() => 0));
    expect(await solve({ matrix: [], precondition: jacobi })).toMatchObject(solved);
  });

  it("says what is wrong with a system that it cannot solve", async () => {
    await expectError(() => solve({ matrix: denseRows([1, 3], [3, 1]) }), "numeric", "positive definite");
    await expectError(() => solve({ scale: Number.NaN }), "numeric", "holds a NaN");
    const b = viewFrom("b", f64, [1, 2]);
    const withNaN = crsMatrix("A", f64, partsOf(denseRows([2, 1], [1, Number.NaN])));
    await expectError(() => cg(withNaN, b, view("x", f64, [2])), "numeric", "NaN");
    await expectError(() => solve({ matrix: denseRows([2, 1], [1, 0]), precondition: jacobi }), "numeric", "row 1");
    await expectError(() => solve({ tolerance: -1 }), "argument", "tolerance");
    await expectError(() => jacobi(crsMatrix("wide", f64, partsOf(denseRows([1, 2]), 2))), "shape", "square");
  });
});
