// The suite in jax-js, as array expressions under `jit`: on WebAssembly with threads, or on WebGPU.
import { resolveObjectURL } from "node:buffer";
import { Worker } from "node:worker_threads";
import { scrambled } from "../../harness/keys.ts";
import { arrayOf, atoms, lattice, mixedProbes, noisy, probes } from "./inputs.mjs";

/** jax-js uses threads only where there are Web Workers. This is as much of one as it needs. */
class WebWorker {
  #started;

  constructor(url) {
    const prelude = `const { parentPort } = require("node:worker_threads");
      const self = {}, postMessage = (data) => parentPort.postMessage(data);
      parentPort.on("message", (data) => self.onmessage({ data }));`;
    this.#started = resolveObjectURL(url)
      .text()
      .then((source) =>
        new Worker(prelude + source, { eval: true, execArgv: [] }).on("message", (data) => this.onmessage({ data })),
      );
  }

  postMessage(data) {
    this.#started.then((worker) => worker.postMessage(data));
  }
}

export async function load(threads) {
  if (threads > 1) globalThis.Worker = WebWorker;
  // Before Node 24 there is none, and jax-js tests every array against it.
  globalThis.Float16Array ??= class {};
  const jax = await import("@jax-js/jax");
  const device = threads ? "wasm" : "webgpu";
  await jax.init(device);
  jax.defaultDevice(device);
  return jax;
}

const noScatter = "it cannot scatter";
const noRows = "it has no sparse matrices, and no loops of differing lengths";
const unable = {
  histogram: noScatter,
  gups: noScatter,
  spmv: noRows,
  "conjugate-gradients": noRows,
  "yax-teams": "it has no teams",
};

export function whyNot(program, dtype, onGpu) {
  if (dtype === "f64" && onGpu) return "it has no f64 on WebGPU";
  if (dtype === "f64" && program === "black-scholes") return "its compiled exp and log have only f32's accuracy";
  return unable[program];
}

/** A program gives a function, its inputs, and how to sample what it returns. */
export function contender(program, parameters, jax) {
  const Real = arrayOf(parameters.dtype);
  const np = jax.numpy;
  const array = (values, ...shape) => np.array(values).reshape(shape.length > 0 ? shape : [values.length]);
  // A bare number would be rounded to f32.
  const real = (value) => (Real === Float64Array ? np.array(value, { dtype: np.float64 }) : value);
  const [compute, inputs, sample = probes] = program(parameters, { np, array, real, Real });
  const compiled = jax.jit(compute);
  let latest;
  return {
    async time(runs) {
      const start = performance.now();
      for (let k = 0; k < runs; k++) {
        latest?.dispose();
        latest = compiled(...inputs.map((input) => input.ref));
        // Work is lazy, and would be dropped with its result.
        await latest.blockUntilReady();
      }
      return (performance.now() - start) / 1000;
    },
    result: async () => sample(await latest.ref.data()),
    close() {
      for (const each of [latest, compiled, ...inputs]) each?.dispose();
    },
  };
}

/** Every use of an array consumes a reference, so these take a new one. */
const window = (u, n, ...offsets) => u.ref.slice(...offsets.map((offset) => [1 + offset, n - 1 + offset]));
const sumOf = (terms) => terms.reduce((total, term) => total.add(term));

function stencil(rank) {
  return ({ n, alpha }, { np, array, real, Real }) => {
    const centre = Array(rank).fill(0);
    function diffuse(u) {
      const around = sumOf(centre.flatMap((_, d) => [-1, 1].map((by) => window(u, n, ...centre.with(d, by)))));
      const next = window(u, n, ...centre).add(around.sub(window(u, n, ...centre).mul(2 * rank)).mul(real(alpha)));
      u.dispose();
      return np.pad(next, 1);
    }
    return [diffuse, [array(noisy(Real, n ** rank, 1), ...Array(rank).fill(n))]];
  };
}

