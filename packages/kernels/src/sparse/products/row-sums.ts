// Sums a term over each row of a pattern, with the work spread evenly however the lengths of the rows vary.
// Short, even rows get an iteration each. Otherwise the entries are cut into equal tiles. A tile finishes the rows that
// lie inside it, and leaves its part of a row that crosses its edge for a second, small kernel.
import { serialLowerBound } from "@granum/algorithms";
import { constant, type Element, i32, parallelFor, type View } from "@granum/core";
import { type Arithmetic, arithmeticOf, Call, type Field } from "../../common/index.js";
import { handOver, type Resource } from "../resource.js";
import { analysisOf, refuseChangedStructure } from "../structure/analysis.js";
import { type Pattern, tabulate } from "../structure/pattern.js";

export interface RowSums<D extends Field> {
  readonly pattern: Pattern;
  readonly dtype: D;
  /** What entry `k` adds to its row. */
  term(k: number): Element<D>;
  /** Runs once for each row. */
  finish(row: number, sum: Element<D>): void;
}

interface Tiles<D extends Field> extends Resource {
  readonly count: number;
  readonly size: number;
  /** Tile `t` holds the ends of the rows from `firstRows[t]` up to `firstRows[t + 1]`. */
  readonly firstRows: View<i32>;
  /** A tile's part of the row that began before it and ends in it. */
  readonly heads: View<D>;
  /** A tile's part of the row that goes on after it. */
  readonly tails: View<D>;
}

const teamSize = 256;
/** The entries of a tile that each thread of a team loads. */
const steps = [0, 1, 2, 3];
const groupSize = 32;
/** Neighbouring GPU threads read memory well only while their rows are this short. */
const longestRowOnGpu = 12;
const cpuTileSize = 4096;

/** Whether one iteration for each row is the quicker way. */
export function suitsRows(call: Call, pattern: Pattern): boolean {
  const { longestRow = pattern.entries.size } = analysisOf(pattern);
  if (call.gpu) return longestRow <= longestRowOnGpu;
  return longestRow <= Math.max(256, Math.min(cpuTileSize, (4 * pattern.entries.size) / pattern.rows));
}

export function sumRange<E>(math: Arithmetic<E>, begin: number, end: number, term: (k: number) => E): E {
  "use kernel";
  let sum = math.zero();
  for (let k = begin; k < end; k++) sum = math.add(sum, term(k));
  return sum;
}

function cutTiles<D extends Field>(call: Call, { pattern, dtype }: RowSums<D>): Tiles<D> {
  const { rows, rowMap, entries } = pattern;
  const size = call.gpu ? teamSize * steps.length : cpuTileSize;
  const count = Math.ceil(entries.size / size);
  const firstRows = tabulate(call, "firstRows", i32, count + 1, (tile) => {
    "use kernel";
    if (tile === 0 || tile === count) return tile === 0 ? 0 : rows;
    return serialLowerBound(rowMap, tile * size + 1) - 1;
  });
  const [heads, tails] = [call.temporary("heads", dtype, [count]), call.temporary("tails", dtype, [count])];
  return handOver(call, { count, size, firstRows, heads, tails }, firstRows, heads, tails);
}

/** Sums the part of `row` that lies in `tile`, and finishes the row or leaves the part. */
function settle<D extends Field>(
  { pattern, finish }: RowSums<D>,
  tiles: Tiles<D>,
  tile: number,
  row: number,
  sumOf: (begin: number, end: number) => Element<D>,
): void {
  "use kernel";
  const first = tile * constant(tiles.size);
  const last = Math.min(first + constant(tiles.size), pattern.entries.size);
  const [begin, end] = [pattern.rowMap[row], pattern.rowMap[row + 1]];
  if (end > pattern.entries.size) refuseChangedStructure();
  const sum = sumOf(Math.max(begin, first), Math.min(end, last));
  if (end > last) tiles.tails[tile] = sum;
  else if (begin < first) tiles.heads[tile] = sum;
  else finish(row, sum);
}

