// The suite in gpu.js: its WebAssembly backend with SIMD and threads beside a CPU space, and its WebGPU one beside a GPU.
import { cubeGraph } from "../../harness/matrices.ts";
import { atoms, noisy as noisyOf, probes } from "./inputs.mjs";

export async function load(threads) {
  const { GPU } = (await import("gpu.js")).default;
  return () => new GPU({ mode: threads ? "webasm" : "webgpu" });
}

const gathersOnly = "a thread can write only its own element";
const unable = {
  histogram: gathersOnly,
  gups: gathersOnly,
  scan: "it has no scan",
  sort: "it has no sort",
  "conjugate-gradients": "it has no reduction to take the step lengths from",
  "yax-teams": "it has no teams",
  "lattice-boltzmann": "a thread cannot write a cell's nine populations",
};

export const whyNot = (program, dtype) => (dtype === "f64" ? "it has no f64" : unable[program]);

/** A pipeline uploads its arguments and reads its result once, however many steps it has, so it is given several. */
const steps = 8;

/** A program gives a kernel, its output's extents, its constants, its inputs, and how to sample what it returns. */
export function contender(program, parameters, createGpu) {
  const { kernel, output, constants, inputs, sample = probes } = program(parameters);
  const gpu = createGpu();
  const step = gpu.createKernel(kernel, { output, constants, loopMaxIterations: 2 ** 20, precision: "single" });
  const repeat = (...given) => Array.from({ length: steps }, () => step(...given)).at(-1);
  // A pipeline has as many arguments as its function declares.
  const pipeline = gpu.createPipeline(Object.defineProperty(repeat, "length", { value: inputs.length }));
  let latest;
  return {
    async time(runs) {
      const calls = Math.ceil(runs / steps);
      const start = performance.now();
      for (let k = 0; k < calls; k++) latest = await pipeline(...inputs);
      if (pipeline.fallbackReason) throw new Error(`gpu.js fell back to a slower backend: ${pipeline.fallbackReason}`);
      return ((performance.now() - start) / 1000) * (runs / (calls * steps));
    },
    result: () => sample(latest),
    close: () => gpu.destroy(),
  };
}

const noisy = (...given) => noisyOf(Float32Array, ...given);
const total = (parts) => [parts.reduce((sum, part) => sum + part, 0)];
const flat = (rows) => (typeof rows[0] === "number" ? rows : rows.flatMap((row) => Array.from(flat(row))));
const flatProbes = (rows) => probes(flat(rows));

/** gpu.js compiles a function's text, and a bundler's changes to that text can break it, so the kernels start as strings. */
const kernelOf = (names, body) => new Function(`return function (${names}) { ${body} }`)();

const stretch = 1024;

