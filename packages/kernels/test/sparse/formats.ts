// Making, converting and generating sparse matrices.
import { f64, i32, i64, viewFrom } from "@granum/core";
import * as sparse from "@granum/kernels/sparse";
import { expect, it } from "vitest";
import { elementsOf, expectError, tabulate } from "../../../../test/support/index.js";
import * as plain from "./support.js";

const { crsMatrix } = sparse;
const { expectRows, matrixOf } = plain;
const good = { rows: 2, columns: 3, rowMap: [0, 1, 2], entries: [2, 0], values: [5, 7] };
const make = (change) => () => crsMatrix("A", f64, { ...good, ...change });

export function everywhere(space) {
  it.each(plain.dtypesOn(space))("convert, transpose and merge in %s", async (_, dtype) => {
    const lengths = tabulate(21, (row) => (row * 5) % 9);
    const rows = plain.randomRows(dtype, lengths, 12, 1);
    const canonical = plain.merged(rows);
    const leaks = await plain.leaksOf(async () => {
      using A = matrixOf(dtype, rows, 12);
      using sorted = await sparse.sortAndMerge(A);
      await expectRows(sorted, canonical);
      using adjoint = await sparse.transpose(A, { conjugate: true });
      await expectRows(adjoint, plain.mapValues(plain.transposed(rows, 12), plain.conj));
      using main = sparse.diagonal(A);
      await plain.expectVector(
        main,
        tabulate(12, (i) => new Map(canonical[i]).get(i) ?? 0),
      );

      using coo = await sparse.crsToCoo(A);
      expect(await elementsOf(coo.rowIndices)).toEqual(rows.flatMap((row, i) => row.map(() => i)));
      using fromCoo = await sparse.cooToCrs(coo);
      await expectRows(fromCoo, canonical);

      using ccs = await sparse.crsToCcs(sorted);
      expect(await elementsOf(ccs.columnMap)).toEqual(plain.partsOf(dtype, plain.transposed(canonical, 12)).rowMap);
      using fromCcs = await sparse.ccsToCrs(ccs);
      await expectRows(fromCcs, canonical);

      using bsr = await sparse.crsToBsr(A, 3);
      using fromBsr = await sparse.bsrToCrs(bsr);
      const padded = rows.map((row, i) => {
        const near = rows.slice(i - (i % 3), i - (i % 3) + 3).flat();
        return [...row, ...near.flatMap(([j]) => tabulate(3, (k) => [j - (j % 3) + k, plain.zero]))];
      });
      await expectRows(fromBsr, plain.merged(padded));
    });
    expect(leaks).toEqual([]);
  });

  it("takes 64-bit offsets, and refuses malformed views", async () => {
    const entries = viewFrom("entries", i32, good.entries);
    for (const rowMap of [BigInt64Array.of(0n, 1n, 2n), viewFrom("wide", i64, [0n, 1n, 2n])]) {
      using A = make({ rowMap, entries })();
      expect(await elementsOf(A.rowMap)).toEqual(good.rowMap);
    }
    expect(await elementsOf(entries)).toEqual(good.entries);
    const code = space.onHost ? "argument" : "kernel";
    await expectError(make({ rowMap: viewFrom("rowMap", i32, [0, 3, 2]) }), code, "never go down");
    await expectError(make({ rowMap: viewFrom("wide", i64, [0n, 2n ** 32n + 1n, 2n]) }), code, "never go down");
    await expectError(make({ entries: viewFrom("entries", i32, [0, 3]) }), code, "a column");
  });

  it("generates stencils and random matrices", async () => {
    const [[, dtype]] = plain.dtypesOn(space);
    const points = tabulate(24, (i) => [Math.floor(i / 12), Math.floor(i / 4) % 3, i % 4]);
    const gaps = (i, j) => points[i].map((at, d) => Math.abs(at - points[j][d]));
    const stencil = (centre, isNear) =>
      tabulate(24, (i) => tabulate(24, (j) => [j, i === j ? centre : -1]).filter(([j]) => isNear(gaps(i, j))));
    await expectRows(
      await sparse.stencilMatrix(dtype, [2, 3, 4]),
      stencil(6, ([x, y, z]) => x + y + z <= 1),
    );
    if (space.name === "serial") {
      await expectRows(
        await sparse.stencilMatrix(dtype, [2, 3, 4], { shape: "box" }),
        stencil(26, (gap) => Math.max(...gap) <= 1),
      );
      await expectRows(await sparse.stencilMatrix(dtype, [2]), plain.denseRows([2, -1], [-1, 2]));
    }

    const options = { entriesPerRow: (row) => 1 + 3 * row, diagonal: 9, seed: 4 };
    const rows = await plain.rowsOf(await sparse.randomMatrix(dtype, 9, 20, options));
    expect(plain.merged(rows)).toEqual(rows);
    expect(rows.map((row) => row.length)).toEqual([1, 4, 7, 10, 13, 16, 19, 20, 20]);
    expect(rows.map((row, i) => new Map(row).get(i).re)).toEqual(tabulate(9, () => 9));
    const drawn = rows.flatMap((row, i) => row.filter(([j]) => j !== i));
    expect(drawn.every(([j, { re }]) => j < 20 && Math.abs(re) <= 1)).toBe(true);
    expect(new Set(drawn.map(([, { re }]) => re)).size).toBe(drawn.length);
  });
}

