// Lennard-Jones forces from full neighbour lists, on a shaken cubic lattice. The lists are built once.
import { i32, parallelFor, rangePolicy, view } from "@granum/core";
import { probe, probePositions, sum } from "../harness/data.js";
import { candidate, coordinate } from "../harness/lattice.js";
import { grown, inBothPrecisions } from "../harness/suite.js";

export default inBothPrecisions({
  name: "lennard-jones",
  unit: "M items/s",
  roundings: 64,
  parameters: (scale, growth) => ({
    side: grown({ small: 7, cpu: 40, gpu: 100 }[scale], growth, 3),
    cutoff: 2.5,
    reach: 2.75,
    most: 80,
  }),
  work: ({ side }) => side ** 3,
  setUp({ side, cutoff, reach, most }, real) {
    const n = side ** 3;
    const [x, force] = [view("x", real, [n, 3]), view("force", real, [n, 3])];
    const [neighbours, counts] = [view("neighbours", i32, [n, most]), view("counts", i32, [n])];
    parallelFor("place", [n, 3], (i, axis) => {
      x[i][axis] = coordinate(i, axis, side);
    });
    parallelFor("list", n, (i) => {
      for (let near = 0; near < 125; near++) {
        const j = candidate(i, near, side);
        if (j < 0 || j >= n || j === i) continue;
        const [dx, dy, dz] = [x[i][0] - x[j][0], x[i][1] - x[j][1], x[i][2] - x[j][2]];
        if (dx * dx + dy * dy + dz * dz < reach * reach) neighbours[i][counts[i]++] = j;
      }
    });
    return {
      run: (options) =>
        parallelFor("forces", rangePolicy(0, n, options), (i) => {
          let [fx, fy, fz] = [0, 0, 0];
          for (let k = 0; k < counts[i]; k++) {
            const j = neighbours[i][k];
            const [dx, dy, dz] = [x[i][0] - x[j][0], x[i][1] - x[j][1], x[i][2] - x[j][2]];
            const squared = dx * dx + dy * dy + dz * dz;
            if (squared < cutoff * cutoff) {
              const inverse = 1 / squared;
              const sixth = inverse * inverse * inverse;
              const push = 48 * sixth * (sixth - 0.5) * inverse;
              fx += push * dx;
              fy += push * dy;
              fz += push * dz;
            }
          }
          force[i][0] = fx;
          force[i][1] = fy;
          force[i][2] = fz;
        }),
      result: () =>
        probe(n, real, (i) => {
          "use kernel";
          return force[i][0] + 2 * force[i][1] + 3 * force[i][2];
        }),
      views: [x, force, neighbours, counts],
    };
  },
  expected: ({ side, cutoff }) =>
    probePositions(side ** 3).map((i) =>
      sum(125, (near) => {
        const j = candidate(i, near, side);
        if (j < 0 || j >= side ** 3 || j === i) return 0;
        const apart = (axis: number): number => coordinate(i, axis, side) - coordinate(j, axis, side);
        const squared = sum(3, (axis) => apart(axis) ** 2);
        const push = squared < cutoff ** 2 ? 48 * squared ** -7 - 24 * squared ** -4 : 0;
        return push * sum(3, (axis) => (axis + 1) * apart(axis));
      }),
    ),
});
