// A range as a line of points: the host cuts it into pieces that 32-bit arithmetic can count, and a thread turns its
// place in a piece back into indices.
import { add, convert, type Expr, mul, op, type Pattern, sub, unitStrideDimension } from "../../ir/index.js";
import { type StageBuilder, slots } from "../stage.js";

/** Leaves room for the places of the threads past the end, and for the sum in a division. */
const largestPiece = 2 ** 30;

/** Each dimension has its begin, its extent, and the multiplier and shift that divide by the extent. */
const slotsPerDimension = 4;

/** Part of a range. Both lists are in the pattern's own order of dimensions. */
export interface Piece {
  readonly begin: readonly number[];
  readonly extents: readonly number[];
  readonly points: number;
}

/** `floor(n / divisor)` is `(mulHi(n, multiplier) + n) >> shift` for every n below 2^31. */
function divisionBy(divisor: number): [multiplier: number, shift: number] {
  const shift = 32 - Math.clz32(divisor - 1);
  // Long division in 16-bit digits, as the whole dividend would not fit a double.
  const scaled = (2 ** shift - divisor) * 0x10000;
  const high = Math.floor(scaled / divisor);
  return [high * 0x10000 + Math.floor(((scaled % divisor) * 0x10000) / divisor) + 1, shift];
}

export class Box {
  /** The dimensions, from the one that neighbouring threads step along to the slowest. */
  readonly order: readonly number[];

  readonly #largestPiece: number;

  constructor(pattern: Pattern, mostPoints = largestPiece) {
    this.#largestPiece = Math.min(mostPoints, largestPiece);
    this.order = dimensionOrder(pattern);
  }

  /** In the order of the line. An empty range is one piece with no points. */
  pieces(values: Float64Array): Piece[] {
    const begin: number[] = [];
    const extents: number[] = [];
    let points = 1;
    for (let d = 0; d < this.order.length; d++) {
      begin.push(values[2 * d]);
      extents.push(Math.max(0, values[2 * d + 1] - values[2 * d]));
      points *= extents[d];
    }
    const whole = { begin, extents, points };
    return points <= this.#largestPiece ? [whole] : this.#cut(whole, this.order.length - 1);
  }

  #cut(piece: Piece, level: number): Piece[] {
    if (piece.points <= this.#largestPiece) return [piece];
    const d = this.order[level];
    const slice = piece.points / piece.extents[d];
    const step = Math.max(1, Math.floor(this.#largestPiece / slice));
    const pieces: Piece[] = [];
    for (let done = 0; done < piece.extents[d]; done += step) {
      const extent = Math.min(step, piece.extents[d] - done);
      const part = {
        begin: piece.begin.with(d, piece.begin[d] + done),
        extents: piece.extents.with(d, extent),
        points: slice * extent,
      };
      pieces.push(...this.#cut(part, level - 1));
    }
    return pieces;
  }

  /** The first place in a dispatch's values after those of a box with several dimensions. */
  get endSlot(): number {
    return slots.dimensions + slotsPerDimension * this.order.length;
  }

  /** The values of a dispatch. */
  values(piece: Piece, groups: number, rounds = 1, firstGroup = 0, allGroups = groups): number[] {
    const values = [groups, piece.points, rounds, firstGroup, allGroups];
    for (let d = 0; d < this.order.length; d++) {
      values.push(piece.begin[d]);
      if (this.order.length > 1) values.push(piece.extents[d], ...divisionBy(Math.max(1, piece.extents[d])));
    }
    return values;
  }

  /** The pattern's indices at a place in the dispatch's piece. */
  indices(stage: StageBuilder, place: Expr): Expr[] {
    const indices: Expr[] = [];
    let rest = place;
    for (const [level, d] of this.order.entries()) {
      const slot = slots.dimensions + slotsPerDimension * d;
      let offset = rest;
      if (level < this.order.length - 1) {
        const high = op("mulHi", [rest, stage.parameter(slot + 2, "multiplier")]);
        rest = op("shr", [add(high, rest), stage.parameter(slot + 3, "shift")]);
        offset = sub(offset, mul(rest, stage.parameter(slot + 1, "extent")));
      }
      indices[d] = add(stage.parameter(slot, "begin", "i32"), convert("i32", offset));
    }
    return indices;
  }
}

/** Fastest first: along the views' unit stride, unless the pattern's join needs row-major order. */
export function dimensionOrder(pattern: Pattern): number[] {
  const rising = pattern.indices.map((_, d) => d);
  const inOrder = pattern.fold !== undefined && !pattern.fold.join.commutative;
  const fastest = inOrder ? rising.length - 1 : unitStrideDimension(pattern);
  if (fastest === 0) return rising;
  return [fastest, ...rising.reverse().filter((d) => d !== fastest)];
}
