// Times y^T A x in both layouts on each space, as one matrix goes from wide to tall, and plots the bandwidth.
import { writeFileSync } from "node:fs";
import { f32, parallelFor, parallelReduce, teamPolicy, type View, view } from "@granum/core";
import { Command, InvalidArgumentError } from "commander";
import { onEachSpace } from "../../examples/main-job/each-space.js";
import { timed } from "../../examples/main-job/measure.js";
import { same } from "../support/check.js";
import { type Point, plotBandwidth } from "./plot.js";

type Kernel = (y: View<f32>, A: View<f32, 2>, x: View<f32>) => Promise<number>;

const byRows: Kernel = (y, A, x) =>
  parallelReduce("yAx by rows", y.size, (i) => {
    let row = 0;
    for (let j = 0; j < x.size; j++) row += A[i][j] * x[j];
    return y[i] * row;
  });

const byTeams: Kernel = (y, A, x) =>
  parallelReduce("yAx by teams", teamPolicy(y.size), (team) => {
    const i = team.leagueRank;
    return y[i] * team.parallelReduce(x.size, (j) => A[i][j] * x[j]);
  });

const entryOfA = (i: number, j: number): number => ((i + 2 * j) & 7) - 3;
const entryOfX = (j: number): number => 1 + (j & 3);
const entryOfY = (i: number): number => 1 + (i & 1);

/** In GB/s. */
async function bandwidth(kernel: Kernel, n: number, m: number, layout: "right" | "left"): Promise<number> {
  using A = view("A", f32, [n, m], { layout });
  using x = view("x", f32, [m]);
  using y = view("y", f32, [n]);
  parallelFor("fill A", [n, m], (i, j) => A.set(i, j, entryOfA(i, j)));
  parallelFor("fill x", m, (j) => x.set(j, entryOfX(j)));
  parallelFor("fill y", n, (i) => y.set(i, entryOfY(i)));
  await kernel(y, A, x);
  const { value, seconds } = await timed(() => kernel(y, A, x));

  // All three repeat every 8 elements.
  let tile = 0;
  for (let i = 0; i < 8; i++) for (let j = 0; j < 8; j++) tile += entryOfY(i) * entryOfA(i, j) * entryOfX(j);
  same("y^T A x", value, (tile * n * m) / 64, 1e-4);
  return (4 * (n * m + n + m)) / seconds / 1e9;
}

function power(text: string): number {
  if (/^(1[2-9]|2[0-8])$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 12 to 28.");
}

const options = new Command("granum run bandwidth.ts --")
  .option("--size <power>", "A has about 2 to this power elements", power, 24)
  .option("--spaces <names...>", "the spaces to try", ["threads", "native", "webgpu", "cuda"])
  .option("--teams", "also time the kernel of lesson 4")
  .option("--output <file>", "where the plot goes", "bandwidth.svg")
  .parse()
  .opts();

const kernels: Record<string, Kernel> = { "an iteration for each row": byRows };
if (options.teams) kernels["a team for each row"] = byTeams;
const points: Point[] = [];
const notes = await onEachSpace(options.spaces, async (space) => {
  // Sides that are exact powers of two would crowd a few of the cache's sets, and exaggerate the wrong layout's cost.
  for (let bits = 6; bits <= options.size - 4; bits += 3) {
    const [rows, columns] = [2 ** bits + 8, 2 ** (options.size - bits) + 8];
    for (const [kernel, run] of Object.entries(kernels)) {
      for (const layout of ["right", "left"] as const) {
        const speed = await bandwidth(run, rows, columns, layout);
        console.log(`${space.name}, ${rows} x ${columns}, layout ${layout}, ${kernel}: ${speed.toFixed(1)} GB/s`);
        points.push({ space: space.name, kernel, layout, rows, speed });
      }
    }
  }
});
writeFileSync(options.output, plotBandwidth(points));
console.log([...notes, `Wrote ${options.output}.`].join("\n"));