export const programs = {
  stream({ kernel, n, scalar }, { np, array, Real }) {
    // An array cannot change, so a copy would be no work at all: a product by one stands for it.
    const kernels = [(b, one) => b.mul(one), (b) => b.mul(scalar), (b, c) => b.add(c), (b, c) => b.add(c.mul(scalar))];
    const second = kernel === 0 ? [np.array(Real.of(1))] : kernel === 1 ? [] : [array(noisy(Real, n, 2))];
    return [kernels[kernel], [array(noisy(Real, n, 1)), ...second]];
  },
  dot: ({ n }, { array, Real }) => [
    // In two stages, as one running total in f32 is too far out.
    (x, y) =>
      x
        .mul(y)
        .reshape([-1, n % 1024 ? 1 : 1024])
        .sum(1)
        .sum(),
    [array(noisy(Real, n, 1)), array(noisy(Real, n, 2))],
    (total) => total,
  ],
  "yax-flat": ({ n, m }, { np, array, Real }) => [
    (y, A, x) => np.dot(y, np.dot(A, x)),
    [array(noisy(Real, n, 1)), array(noisy(Real, n * m, 2), n, m), array(noisy(Real, m, 3))],
    (total) => total,
  ],
  "stencil-2d": stencil(2),
  "stencil-3d": stencil(3),
  scan: ({ n }, { np, array, Real }) => [(x) => np.cumsum(x), [array(noisy(Real, n, 1))]],
  nbody({ n, softening }, { np, array, real, Real }) {
    function accelerate(x, y, z, mass) {
      const apart = [x, y, z].map((axis) => axis.ref.reshape([1, n]).sub(axis.reshape([n, 1])));
      const squared = sumOf(apart.map((d) => np.square(d.ref))).add(real(softening));
      const pull = mass.div(squared.ref.mul(np.sqrt(squared)));
      const pulls = np.stack(apart.map((d) => d.mul(pull.ref).sum(1)));
      pull.dispose();
      return pulls;
    }
    const inputs = [1, 2, 3, 4].map((seed) => array(noisy(Real, n, seed)));
    return [accelerate, inputs, (pulls) => mixedProbes(n, (i, axis) => pulls[axis * n + i])];
  },
  "black-scholes"({ n, rate, volatility }, { np, array, Real }) {
    function normal(d) {
      const k = np.reciprocal(np.abs(d.ref).mul(0.2316419).add(1));
      const terms = [-1.821255978, 1.781477937, -0.356563782, 0.31938153];
      const series = terms.reduce((rest, term) => rest.add(term).mul(k.ref), k.ref.mul(1.330274429));
      const tail = np.exp(np.square(d.ref).mul(-0.5)).mul(0.3989422804014327).mul(series);
      k.dispose();
      return np.where(d.greater(0), tail.ref.neg().add(1), tail);
    }
    function price(spot, strike, years) {
      const spread = np.sqrt(years.ref).mul(volatility);
      const d1 = np
        .log(spot.ref.div(strike.ref))
        .add(years.ref.mul(rate + 0.5 * volatility ** 2))
        .div(spread.ref);
      return spot.mul(normal(d1.ref)).sub(strike.mul(np.exp(years.mul(-rate))).mul(normal(d1.sub(spread))));
    }
    return [
      price,
      [noisy(Real, n, 1, 30, 40), noisy(Real, n, 2, 30, 40), noisy(Real, n, 3, 2, 4)].map((x) => array(x)),
    ];
  },
  "lattice-boltzmann"({ n, omega }, { np, array, real, Real }) {
    const { cx, cy, weights } = lattice;
    function step(from) {
      const f = weights.map((_, q) => from.ref.slice(q, [1 - cy[q], n - 1 - cy[q]], [1 - cx[q], n - 1 - cx[q]]));
      const density = sumOf(f.map((each) => each.ref));
      const [ux, uy] = [cx, cy].map((c) => sumOf(f.map((each, q) => each.ref.mul(c[q]))).div(density.ref));
      const rest = np.square(ux.ref).add(np.square(uy.ref)).mul(-1.5).add(1);
      const relaxed = f.map((each, q) => {
        const along = ux.ref.mul(3 * cx[q]).add(uy.ref.mul(3 * cy[q]));
        const balance = density.ref.mul(real(weights[q])).mul(rest.ref.add(along.ref).add(np.square(along).mul(0.5)));
        return np.pad(each.ref.add(balance.sub(each).mul(real(omega))), 1);
      });
      for (const each of [from, density, ux, uy, rest]) each.dispose();
      return np.stack(relaxed);
    }
    return [step, [array(noisy(Real, 9 * n * n, 1, 1), 9, n, n)]];
  },
  "lennard-jones"(parameters, { np, array, Real }) {
    const { n, x, neighbours } = atoms(Real, parameters);
    function forces(positions, lists) {
      const apart = positions.ref.reshape([n, 1, 3]).sub(np.take(positions, lists, 0));
      const squared = np.square(apart.ref).sum(2, { keepdims: true });
      const within = np.logicalAnd(squared.ref.greater(0), squared.ref.less(parameters.cutoff ** 2));
      const inverse = np.where(within, np.reciprocal(squared), 0);
      const sixth = np.square(inverse.ref).mul(inverse.ref);
      return apart.mul(sixth.ref.mul(48).mul(sixth.sub(0.5)).mul(inverse)).sum(1);
    }
    const inputs = [array(x, n, 3), array(neighbours, n, parameters.most)];
    return [forces, inputs, (force) => mixedProbes(n, (i, axis) => force[3 * i + axis])];
  },
  transpose: ({ n }, { array, Real }) => [(A) => A.transpose(), [array(noisy(Real, n * n, 1), n, n)]],
  matmul: ({ n }, { np, array, Real }) => [
    (A, B) => np.matmul(A, B),
    [1, 2].map((seed) => array(noisy(Real, n * n, seed), n, n)),
  ],
  sort: ({ n }, { np, array }) => [(keys) => np.sort(keys), [array(scrambled(n))]],
  launch: ({ n }, { array }) => [(x) => x.mul(2), [array(noisy(Float32Array, n, 1))]],
};
