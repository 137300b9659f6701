// Legacy VTK output.
import { readFileSync } from "node:fs";
import { c64, f32, f64, i16, view, viewFrom } from "@granum/core";
import { encodeVtk, writeVtk } from "@granum/kernels/io";
import { expect, test } from "vitest";
import { expectError, onSpaces, tabulate } from "../../../../test/support/index.js";
import { temporaryFolder } from "./folder.js";

const folder = temporaryFolder();
const counting = (dtype, ...extents) =>
  viewFrom(
    "x",
    dtype,
    tabulate(
      extents.reduce((a, b) => a * b),
      (k) => k + 1,
    ),
    { extents },
  );
const words = async (grid) =>
  new TextDecoder()
    .decode(await encodeVtk(grid, { format: "ascii" }))
    .trim()
    .split("\n")
    .slice(3)
    .join(" ");

onSpaces(["serial", "debug"], "VTK output", () => {
  test("x runs fastest, and a point's components stand together", async () => {
    const pointData = { "heat flow": counting(f64, 3, 2), u: counting(f32, 3, 2, 2) };
    const cellData = {
      z: viewFrom(
        "z",
        c64,
        [
          { re: 1, im: 2 },
          { re: 3, im: 4 },
        ],
        { extents: [2, 1] },
      ),
      t: counting(i16, 2, 1, 4),
    };
    expect(await words({ extents: [3, 2], spacing: [0.5, 2], pointData, cellData })).toBe(
      [
        "DATASET STRUCTURED_POINTS DIMENSIONS 3 2 1 ORIGIN 0 0 0 SPACING 0.5 2 1 POINT_DATA 6",
        "SCALARS heat%20flow double 1 LOOKUP_TABLE default 1 3 5 2 4 6",
        "VECTORS u float 1 2 0 5 6 0 9 10 0 3 4 0 7 8 0 11 12 0 CELL_DATA 2",
        "SCALARS z.re float 1 LOOKUP_TABLE default 1 3 SCALARS z.im float 1 LOOKUP_TABLE default 2 4",
        "FIELD FieldData 1 t 4 2 short 1 2 3 4 5 6 7 8",
      ].join(" "),
    );
  });

  test("uneven and curved grids list their positions", async () => {
    expect(await words({ extents: [2], axes: [counting(f64, 2)] })).toBe(
      "DATASET RECTILINEAR_GRID DIMENSIONS 2 1 1 X_COORDINATES 2 double 1 2 Y_COORDINATES 1 float 0 Z_COORDINATES 1 float 0",
    );
    expect(await words({ extents: [2, 2], points: counting(f32, 2, 2, 2) })).toBe(
      "DATASET STRUCTURED_GRID DIMENSIONS 2 2 1 POINTS 4 float 1 2 0 5 6 0 3 4 0 7 8 0",
    );
  });

  test("binary data is big-endian, and a title stays on its line", async () => {
    await writeVtk(
      `${folder}/grid.vtk`,
      { extents: [1, 2, 2], pointData: { n: counting(i16, 1, 2, 2) } },
      { title: "a\nb" },
    );
    const text = readFileSync(`${folder}/grid.vtk`, "latin1");
    expect(text).toMatch(/^# vtk DataFile Version 3.0\na b\nBINARY\n/);
    expect(text.split("default\n")[1]).toBe("\0\x01\0\x03\0\x02\0\x04\n");
  });

  test("a grid that does not add up is refused", async () => {
    const x = view("x", f64, [3]);
    await expectError(() => encodeVtk(undefined), "argument", "extents");
    await expectError(() => encodeVtk({ extents: [3], cellData: { x } }), "shape", "must have 2");
    await expectError(() => encodeVtk({ extents: [3], spacing: [1, 1] }), "argument", "spacing");
    await expectError(() => encodeVtk({ extents: [3], origin: [0], axes: [x] }), "argument", "only one");
    await expectError(
      () => words({ extents: [1], pointData: { x: viewFrom("x", f64, [Number.NaN]) } }),
      "argument",
      "NaN",
    );
  });
});
