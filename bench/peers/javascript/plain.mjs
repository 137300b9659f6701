// The suite as plain loops over typed arrays, on one thread.
import { scramble, scrambled } from "../../harness/keys.ts";
import { cubeGraph } from "../../harness/matrices.ts";
import { arrayOf, atoms, laplacian, lattice, mixedProbes, noisy, probes } from "./inputs.mjs";

/** A program gives its run, and a function for its result. */
export function contender(program, parameters) {
  const [run, result] = program(parameters, arrayOf(parameters.dtype));
  function time(runs) {
    const start = performance.now();
    for (let k = 0; k < runs; k++) run();
    return (performance.now() - start) / 1000;
  }
  return { time, result, close() {} };
}

function dot(x, y) {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i] * y[i];
  return total;
}

function multiply({ rowMap, entries }, values, x, y) {
  for (let row = 0; row < y.length; row++) {
    let total = 0;
    for (let k = rowMap[row], end = rowMap[row + 1]; k < end; k++) total += values[k] * x[entries[k]];
    y[row] = total;
  }
}

function yax({ n, m }, Real) {
  const [y, A, x] = [noisy(Real, n, 1), noisy(Real, n * m, 2), noisy(Real, m, 3)];
  function run() {
    let total = 0;
    for (let i = 0; i < n; i++) {
      let row = 0;
      for (let j = 0; j < m; j++) row += A[i * m + j] * x[j];
      total += y[i] * row;
    }
    return [total];
  }
  return [run, run];
}

