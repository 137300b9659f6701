// The Mandelbrot set, a pack of pixels at a time: masks, select, a loop that ends with its last lane, and a tail.
//   npx granum run examples/simd/mandelbrot.ts --space native
import { explain, i32, parallelReduce, toArray, view } from "@granum/core";
import { simd } from "@granum/simd";

const [rows, columns, mostSteps] = [23, 75, 60];
const S = simd();
const steps = view("steps", i32, [rows, columns], { layout: "right" });

let inside = 0;
const [report] = await explain(async () => {
  inside = await parallelReduce("mandelbrot", [rows, S.packs(columns)], (row, pack) => {
    const column = pack * S.width;
    const live = S.first(columns - column);
    const re = S.sub(S.div(S.indices(column), 27), 2.1);
    const im = (row - 11) / 10;

    let [x, y, count] = [S.splat(0), S.splat(0), S.splat(0)];
    let bounded = live;
    for (let step = 0; step < mostSteps && S.any(bounded); step++) {
      [x, y] = [S.map((x, y, re) => x * x - y * y + re, x, y, re), S.map((x, y) => 2 * x * y + im, x, y)];
      bounded = S.and(bounded, S.le(S.add(S.mul(x, x), S.mul(y, y)), 4));
      count = S.add(count, S.select(bounded, 1, 0));
    }
    S.store(steps[row], column, count, live);
    return S.count(bounded);
  });
});

const shades = " .:-=+*#%";
const picture = Array.from(await toArray(steps), (count) =>
  count === mostSteps ? "@" : shades[Math.min(count >> 1, 8)],
);
for (let row = 0; row < rows; row++) console.log(picture.slice(row * columns, (row + 1) * columns).join(""));
console.log(`${inside} points inside; ${S.width} to a pack on ${steps.space.name}`);
console.log(report.notes.join("\n"));