function sumTilesByThreads<D extends Field>(call: Call, sums: RowSums<D>, tiles: Tiles<D>): void {
  const math = arithmeticOf(sums.dtype);
  const { firstRows } = tiles;
  const { rows, rowMap } = sums.pattern;
  parallelFor(call.label, call.range(tiles.count), (tile) => {
    const [first, last] = [firstRows[tile], firstRows[tile + 1]];
    const sumOf = (begin: number, end: number): Element<D> => sumRange(math, begin, end, sums.term);
    settle(sums, tiles, tile, first, sumOf);
    for (let row = first + 1; row < last; row++) sums.finish(row, sumOf(rowMap[row], rowMap[row + 1]));
    if (last > first && last < rows) settle(sums, tiles, tile, last, sumOf);
  });
}

/** A team reads its tile in order, into scratch. Sums of groups of terms then keep a long row's thread short. */
function sumTilesByTeams<D extends Field>(call: Call, sums: RowSums<D>, tiles: Tiles<D>): void {
  const { dtype, pattern, term } = sums;
  const math = arithmeticOf(dtype);
  const { firstRows } = tiles;
  parallelFor(call.label, call.teams(tiles.count, teamSize), (team) => {
    const [size, group] = [constant(tiles.size), constant(groupSize)];
    const tile = team.leagueRank;
    const first = tile * size;
    const terms = team.scratch(dtype, [size]);
    const groups = team.scratch(dtype, [size / group]);
    const [firstRow, endRow] = [firstRows[tile], Math.min(firstRows[tile + 1] + 1, pattern.rows)];
    team.threads((rank) => {
      // Past the last entry this repeats it, which no row reads. With no branch, the loads overlap.
      const places = steps.map((_, step) => rank + step * constant(teamSize));
      const loaded = places.map((place) => term(Math.min(first + place, pattern.entries.size - 1)));
      places.map((place, step) => terms.set(place, loaded[step]));
    });
    team.parallelFor(size / group, (g) => {
      // Each thread starts at another place in its group, and so in another bank of the scratch.
      groups[g] = sumRange(math, 0, group, (j) => terms[g * group + ((j + g) & (group - 1))]);
    });
    const sumOf = (from: number, to: number): Element<D> => {
      const [begin, end] = [(from - first) | 0, (to - first) | 0];
      const isLong = end - begin >= 2 * group;
      const headEnd = isLong ? (begin + group - 1) & -group : end;
      const head = sumRange(math, begin, headEnd, (k) => terms[k]);
      if (!isLong) return head;
      const body = sumRange(math, Math.floor(headEnd / group), Math.floor(end / group), (g) => groups[g]);
      return math.add(
        math.add(head, body),
        sumRange(math, end & -group, end, (k) => terms[k]),
      );
    };
    team.parallelFor(firstRow, endRow, (row) => settle(sums, tiles, tile, row, sumOf));
  });
}

function finishCrossingRows<D extends Field>(call: Call, sums: RowSums<D>, tiles: Tiles<D>): void {
  const math = arithmeticOf(sums.dtype);
  const { firstRows, heads, tails, size } = tiles;
  const { rowMap } = sums.pattern;
  parallelFor(`${call.label} edges`, call.range(tiles.count), (tile) => {
    const row = firstRows[tile];
    const [begin, end, first] = [rowMap[row], rowMap[row + 1], tile * constant(size)];
    // The tiles are right for any structure in which each still starts in its row.
    if (tile > 0 && (first < begin || first >= end)) refuseChangedStructure();
    if (row === firstRows[tile + 1]) return;
    const firstTile = Math.floor(begin / constant(size));
    if (firstTile >= tile) return;
    const before = sumRange(math, firstTile, tile, (t) => tails[t]);
    sums.finish(row, math.add(before, heads[tile]));
  });
}

export function sumRows<D extends Field>(call: Call, sums: RowSums<D>): void {
  const { pattern, term, finish } = sums;
  if (suitsRows(call, pattern)) {
    const math = arithmeticOf(sums.dtype);
    const { rowMap } = pattern;
    parallelFor(call.label, call.range(pattern.rows), (row) => {
      finish(row, sumRange(math, rowMap[row], rowMap[row + 1], term));
    });
    return;
  }
  const cut = (): Tiles<D> => new Call(`${call.label} tiles`, call).run((own) => cutTiles(own, sums));
  const tiles = analysisOf(pattern).cached(call.space, cut);
  if (call.gpu) sumTilesByTeams(call, sums, tiles);
  else sumTilesByThreads(call, sums, tiles);
  if (tiles.count > 1) finishCrossingRows(call, sums, tiles);
}