export const programs = {
  stream({ kernel, n, scalar }) {
    // An index that is kept in a variable becomes an f32, which cannot count this far.
    const [b, c] = ["b[this.thread.x]", "c[this.thread.x]"];
    const value = [b, `${scalar} * ${b}`, `${b} + ${c}`, `${b} + ${scalar} * ${c}`][kernel];
    return {
      kernel: kernelOf(kernel < 2 ? "b" : "b, c", `return ${value};`),
      output: [n],
      inputs: kernel < 2 ? [noisy(n, 1)] : [noisy(n, 1), noisy(n, 2)],
    };
  },
  // The partial sums are added up outside the timing.
  dot: ({ n }) => ({
    kernel: kernelOf(
      "x, y",
      `let total = 0;
      for (let k = 0; k < ${stretch}; k++) {
        const i = k * this.output.x + this.thread.x;
        if (i < this.constants.n) total += x[i] * y[i];
      }
      return total;`,
    ),
    output: [Math.ceil(n / stretch)],
    constants: { n },
    inputs: [noisy(n, 1), noisy(n, 2)],
    sample: total,
  }),
  "yax-flat": ({ n, m }) => ({
    kernel: kernelOf(
      "y, A, x",
      `let row = 0;
      for (let j = 0; j < ${m}; j++) row += A[this.thread.x * ${m} + j] * x[j];
      return y[this.thread.x] * row;`,
    ),
    output: [n],
    inputs: [noisy(n, 1), noisy(n * m, 2), noisy(m, 3)],
    sample: total,
  }),
  "stencil-2d": ({ n, alpha }) => ({
    kernel: kernelOf(
      "u",
      `if (this.thread.x === 0 || this.thread.y === 0 || this.thread.x === ${n - 1} || this.thread.y === ${n - 1}) return 0;
      const at = this.thread.y * ${n} + this.thread.x;
      return u[at] + ${alpha} * (u[at - ${n}] + u[at + ${n}] + u[at - 1] + u[at + 1] - 4 * u[at]);`,
    ),
    output: [n, n],
    inputs: [noisy(n * n, 1)],
    sample: flatProbes,
  }),
  "stencil-3d": ({ n, alpha }) => ({
    kernel: kernelOf(
      "u",
      `if (this.thread.x === 0 || this.thread.y === 0 || this.thread.z === 0) return 0;
      if (this.thread.x === ${n - 1} || this.thread.y === ${n - 1} || this.thread.z === ${n - 1}) return 0;
      const at = (this.thread.z * ${n} + this.thread.y) * ${n} + this.thread.x;
      const around = u[at - ${n * n}] + u[at + ${n * n}] + u[at - ${n}] + u[at + ${n}] + u[at - 1] + u[at + 1];
      return u[at] + ${alpha} * (around - 6 * u[at]);`,
    ),
    output: [n, n, n],
    inputs: [noisy(n ** 3, 1)],
    sample: flatProbes,
  }),
  spmv({ side }) {
    const { rowMap, entries } = cubeGraph(side, 3);
    return {
      kernel: kernelOf(
        "rowMap, entries, values, x",
        `let total = 0;
        for (let k = rowMap[this.thread.x]; k < rowMap[this.thread.x + 1]; k++) total += values[k] * x[entries[k]];
        return total;`,
      ),
      output: [side ** 3],
      inputs: [Float32Array.from(rowMap), Float32Array.from(entries), noisy(entries.length, 1), noisy(side ** 3, 2)],
    };
  },
  // A thread has one result, so it gives the mix of the three components that is checked.
  nbody: ({ n, softening }) => ({
    kernel: kernelOf(
      "x, y, z, mass",
      `const xi = x[this.thread.x]; const yi = y[this.thread.x]; const zi = z[this.thread.x];
      let sx = 0; let sy = 0; let sz = 0;
      for (let j = 0; j < ${n}; j++) {
        const dx = x[j] - xi; const dy = y[j] - yi; const dz = z[j] - zi;
        const squared = dx * dx + dy * dy + dz * dz + ${softening};
        const pull = mass[j] / (squared * Math.sqrt(squared));
        sx += pull * dx; sy += pull * dy; sz += pull * dz;
      }
      return sx + 2 * sy + 3 * sz;`,
    ),
    output: [n],
    inputs: [1, 2, 3, 4].map((seed) => noisy(n, seed)),
  }),
  "black-scholes": ({ n, rate, volatility }) => ({
    kernel: kernelOf(
      "spot, strike, years",
      `function normal(d) {
        const k = 1 / (1 + 0.2316419 * Math.abs(d));
        const series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
        const tail = 0.3989422804014327 * Math.exp(-0.5 * d * d) * series;
        return d > 0 ? 1 - tail : tail;
      }
      const s = spot[this.thread.x]; const x = strike[this.thread.x]; const t = years[this.thread.x];
      const spread = ${volatility} * Math.sqrt(t);
      const d1 = (Math.log(s / x) + ${rate + 0.5 * volatility ** 2} * t) / spread;
      return s * normal(d1) - x * Math.exp(-${rate} * t) * normal(d1 - spread);`,
    ),
    output: [n],
    inputs: [noisy(n, 1, 30, 40), noisy(n, 2, 30, 40), noisy(n, 3, 2, 4)],
  }),
  "lennard-jones"(parameters) {
    const { n, x, neighbours, counts } = atoms(Float32Array, parameters);
    return {
      kernel: kernelOf(
        "x, neighbours, counts",
        `const i = this.thread.x;
        let fx = 0; let fy = 0; let fz = 0;
        for (let k = 0; k < counts[this.thread.x]; k++) {
          const j = neighbours[this.thread.x * ${parameters.most} + k];
          const dx = x[3 * i] - x[3 * j]; const dy = x[3 * i + 1] - x[3 * j + 1]; const dz = x[3 * i + 2] - x[3 * j + 2];
          const squared = dx * dx + dy * dy + dz * dz;
          if (squared < ${parameters.cutoff ** 2}) {
            const inverse = 1 / squared; const sixth = inverse * inverse * inverse;
            const push = 48 * sixth * (sixth - 0.5) * inverse;
            fx += push * dx; fy += push * dy; fz += push * dz;
          }
        }
        return fx + 2 * fy + 3 * fz;`,
      ),
      output: [n],
      inputs: [x, Float32Array.from(neighbours), Float32Array.from(counts)],
    };
  },
  transpose: ({ n }) => ({
    kernel: kernelOf("A", `return A[this.thread.x * ${n} + this.thread.y];`),
    output: [n, n],
    inputs: [noisy(n * n, 1)],
    sample: flatProbes,
  }),
  matmul: ({ n }) => ({
    kernel: kernelOf(
      "A, B",
      `let total = 0;
      for (let k = 0; k < ${n}; k++) total += A[this.thread.y * ${n} + k] * B[k * ${n} + this.thread.x];
      return total;`,
    ),
    output: [n, n],
    inputs: [noisy(n * n, 1), noisy(n * n, 2)],
    sample: flatProbes,
  }),
  launch: ({ n }) => ({ kernel: kernelOf("x", "return 2 * x[this.thread.x];"), output: [n], inputs: [noisy(n, 1)] }),
};
