// Kernels and a Fortran routine take turns on the same column-major views: npx granum run examples/fortran/main.ts
import { defaultHostSpace, f64, i32, Max, mdRangePolicy, parallelFor, parallelReduce, view } from "@granum/core";
import { buildFortran } from "./build.js";

const matrix = { view: f64, rank: 2 } as const;
const smooth = buildFortran(new URL("smooth.f90", import.meta.url)).fortran("smooth_", [i32, i32, matrix, matrix]);

const [m, n] = [300, 200];
const space = defaultHostSpace();
const a = view("a", f64, [m, n], { space, layout: "left" });
const b = view("b", f64, [m, n], { space, layout: "left" });
parallelFor("waves", mdRangePolicy([0, 0], [m, n], { space }), (i, j) => {
  a[i][j] = Math.sin(i / 7) * Math.cos(j / 3);
});

smooth(m, n, a, b);

const difference = await parallelReduce(
  "compare",
  mdRangePolicy([1, 1], [m - 1, n - 1], { space }),
  (i, j) => Math.abs(b[i][j] - (a[i - 1][j] + a[i + 1][j] + (a[i][j - 1] + a[i][j + 1])) / 4),
  Max,
);
console.log(`Fortran and the kernel differ by at most ${difference}.`);
