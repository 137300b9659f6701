// One step of D2Q9 lattice Boltzmann: each cell pulls nine populations from its neighbours, and relaxes them.
import { mdRangePolicy, parallelFor, view } from "@granum/core";
import { noise, probePositions, probeVector, sum } from "../harness/data.js";
import { grown, inBothPrecisions } from "../harness/suite.js";

function plainPopulation(at: number, n: number, omega: number): number {
  const [own, cell] = [Math.floor(at / (n * n)), at % (n * n)];
  if ([Math.floor(cell / n), cell % n].some((index) => index % (n - 1) === 0)) return 0;
  const c = [
    [0, 1, 0, -1, 0, 1, -1, -1, 1],
    [0, 0, 1, 0, -1, 1, 1, -1, -1],
  ];
  const f = (q: number): number => 1 + noise(q * n * n + cell - c[1][q] * n - c[0][q], 1);
  const density = sum(9, f);
  const u = c.map((steps) => sum(9, (q) => steps[q] * f(q)) / density);
  const along = sum(2, (d) => c[d][own] * u[d]);
  const weight = 4 / 9 / 4 ** (c[0][own] ** 2 + c[1][own] ** 2);
  const balance = weight * density * (1 + 3 * along + 4.5 * along ** 2 - 1.5 * sum(2, (d) => u[d] ** 2));
  return (1 - omega) * f(own) + omega * balance;
}

export default inBothPrecisions({
  name: "lattice-boltzmann",
  unit: "M items/s",
  mostCheckCost: 0.05,
  roundings: 16,
  parameters: (scale, growth) => ({ n: grown({ small: 37, cpu: 1000, gpu: 4000 }[scale], growth, 2), omega: 1.25 }),
  work: ({ n }) => (n - 2) ** 2,
  setUp({ n, omega }, real) {
    // Each population is a plane of its own on every space.
    const [from, to] = ["from", "to"].map((label) => view(label, real, [9, n, n], { layout: "right" }));
    const flat = from.reshape([from.size]);
    parallelFor("fill", flat.size, (at) => {
      flat[at] = 1 + noise(at, 1);
    });
    return {
      run: (options) =>
        parallelFor("stream and collide", mdRangePolicy([1, 1], [n - 1, n - 1], options), (y, x) => {
          const cx = [0, 1, 0, -1, 0, 1, -1, -1, 1];
          const cy = [0, 0, 1, 0, -1, 1, 1, -1, -1];
          const f = [0, 0, 0, 0, 0, 0, 0, 0, 0];
          let [density, ux, uy] = [0, 0, 0];
          for (let q = 0; q < 9; q++) {
            f[q] = from[q][y - cy[q]][x - cx[q]];
            density += f[q];
            ux += cx[q] * f[q];
            uy += cy[q] * f[q];
          }
          ux /= density;
          uy /= density;
          for (let q = 0; q < 9; q++) {
            const weight = q === 0 ? 4 / 9 : q < 5 ? 1 / 9 : 1 / 36;
            const along = 3 * (cx[q] * ux + cy[q] * uy);
            const balance = weight * density * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
            to[q][y][x] = f[q] + omega * (balance - f[q]);
          }
        }),
      result: () => probeVector(to.reshape([to.size])),
      views: [from, to],
    };
  },
  expected: ({ n, omega }) => probePositions(9 * n * n).map((at) => plainPopulation(at, n, omega)),
});
