// The Matrix Market writer, by round trips and through SciPy, and the reader's dense and integer results.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { c64, c128, f32, f64, i8, i32, i64, u64, view, viewFrom } from "@granum/core";
import { encodeMatrixMarket, readMatrixMarket, readMatrixMarketDense, writeMatrixMarket } from "@granum/kernels/io";
import { crsMatrix } from "@granum/kernels/sparse";
import { expect, test } from "vitest";
import { elementsOf, expectError, onSpaces, randomReals, tabulate } from "../../../../test/support/index.js";
import { temporaryFolder } from "./folder.js";
import { python } from "./python.js";

const folder = temporaryFolder();
const bytes = (text) => new TextEncoder().encode(`%%MatrixMarket matrix ${text}`);
const n = 5;

/** The real and imaginary part of each element of a matrix of this kind. */
function sample(field, symmetry) {
  const reals = randomReals(2 * n * n, 1, -50, 50);
  const round = { integer: Math.round, pattern: () => 1 }[field] ?? ((value) => value);
  const [re, im] = { "skew-symmetric": [-1, -1], hermitian: [1, -1] }[symmetry] ?? [1, 1];
  const at = (i, j) => {
    if ((i + 2 * j) % 3 === 1) return [0, 0];
    return [round(reals[i * n + j]), field === "complex" ? reals[(n + i) * n + j] : 0];
  };
  return tabulate(n * n, (k) => {
    const [i, j] = [Math.floor(k / n), k % n];
    if (symmetry === "general" || i > j) return at(i, j);
    const [a, b] = at(j, i);
    return i === j ? [re > 0 ? a : 0, im > 0 ? b : 0] : [re * a + 0, im * b + 0];
  });
}

const kinds = ["coordinate", "array"].flatMap((format) =>
  Object.entries({ real: 3, integer: 3, complex: 4, pattern: format === "array" ? 0 : 2 }).flatMap(([field, count]) =>
    ["general", "symmetric", "skew-symmetric", "hermitian"]
      .slice(0, count)
      .map((symmetry) => ({ format, field, symmetry })),
  ),
);

