// What a kernel costs apart from its work: launching it, hearing back from it, compiling it, and starting a program.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { defaultSpace, f32, functor, parallelFor, parallelReduce, type View, view } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { noise, noisyVector, probePositions, probeVector, type Real, sum } from "../harness/data.js";
import { aheadOfJavaScript } from "../harness/suite.js";

const tiny = (): { dtype: string; n: number } => ({ dtype: "f32", n: 256 });

const launch = defineCase({
  name: "launch",
  role: "suite",
  unit: "us",
  targets: [
    { space: "threads", peer: "OpenMP", ratio: 1 },
    ...aheadOfJavaScript,
    { space: "threads", atMost: 3 },
    { space: "cuda", atMost: 8 },
  ],
  tolerance: 0,
  parameters: tiny,
  setUp({ n }) {
    const [x, y] = [noisyVector("x", f32, n, 1), view("y", f32, [n])];
    return {
      run: () =>
        parallelFor("double", n, (i) => {
          y[i] = 2 * x[i];
        }),
      result: () => probeVector(y),
      views: [x, y],
    };
  },
  expected: ({ n }) => probePositions(n).map((i) => 2 * noise(i, 1)),
});

const readBack = defineCase({
  name: "reduce-to-host",
  unit: "us",
  targets: [{ space: "cuda", atMost: 25 }],
  tolerance: 0,
  parameters: tiny,
  setUp({ n }) {
    const x = noisyVector("x", f32, n, 1);
    const total = (): Promise<number> => parallelReduce("total", n, (i) => x[i]);
    return { run: total, result: async () => [await total()], views: [x] };
  },
  expected: ({ n }) => [sum(n, (i) => noise(i, 1))],
});

type Axpy = (a: number, x: View<Real>, y: View<Real>) => (i: number) => void;

const compile = defineCase({
  name: "compile",
  unit: "ms",
  targets: [{ space: "threads", atMost: 10 }],
  tolerance: 0,
  parameters: tiny,
  setUp({ n }) {
    const [x, y] = [noisyVector("x", f32, n, 1), view("y", f32, [n])];
    return {
      run(): void {
        // A literal that no cache has seen, in memory or on disk, and that leaves the result as it is.
        const source = `(a, x, y) => (i) => { y[i] = Math.min(a * x[i] + 1, ${1000 + 1e6 * Math.random()}); }`;
        parallelFor("fresh", n, functor(new Function(`return ${source}`)() as Axpy)(2, x, y));
      },
      result: () => probeVector(y),
      views: [x, y],
    };
  },
  expected: ({ n }) => probePositions(n).map((i) => 2 * noise(i, 1) + 1),
});

const hello = defineCase({
  name: "hello-world",
  unit: "ms",
  targets: [{ space: "threads", atMost: 400 }],
  tolerance: 0,
  parameters: () => ({}),
  setUp() {
    const program = fileURLToPath(new URL("../programs/hello.mjs", import.meta.url));
    const env = { ...process.env, GRANUM_SPACE: defaultSpace().name.toLowerCase() };
    const run = (): number => Number(execFileSync(process.execPath, [program], { env, encoding: "utf8" }));
    return { run, result: () => [run()], views: [] };
  },
  expected: () => [sum(1000, (i) => i * i)],
});

export default [launch, readBack, compile, hello];
