// Reduces each line of a matrix-shaped set of terms, in whichever order suits the layout and the space.
// Where there are too few lines to fill the device they are cut into pieces, whose totals are folded in turn.
// The cuts depend on the shape alone, so a result never depends on the number of threads.
import { type DType, type Element, parallelFor, type Reducer, Sum } from "@granum/core";
import { arithmeticOf, type Call } from "../common/index.js";

/** A commutative reduction, both as a reducer and as kernel functions. */
export interface Fold<V> {
  readonly dtype: DType<V>;
  readonly reducer: Reducer<V>;
  identity(): V;
  join(a: V, b: V): V;
}

export function sumOf<D extends DType>(dtype: D): Fold<Element<D>> {
  const { zero, add } = arithmeticOf(dtype);
  return { dtype, reducer: Sum as Reducer<Element<D>>, identity: zero, join: add };
}

export interface Lines<V> {
  readonly count: number;
  readonly length: number;
  /** Whether the terms of one line are neighbours in memory, rather than those of neighbouring lines. */
  readonly contiguous: boolean;
  readonly fold: Fold<V>;
  term(line: number, k: number): V;
  finish(line: number, total: V): void;
}

/** How the lines are cut, and where each piece's total goes. */
interface Pieces<V> {
  readonly pieces: number;
  readonly span: number;
  deliver(line: number, total: V, piece: number): void;
}

/** As in core's reductions, this bounds the growth of rounding errors. */
const longestRun = 4096;
const linesInStrip = 512;

export function foldLines<V>(call: Call, lines: Lines<V>): void {
  const { count, length, fold } = lines;
  if (count === 0) return;
  const short = length < (call.gpu ? 32 : 16);
  const method = short ? byThreads : lines.contiguous ? byTeams : call.gpu ? byThreads : byStrips;
  const span = short ? length : spanOf(call, lines);
  if (span >= length) {
    method(call, lines, { pieces: 1, span: length, deliver: lines.finish });
    return;
  }
  const pieces = Math.ceil(length / span);
  const contiguous = call.gpu ? pieces >= count / 8 : count < 8;
  const totals = call.temporary("totals", fold.dtype, [count, pieces], { layout: contiguous ? "right" : "left" });
  const deliver = (line: number, total: V, piece: number): void => {
    "use kernel";
    totals[line][piece] = total;
  };
  const term = (line: number, piece: number): V => {
    "use kernel";
    return totals[line][piece];
  };
  method(call, lines, { pieces, span, deliver });
  foldLines(call, { ...lines, length: pieces, contiguous, term });
}

function spanOf<V>({ gpu }: Call, { count, length, contiguous }: Lines<V>): number {
  const toMake = (tasks: number, have: number): number => Math.ceil(length / Math.ceil(tasks / have));
  if (contiguous) return Math.max(toMake(gpu ? 1024 : 32, count), gpu ? 4096 : 16384);
  const span = gpu ? Math.max(toMake(2 ** 18, count), 32) : Math.max(toMake(32, Math.ceil(count / linesInStrip)), 256);
  return Math.min(span, longestRun);
}

function byTeams<V>(call: Call, { count, length, fold, term }: Lines<V>, { pieces, span, deliver }: Pieces<V>): void {
  const reducer = fold.reducer as Reducer<V & {}, V>;
  const teamSize = !call.gpu ? "auto" : span >= 2048 ? 256 : 32;
  parallelFor(call.label, call.teams(count * pieces, teamSize), (team) => {
    const line = Math.floor(team.leagueRank / pieces);
    const piece = team.leagueRank % pieces;
    const begin = piece * span;
    const end = Math.min(begin + span, length);
    deliver(
      line,
      team.parallelReduce(begin, end, (k) => term(line, k) as V & {}, reducer),
      piece,
    );
  });
}

function byThreads<V>(call: Call, { count, length, fold, term }: Lines<V>, { pieces, span, deliver }: Pieces<V>): void {
  parallelFor(call.label, call.grid(count, pieces), (line, piece) => {
    const end = Math.min((piece + 1) * span, length);
    let total = fold.identity();
    for (let k = piece * span; k < end; k++) total = fold.join(total, term(line, k));
    deliver(line, total, piece);
  });
}

/** A CPU streams a few long runs of memory at a time, and keeps a strip of totals in its cache. */
function byStrips<V>(call: Call, { count, length, fold, term }: Lines<V>, { pieces, span, deliver }: Pieces<V>): void {
  const strips = Math.ceil(count / linesInStrip);
  parallelFor(call.label, call.teams(strips * pieces), (team) => {
    const first = (team.leagueRank % strips) * linesInStrip;
    const width = Math.min(linesInStrip, count - first);
    const piece = Math.floor(team.leagueRank / strips);
    const end = Math.min((piece + 1) * span, length);
    const totals = team.scratch(fold.dtype, [linesInStrip]);
    team.parallelFor(width, (i) => {
      totals[i] = fold.identity();
    });
    let k = piece * span;
    for (; k + 8 <= end; k += 8) {
      team.parallelFor(width, (i) => {
        let total = totals[i];
        for (const ahead of [0, 1, 2, 3, 4, 5, 6, 7]) total = fold.join(total, term(first + i, k + ahead));
        totals[i] = total;
      });
    }
    team.parallelFor(width, (i) => {
      let total = totals[i];
      for (let rest = k; rest < end; rest++) total = fold.join(total, term(first + i, rest));
      deliver(first + i, total, piece);
    });
  });
}