onSpaces(["serial"], "Matrix Market output", () => {
  test("every kind reads back exactly, here and in SciPy", async (context) => {
    const [files, expected] = [[], []];
    for (const kind of kinds) {
      const parts = sample(kind.field, kind.symmetry);
      const dtype = kind.field === "complex" ? c128 : f64;
      const elements = parts.map(([re, im]) => (dtype === c128 ? { re, im } : re));
      const dense = viewFrom("A", dtype, elements, { extents: [n, n], layout: "left" });
      const sparse = await readMatrixMarket(await encodeMatrixMarket(dense));
      for (const matrix of [dense, sparse]) {
        const file = `${folder}/${files.length}.mtx${matrix === dense ? "" : ".gz"}`;
        await writeMatrixMarket(file, matrix, { ...kind, comment: "one\r2 2 2\nthree" });
        const again = await readMatrixMarketDense(file, { dtype: c128 });
        expect((await elementsOf(again)).map(({ re, im }) => [re + 0, im + 0])).toEqual(parts);
        files.push(file);
        expected.push([Object.values(kind), parts]);
      }
    }
    const program = `
import json, scipy.io, scipy.sparse
def facts(file):
    A = scipy.sparse.coo_matrix(scipy.io.mmread(file)).toarray().astype(complex)
    return [scipy.io.mminfo(file)[3:], [[z.real + 0, z.imag + 0] for z in A.ravel()]]
print(json.dumps([facts(file) for file in sys.argv[1:]]))`;
    expect(JSON.parse(python(context, program, ...files))).toEqual(expected);
  });

  test.each([
    [f64, [-0, 5e-324, Number.MAX_VALUE, 1 / 3, Number.NaN, -Infinity, Infinity, 1e21]],
    [f32, [-0, 1e-45, 3.4e38, 0.1]],
    [c64, [{ re: 0.1, im: -0 }]],
    [i8, [-128, 127]],
    [i64, [-(2n ** 63n), 2n ** 63n - 1n, -(2n ** 53n) - 1n, 0n]],
    [u64, [2n ** 64n - 1n, 7n]],
  ])("extreme values of $name come back as they were", async (dtype, values) => {
    const x = viewFrom("x", dtype, values);
    const again = await readMatrixMarketDense(await encodeMatrixMarket(x, { gzip: true }), { dtype });
    expect([again.extents, await elementsOf(again)]).toEqual([[x.size, 1], await elementsOf(x)]);
  });

  test("rows come out sorted, with repeats added and stored zeros kept", async () => {
    const A = crsMatrix("A", i32, {
      rows: 2,
      columns: 3,
      rowMap: [0, 3, 4],
      entries: [2, 0, 2, 1],
      values: [4, 0, 5, -6],
    });
    expect(await encodeMatrixMarket(A)).toEqual(bytes("coordinate integer general\n2 3 3\n1 1 0\n1 3 9\n2 2 -6\n"));
    expect(await encodeMatrixMarket(view("none", f64, [0, 3]))).toEqual(bytes("array real general\n0 3\n"));
  });

  test("a banner that would be untrue is refused, and the old file stays", async () => {
    const file = `${folder}/old.mtx`;
    writeFileSync(file, "old");
    const A = viewFrom("A", f64, [1, 2, 3, 4.5], { extents: [2, 2] });
    const refused = (matrix, options, code, text) =>
      expectError(() => writeMatrixMarket(file, matrix, options), code, text);
    await refused(A, { symmetry: "symmetric" }, "argument", "not symmetric at (0, 1)");
    await refused(A, { symmetry: "skew-symmetric" }, "argument", "at (0, 0)");
    await refused(A, { symmetry: "hermitian" }, "argument", 'the symmetry for "real"');
    await refused(A, { field: "integer" }, "argument", "(1, 1) is 4.5");
    await refused(A, { field: "pattern", format: "array" }, "argument", '"coordinate"');
    await refused(view("z", c128, [2]), { field: "real" }, "argument", "the field for c128");
    await refused(view("x", f64, [2]), { symmetry: "symmetric" }, "shape", "square");
    await refused(view("cube", f64, [2, 2, 2]), {}, "shape", "rank 3");
    await refused([[1]], {}, "argument", "not a sparse matrix");
    expect(readFileSync(file, "utf8")).toBe("old");
    await expectError(() => writeMatrixMarket(`${folder}/absent/A.mtx`, A), "argument", "no such folder");
    await expectError(() => writeMatrixMarket(folder, A), "argument", "it is a folder");
    await writeMatrixMarket(pathToFileURL(file), A);
    expect(await elementsOf(await readMatrixMarketDense(file))).toEqual([1, 2, 3, 4.5]);
    expect(readdirSync(folder).filter((name) => name.endsWith(".partial"))).toEqual([]);
  });

  test("the reader refuses what its result cannot hold", async () => {
    const sum = bytes("coordinate integer general\n1 1 2\n1 1 100\n1 1 100\n");
    await expectError(() => readMatrixMarket(sum, { dtype: i8 }), "numeric", "200");
    await expectError(
      () => readMatrixMarket(bytes("array integer general\n1 1\n-1\n"), { dtype: u64 }),
      "numeric",
      "-1",
    );
    const hollow = bytes("coordinate real general\n40000 40000 1\n1 1 2\n");
    await expectError(() => readMatrixMarketDense(hollow), "format", "line 2", "cannot back");
  });
});

onSpaces(["debug", "webgpu", "cuda"], "Matrix Market files", () => {
  test("a complex matrix goes to the device and back", async () => {
    const text = bytes("coordinate complex hermitian\n2 2 2\n1 1 3 0\n2 1 0.5 -2\n");
    expect(await encodeMatrixMarket(await readMatrixMarket(text), { symmetry: "hermitian" })).toEqual(text);
    const dense = await readMatrixMarketDense(text, { dtype: c64 });
    expect(await encodeMatrixMarket(dense, { format: "coordinate", symmetry: "hermitian" })).toEqual(text);
  });
});
