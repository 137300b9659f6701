// The gravitational pull on each of n bodies from all the others.
import { f64, parallelFor, view } from "@granum/core";
import { defineCase } from "../harness/case.js";
import { noise, noisyVector, probe, probePositions, sum } from "../harness/data.js";

export default [
  defineCase({
    name: "nbody",
    unit: "G pairs/s",
    targets: [{ space: "native", peer: "OpenMP", ratio: 2.5 }],
    tolerance: 1e-11,
    parameters: (scale) => ({ n: { small: 101, cpu: 2048, gpu: 65_536 }[scale], softening: 0.01 }),
    work: ({ n }) => n * n,
    setUp({ n, softening }) {
      const [x, y, z, mass] = ["x", "y", "z", "mass"].map((label, k) => noisyVector(label, f64, n, k + 1));
      const [ax, ay, az] = ["ax", "ay", "az"].map((label) => view(label, f64, [n]));
      return {
        run: () =>
          parallelFor("accelerate", n, (i) => {
            let [sx, sy, sz] = [0, 0, 0];
            for (let j = 0; j < n; j++) {
              const [dx, dy, dz] = [x[j] - x[i], y[j] - y[i], z[j] - z[i]];
              const squared = dx * dx + dy * dy + dz * dz + softening;
              const pull = mass[j] / (squared * Math.sqrt(squared));
              sx += pull * dx;
              sy += pull * dy;
              sz += pull * dz;
            }
            ax[i] = sx;
            ay[i] = sy;
            az[i] = sz;
          }),
        result: () =>
          probe(n, f64, (i) => {
            "use kernel";
            return ax[i] + 2 * ay[i] + 3 * az[i];
          }),
        views: [x, y, z, mass, ax, ay, az],
      };
    },
    expected: ({ n, softening }) =>
      probePositions(n).map((i) =>
        sum(n, (j) => {
          const apart = (axis: number): number => noise(j, axis) - noise(i, axis);
          const squared = apart(1) ** 2 + apart(2) ** 2 + apart(3) ** 2 + softening;
          return (noise(j, 4) * (apart(1) + 2 * apart(2) + 3 * apart(3))) / (squared * Math.sqrt(squared));
        }),
      ),
  }),
];