export function onSerial() {
  it("refuse malformed arrays, and free what they had made", async () => {
    const leaks = await plain.leaksOf(async () => {
      await expectError(make({ rows: -1 }), "argument", "rows is -1");
      await expectError(make({ rowMap: [0, 2] }), "shape", "2 rows need 3");
      await expectError(make({ values: [5] }), "shape", "2 entries but 1 values");
      await expectError(make({ rowMap: [1, 1, 2] }), "argument", "rowMap[0] is 1");
      await expectError(make({ rowMap: [0, 3, 2] }), "argument", "rowMap[2] is 2, after 3");
      await expectError(make({ rowMap: [0, 1, 1] }), "argument", "rowMap ends at 1");
      for (const column of [3, -1, 0.5, 2 ** 32]) {
        await expectError(make({ entries: [0, column] }), "argument", `entries[1] is ${column}`);
      }
      const coo = { ...good, rowIndices: [0, 2], columnIndices: [0, 2] };
      await expectError(() => sparse.cooMatrix("A", f64, coo), "argument", "rowIndices[1] is 2");
      const ccs = { ...good, columnMap: [0, 1, 1, 2] };
      await expectError(() => sparse.ccsMatrix("A", f64, ccs), "argument", "entries[0] is 2, but a row");
      const bsr = { ...good, blockSize: 2, blockRowMap: [0, 1], blockEntries: [0] };
      await expectError(() => sparse.bsrMatrix("A", f64, bsr), "shape", "do not tile");
      await expectError(() => sparse.bsrMatrix("A", f64, { ...bsr, columns: 4 }), "shape", "blocks of 4 but 2 values");
      await expectError(() => sparse.stencilMatrix(f64, [2000, 2000, 2000]), "argument", "number of points");
    });
    expect(leaks).toEqual([]);
    await expectError(() => sparse.cooToCrs(make({})()), "argument", "COO form");
  });

  it("read each format as it is documented", async () => {
    const expected = plain.denseRows([1, 2], [3, 4]);
    const sizes = { rows: 2, columns: 2 };
    const coo = { ...sizes, rowIndices: [1, 0, 1, 0, 1], columnIndices: [1, 1, 0, 0, 1], values: [1, 2, 3, 1, 3] };
    await expectRows(await sparse.cooToCrs(sparse.cooMatrix("A", f64, coo)), expected);
    const ccs = { ...sizes, columnMap: [0, 2, 4], entries: [1, 0, 0, 1], values: [3, 1, 2, 4] };
    await expectRows(await sparse.ccsToCrs(sparse.ccsMatrix("A", f64, ccs)), expected);
    const bsr = { ...sizes, blockSize: 2, blockRowMap: [0, 1], blockEntries: [0], values: [1, 2, 3, 4] };
    await expectRows(await sparse.bsrToCrs(sparse.bsrMatrix("A", f64, bsr)), expected);
  });
}
