// Cartesian grids, and halos checked cell by cell against the global index.
import assert from "node:assert/strict";
import { f64, parallelFor, view, viewFrom } from "@granum/core";
import { cartesianGrid, exchangeHalo } from "@granum/mpi";
import { fails, holds, list } from "./support.mjs";

const product = (extents) => extents.reduce((a, b) => a * b, 1);
const indexAt = (extents, flat) =>
  extents.map((extent, d) => Math.floor(flat / product(extents.slice(d + 1))) % extent);

export async function grids(world) {
  const { rank, size } = world;
  const grid = await cartesianGrid(world, [0, 0], { periodic: [false, true] });
  assert.equal(product(grid.extents), size);
  assert.deepEqual(grid.coordinates, indexAt(grid.extents, rank));
  const [[i, j], [rows, columns]] = [grid.coordinates, grid.extents];
  assert.deepEqual(grid.shift(0), { from: i > 0 ? rank - columns : null, to: i < rows - 1 ? rank + columns : null });
  assert.equal(grid.shift(1).to, i * columns + ((j + 1) % columns));
  const owners = list(11 * 7, () => 0);
  for (const { begin, extents } of list(size, (r) => grid.block([11, 7], r))) {
    for (const [a, b] of list(product(extents), (k) => indexAt(extents, k)))
      owners[7 * (begin[0] + a) + begin[1] + b]++;
  }
  assert.deepEqual(
    owners,
    list(11 * 7, () => 1),
  );
  assert.equal(await grid.communicator.allreduce(1), size);
  await fails(() => cartesianGrid(world, [size + 1, 0]), "shape", /ranks cannot fill a grid/);
  await fails(() => exchangeHalo(grid, view("thin", f64, [5, 9]), { width: 2 }), "shape", /"thin" has the extents/);
  await grid.free();
}

async function checkHalo(world, { whole, periodic, width, corners, components = [] }) {
  const grid = await cartesianGrid(
    world,
    whole.map(() => 0),
    { periodic },
  );
  const block = grid.block(whole);
  const extents = [...block.extents.map((extent, d) => extent + 2 * width[d]), ...components];
  const cells = (filled) =>
    list(product(extents), (flat) => {
      const index = indexAt(extents, flat);
      const outside = whole.filter((_, d) => index[d] < width[d] || index[d] >= extents[d] - width[d]).length;
      const global = index.map((each, d) => (d < whole.length ? block.begin[d] + each - width[d] : each));
      const beyond = whole.some((extent, d) => !periodic[d] && (global[d] < 0 || global[d] >= extent));
      if (outside > 0 && (!filled || beyond || (outside > 1 && !corners))) return -1;
      return global.reduce((code, each, d) => 100 * code + (d < whole.length ? (each + whole[d]) % whole[d] : each), 1);
    });
  const field = viewFrom("field", f64, cells(false), { extents });
  let during;
  await exchangeHalo(grid, field, { width, corners, meanwhile: () => (during = holds(field, cells(false))) });
  assert.ok(during);
  await holds(field, cells(true));
  await grid.free();
}

export async function halos(world) {
  await checkHalo(world, { whole: [13, 9], periodic: [true, false], width: [2, 1], corners: true, components: [2] });
  await checkHalo(world, { whole: [9, 5, 4], periodic: [false, true, true], width: [1, 1, 0], corners: false });

  // The neighbours get the cells as they were at the call, whatever happens meanwhile.
  const ring = await cartesianGrid(world, [0], { periodic: true });
  const { from, to } = ring.shift(0);
  const line = viewFrom("line", f64, [0, 10 + world.rank, 20 + world.rank, 0]);
  const meanwhile = () =>
    parallelFor("negate", 4, (i) => {
      line[i] = -line[i];
    });
  await exchangeHalo(ring, line, { meanwhile });
  await holds(line, [20 + from, -10 - world.rank, -20 - world.rank, 10 + to]);
}
