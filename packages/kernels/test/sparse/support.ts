// Sparse matrices as plain JavaScript. A row is a list of [column, value], and every value is { re, im }.
import { addTool, c64, c128, f32, f64, viewFrom } from "@granum/core";
import { crsMatrix } from "@granum/kernels/sparse";
import { expect } from "vitest";
import { elementsOf, expectClose, seeded, tabulate } from "../../../../test/support/index.js";

export const isComplex = (dtype) => dtype === c64 || dtype === c128;
export const isSingle = (dtype) => dtype === f32 || dtype === c64;
export const toleranceOf = (dtype) => (isSingle(dtype) ? 2e-5 : 1e-13);

/** Serial takes every element type. Elsewhere compiling is what costs, so each takes one. */
export function dtypesOn({ name }) {
  const chosen = { serial: [f32, f64, c64, c128], debug: [c128], threads: [f64], native: [f64], webgpu: [f32] };
  if (process.env.GRANUM_TEST_ALL_TYPES) chosen[name] = chosen.serial;
  return (chosen[name] ?? [f64, c64]).map((dtype) => [dtype.name, dtype]);
}

export const lift = (value) => (typeof value === "number" ? { re: value, im: 0 } : value);
export const add = (a, b) => ({ re: a.re + b.re, im: a.im + b.im });
export const sub = (a, b) => ({ re: a.re - b.re, im: a.im - b.im });
export const mul = (a, b) => ({ re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re });
export const conj = (a) => ({ re: a.re, im: -a.im });
export const div = (a, b) => mul(mul(a, conj(b)), lift(1 / (b.re ** 2 + b.im ** 2)));
export const zero = lift(0);
export const partsOfAll = (values) => values.flatMap((value) => [lift(value).re, lift(value).im]);
export const norm = (values) => Math.hypot(...partsOfAll(values));

export function randomValues(dtype, count, seed) {
  const random = seeded(seed);
  const draw = () => Math.fround(2 * random() - 1);
  return tabulate(count, () => ({ re: draw(), im: isComplex(dtype) ? draw() : 0 }));
}

/** Unsorted rows of these lengths, in which columns repeat. */
export function randomRows(dtype, lengths, columns, seed) {
  const random = seeded(seed);
  return lengths.map((length, row) =>
    randomValues(dtype, length, 1000 * seed + row).map((value) => [Math.floor(random() * columns), value]),
  );
}

/** Unsymmetric and diagonally dominant, with the diagonal in two halves. */
export function dominantRows(dtype, n, seed) {
  const lengths = tabulate(n, (row) => 1 + (row % 4));
  const extra = randomValues(dtype, n, seed + 1);
  return randomRows(dtype, lengths, n, seed).map((row, i) => [[i, lift(4 + (i % 3))], ...row, [i, extra[i]]]);
}

/** Hermitian and diagonally dominant, with a diagonal that varies widely and is stored in two halves. */
export function definiteRows(dtype, n) {
  const rows = randomValues(f64, n, 5).map(({ re }, i) => tabulate(2, () => [i, lift(1 + 10 ** (re + 1))]));
  for (const [i, value] of randomValues(dtype, n - 7, 6).entries()) {
    rows[i].push([i + 7, value]);
    rows[i + 7].push([i, conj(value)]);
  }
  return rows;
}

export const denseRows = (...rows) => rows.map((row) => row.map((value, column) => [column, lift(value)]));
export const elementsFor = (dtype, values) => values.map((value) => (isComplex(dtype) ? lift(value) : lift(value).re));
export const vectorOf = (dtype, values, options?) => viewFrom("vector", dtype, elementsFor(dtype, values), options);
export const valuesOf = async (vector) => (await elementsOf(vector)).map(lift);

export function partsOf(dtype, rows, columns = rows.length) {
  const rowMap = [0];
  for (const row of rows) rowMap.push(rowMap.at(-1) + row.length);
  const [entries, values] = [0, 1].map((part) => rows.flat().map((entry) => entry[part]));
  return { rows: rows.length, columns, rowMap, entries, values: elementsFor(dtype, values) };
}

export const matrixOf = (dtype, rows, columns?) => crsMatrix("A", dtype, partsOf(dtype, rows, columns));

export async function rowsOf(A) {
  const [rowMap, entries, values] = [await elementsOf(A.rowMap), await elementsOf(A.entries), await valuesOf(A.values)];
  expect([rowMap.length, rowMap.at(-1), values.length]).toEqual([A.rows + 1, entries.length, entries.length]);
  return tabulate(A.rows, (i) => entries.slice(rowMap[i], rowMap[i + 1]).map((j, k) => [j, values[rowMap[i] + k]]));
}

export const times = (rows, x) => rows.map((row) => row.reduce((sum, [j, value]) => add(sum, mul(value, x[j])), zero));
export const mapValues = (rows, change) => rows.map((row) => row.map(([j, value]) => [j, change(value)]));

export function transposed(rows, columns) {
  const flipped = tabulate(columns, () => []);
  for (const [i, row] of rows.entries()) for (const [j, value] of row) flipped[j].push([i, value]);
  return flipped;
}

export function merged(rows) {
  return rows.map((row) => {
    const sums = new Map();
    for (const [j, value] of row) sums.set(j, add(sums.get(j) ?? zero, value));
    return [...sums].sort(([a], [b]) => a - b);
  });
}

export const product = (left, right) =>
  merged(left.map((row) => row.flatMap(([k, a]) => right[k].map(([j, b]) => [j, mul(a, b)]))));

export async function expectVector(vector, expected, tolerance = toleranceOf(vector.dtype)) {
  expectClose(partsOfAll(await valuesOf(vector)), partsOfAll(expected), tolerance);
}

/** The same structure exactly, and the same values to rounding. */
export async function expectRows(A, expected, tolerance?) {
  const columnsOf = (rows) => rows.map((row) => row.map(([j]) => j));
  expect(columnsOf(await rowsOf(A))).toEqual(columnsOf(expected));
  await expectVector(
    A.values,
    expected.flat().map(([, value]) => value),
    tolerance,
  );
}

/** The labels of the views that `work` makes and does not free. */
export async function leaksOf(work) {
  const live = [];
  const remove = addTool({
    allocate: ({ label }) => live.push(label),
    deallocate: ({ label }) => live.includes(label) && live.splice(live.indexOf(label), 1),
  });
  await work().finally(remove);
  return live;
}
