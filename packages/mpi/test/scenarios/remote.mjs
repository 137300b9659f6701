// Remote views: boxes that span ranks, and atomic updates from all of them.
import assert from "node:assert/strict";
import { c128, deepCopy, f64, i32, i64, Max, view, viewFrom } from "@granum/core";
import { remoteView } from "@granum/mpi";
import { fails, holds, list, pattern } from "./support.mjs";

export async function remote(world) {
  const { rank, size } = world;
  const A = await remoteView(world, "A", f64, [11, 5]);
  const [begin, end] = A.rangeOf();
  for (let row = 0; row < 11; row++) assert.equal(A.ownerOf(row) === rank, row >= begin && row < end);
  const expected = pattern(3, 55);
  await deepCopy(A.local, expected.slice(5 * begin, 5 * end));
  await A.fence();
  const box = view("box", f64, [9, 3], { layout: "left" });
  const inBox = list(27, (k) => 5 * (1 + Math.floor(k / 3)) + 2 + (k % 3));
  await A.read(box, [1, 2]);
  await holds(
    box,
    inBox.map((k) => expected[k]),
  );
  assert.equal(await A.get(10, 4), expected[54]);
  await A.fence();

  await A.accumulate(viewFrom("more", f64, pattern(rank, 27), { extents: [9, 3] }), [1, 2]);
  for (const r of list(size, (k) => k)) for (const [k, at] of inBox.entries()) expected[at] += pattern(r, 27)[k];
  if (rank === size - 1) await A.write(viewFrom("column", f64, pattern(7, 11), { extents: [11, 1] }), [0, 0]);
  for (let row = 0; row < 11; row++) expected[5 * row] = pattern(7, 11)[row];
  if (rank === 0) await A.set(10, 1, 0.5);
  expected[51] = 0.5;
  await A.fence();
  await holds(A.local, expected.slice(5 * begin, 5 * end));
  await fails(() => A.read(box, [3, 2]), "bounds", /"A" has the extents \[ 11, 5 \], and no box/);
  await fails(() => A.get(0.5, 0), "bounds", /no box/);
  await fails(() => A.read(view("ints", i32, [1, 1]), [0, 0]), "argument", /"ints" has rank 2 and holds i32/);
  await A.free();
  await fails(() => A.get(0, 0), "disposed", /used after free/);

  // Within a rank's own block, the two ends of a move overlap.
  const line = await remoteView(world, "line", f64, [5000 * size]);
  const mine = pattern(rank, 5000);
  await deepCopy(line.local, mine);
  await line.fence();
  await line.read(line.local.subview([1, 5000]), [5000 * rank]);
  await line.accumulate(line.local.subview([0, 4999]), [5000 * rank + 1]);
  await line.fence();
  const shifted = mine.copyWithin(1, 0);
  await holds(
    line.local,
    shifted.map((value, k) => value + (shifted[k - 1] ?? 0)),
  );
  await line.free();

  // With more ranks than rows, some own nothing. This one is left for the end of the job to free.
  const counters = await remoteView(world, "counters", i64, [2]);
  const tickets = [];
  for (let k = 0; k < 3; k++) tickets.push(Number(await counters.atomicAdd(1, 1n)));
  const all = view("all", f64, [3 * size]);
  await world.allgather(all, viewFrom("tickets", f64, tickets));
  const sorted = new Float64Array(3 * size);
  await deepCopy(sorted, all);
  assert.deepEqual(
    [...sorted.sort()],
    list(3 * size, (k) => k),
  );
  await counters.accumulate(viewFrom("bid", i64, [BigInt(rank + 5)]), [0], Max);
  await counters.fence();
  if (rank === 0)
    assert.deepEqual([await counters.atomicExchange(0, -1n), await counters.get(0)], [BigInt(size + 4), -1n]);

  const waves = await remoteView(world, "waves", c128, [3]);
  await waves.accumulate(
    viewFrom("wave", c128, [
      { re: 1, im: 2 },
      { re: 3, im: 4 },
    ]),
    [1],
  );
  await waves.fence();
  assert.deepEqual(await waves.get(2), { re: 3 * size, im: 4 * size });
  await waves.free();
}

/** Each rank in turn moves a box of every shape at every corner: MPI treats contiguous ones in ways of their own. */
export async function boxes(world) {
  const spans = (extent) => list(extent, (from) => list(extent - from, (k) => [from, k + 1])).flat();
  for (const [dtype, element] of [
    [f64, (value) => value],
    [c128, (value) => ({ re: value, im: 2 * value })],
  ]) {
    const A = await remoteView(world, "A", dtype, [5, 3]);
    const [begin, end] = A.rangeOf();
    const expected = list(15, () => 0);
    let turn = 0;
    for (const [row, height] of spans(5)) {
      for (const [column, width] of spans(3)) {
        const places = list(height * width, (k) => 3 * (row + Math.floor(k / width)) + column + (k % width));
        const values = places.map((_, k) => ++turn + k);
        const box = viewFrom("box", dtype, values.map(element), { extents: [height, width] });
        for (const move of ["write", "accumulate"]) {
          if (world.rank === turn++ % world.size) await A[move](box, [row, column]);
          await A.fence();
        }
        for (const [k, place] of places.entries()) expected[place] = 2 * values[k];
        await A.read(box, [row, column]);
        await holds(
          box,
          values.map((value) => element(2 * value)),
        );
        await holds(A.local, expected.slice(3 * begin, 3 * end).map(element));
        await A.fence();
      }
    }
    await A.free();
  }
}