function normal(d) {
  const k = 1 / (1 + 0.2316419 * Math.abs(d));
  const series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.3989422804014327 * Math.exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

export const programs = {
  stream({ kernel, n, scalar }, Real) {
    const [a, b, c] = [new Real(n), noisy(Real, n, 1), noisy(Real, n, 2)];
    const kernels = [
      () => a.set(b),
      () => {
        for (let i = 0; i < n; i++) a[i] = scalar * b[i];
      },
      () => {
        for (let i = 0; i < n; i++) a[i] = b[i] + c[i];
      },
      () => {
        for (let i = 0; i < n; i++) a[i] = b[i] + scalar * c[i];
      },
    ];
    return [kernels[kernel], () => probes(a)];
  },
  dot({ n }, Real) {
    const [x, y, total] = [noisy(Real, n, 1), noisy(Real, n, 2), [0]];
    return [() => total.fill(dot(x, y)), () => total];
  },
  "yax-flat": yax,
  "yax-teams": yax,
  "stencil-2d"({ n, alpha }, Real) {
    const [u, next] = [noisy(Real, n * n, 1), new Real(n * n)];
    function run() {
      for (let i = 1; i < n - 1; i++) {
        for (let at = i * n + 1; at < (i + 1) * n - 1; at++) {
          next[at] = u[at] + alpha * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 4 * u[at]);
        }
      }
    }
    return [run, () => probes(next)];
  },
  "stencil-3d"({ n, alpha }, Real) {
    const [u, next, plane] = [noisy(Real, n ** 3, 1), new Real(n ** 3), n * n];
    function run() {
      for (let i = 1; i < n - 1; i++) {
        for (let j = 1; j < n - 1; j++) {
          for (let at = i * plane + j * n + 1, end = at + n - 2; at < end; at++) {
            const around = u[at - plane] + u[at + plane] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1];
            next[at] = u[at] + alpha * (around - 6 * u[at]);
          }
        }
      }
    }
    return [run, () => probes(next)];
  },
  spmv({ side }, Real) {
    const graph = cubeGraph(side, 3);
    const [values, x, y] = [noisy(Real, graph.entries.length, 1), noisy(Real, side ** 3, 2), new Real(side ** 3)];
    return [() => multiply(graph, values, x, y), () => probes(y)];
  },
  "conjugate-gradients"({ side, iterations }, Real) {
    const [n, graph] = [side ** 3, cubeGraph(side, 1)];
    const [values, b] = [laplacian(Real, graph), noisy(Real, n, 1)];
    const [x, r, p, q] = [new Real(n), new Real(n), new Real(n), new Real(n)];
    function run() {
      x.fill(0);
      r.set(b);
      p.set(b);
      for (let step = 0, rr = dot(r, r); step < iterations; step++) {
        multiply(graph, values, p, q);
        const length = rr / dot(p, q);
        for (let i = 0; i < n; i++) {
          x[i] += length * p[i];
          r[i] -= length * q[i];
        }
        const turn = dot(r, r) / rr;
        for (let i = 0; i < n; i++) p[i] = r[i] + turn * p[i];
        rr *= turn;
      }
    }
    return [run, () => probes(x)];
  },
  scan({ n }, Real) {
    const [x, sums] = [noisy(Real, n, 1), new Real(n)];
    function run() {
      for (let i = 0, through = 0; i < n; i++) {
        through += x[i];
        sums[i] = through;
      }
    }
    return [run, () => probes(sums)];
  },
  // One thread needs no atomics, here or in gups.
  histogram({ n, bins }, Real) {
    const [samples, counts] = [noisy(Real, n, 1, 0.25), new Int32Array(bins)];
    function run() {
      counts.fill(0);
      for (let i = 0; i < n; i++) counts[(samples[i] * bins) | 0]++;
    }
    return [run, () => probes(counts)];
  },
  gups({ n, size }) {
    const [table, hash] = [new Uint32Array(size), scramble];
    function run() {
      for (let i = 0; i < n; i++) {
        const random = hash(i);
        table[random & (size - 1)] ^= random;
      }
    }
    function result() {
      table.fill(0);
      run();
      return probes(table);
    }
    return [run, result];
  },
  nbody({ n, softening }, Real) {
    const [x, y, z, mass] = [1, 2, 3, 4].map((seed) => noisy(Real, n, seed));
    const pulls = new Real(3 * n);
    function run() {
      for (let i = 0; i < n; i++) {
        let sx = 0;
        let sy = 0;
        let sz = 0;
        for (let j = 0, xi = x[i], yi = y[i], zi = z[i]; j < n; j++) {
          const dx = x[j] - xi;
          const dy = y[j] - yi;
          const dz = z[j] - zi;
          const squared = dx * dx + dy * dy + dz * dz + softening;
          const pull = mass[j] / (squared * Math.sqrt(squared));
          sx += pull * dx;
          sy += pull * dy;
          sz += pull * dz;
        }
        pulls.set([sx, sy, sz], 3 * i);
      }
    }
    return [run, () => mixedProbes(n, (i, axis) => pulls[3 * i + axis])];
  },
  "black-scholes"({ n, rate, volatility }, Real) {
    const [spot, strike, years] = [noisy(Real, n, 1, 30, 40), noisy(Real, n, 2, 30, 40), noisy(Real, n, 3, 2, 4)];
    const price = new Real(n);
    function run() {
      for (let i = 0; i < n; i++) {
        const spread = volatility * Math.sqrt(years[i]);
        const d1 = (Math.log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
        price[i] = spot[i] * normal(d1) - strike[i] * Math.exp(-rate * years[i]) * normal(d1 - spread);
      }
    }
    return [run, () => probes(price)];
  },
  "lattice-boltzmann"({ n, omega }, Real) {
    const [from, to, f] = [noisy(Real, 9 * n * n, 1, 1), new Real(9 * n * n), new Float64Array(9)];
    const { cx, cy, weights } = lattice;
    function update(at) {
      let density = 0;
      let ux = 0;
      let uy = 0;
      for (let q = 0; q < 9; q++) {
        f[q] = from[q * n * n + at - cy[q] * n - cx[q]];
        density += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
      }
      ux /= density;
      uy /= density;
      for (let q = 0; q < 9; q++) {
        const along = 3 * (cx[q] * ux + cy[q] * uy);
        const balance = weights[q] * density * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
        to[q * n * n + at] = f[q] + omega * (balance - f[q]);
      }
    }
    function run() {
      for (let y = 1; y < n - 1; y++) for (let x = 1; x < n - 1; x++) update(y * n + x);
    }
    return [run, () => probes(to)];
  },
  "lennard-jones"(parameters, Real) {
    const { cutoff, most } = parameters;
    const { n, x, neighbours, counts } = atoms(Real, parameters);
    const force = new Real(3 * n);
    function run() {
      for (let i = 0; i < n; i++) {
        let fx = 0;
        let fy = 0;
        let fz = 0;
        for (let k = 0; k < counts[i]; k++) {
          const j = neighbours[i * most + k];
          const dx = x[3 * i] - x[3 * j];
          const dy = x[3 * i + 1] - x[3 * j + 1];
          const dz = x[3 * i + 2] - x[3 * j + 2];
          const squared = dx * dx + dy * dy + dz * dz;
          if (squared >= cutoff * cutoff) continue;
          const inverse = 1 / squared;
          const sixth = inverse * inverse * inverse;
          const push = 48 * sixth * (sixth - 0.5) * inverse;
          fx += push * dx;
          fy += push * dy;
          fz += push * dz;
        }
        force[3 * i] = fx;
        force[3 * i + 1] = fy;
        force[3 * i + 2] = fz;
      }
    }
    return [run, () => mixedProbes(n, (i, axis) => force[3 * i + axis])];
  },
  transpose({ n }, Real) {
    const [A, B, tile] = [noisy(Real, n * n, 1), new Real(n * n), 64];
    function run() {
      for (let top = 0; top < n; top += tile) {
        for (let left = 0; left < n; left += tile) {
          for (let i = top; i < Math.min(n, top + tile); i++) {
            for (let j = left, end = Math.min(n, left + tile); j < end; j++) B[i * n + j] = A[j * n + i];
          }
        }
      }
    }
    return [run, () => probes(B)];
  },
  matmul({ n }, Real) {
    const [A, B, C, row] = [noisy(Real, n * n, 1), noisy(Real, n * n, 2), new Real(n * n), new Float64Array(n)];
    function run() {
      for (let i = 0; i < n; i++) {
        row.fill(0);
        for (let k = 0; k < n; k++) {
          for (let j = 0, a = A[i * n + k], first = k * n; j < n; j++) row[j] += a * B[first + j];
        }
        C.set(row, i * n);
      }
    }
    return [run, () => probes(C)];
  },
  sort({ n }) {
    const [input, keys] = [scrambled(n), new Uint32Array(n)];
    function run() {
      keys.set(input);
      keys.sort();
    }
    return [run, () => probes(keys)];
  },
  launch({ n }) {
    const [x, y] = [noisy(Float32Array, n, 1), new Float32Array(n)];
    function run() {
      for (let i = 0; i < n; i++) y[i] = 2 * x[i];
    }
    return [run, () => probes(y)];
  },
};
