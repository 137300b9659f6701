// gemm for GPUs. A team makes one tile of C. It walks along the depth, staging a thin slice of each operand in scratch
// while it fetches the next, and each thread keeps a small block of sums in registers. The compiler proves every index.
import { constant, type Element, f32, parallelFor, type Team, type View } from "@granum/core";
import { arithmeticOf, blend, type Call, type Field, realTypeOf } from "../../common/index.js";
import { elementReader, type Operand, runsAlongRows, transposed } from "../operands.js";
import { type Product, registers } from "./product.js";

/** All are powers of two. */
export interface Tiling {
  /** The team's threads, down and across the tile: at least 4 and 8. */
  readonly threads: readonly [down: number, across: number];
  /** Each thread's rows and columns. */
  readonly share: readonly [rows: number, columns: number];
  /** The depth that is staged at once. */
  readonly slice: number;
  /** With two pages of scratch, one fills while the other is read, which halves the barriers and doubles the code. */
  readonly pages: 1 | 2;
}

const tilings = {
  large: { threads: [16, 16], share: [8, 8], slice: 8, pages: 1 },
  medium: { threads: [16, 16], share: [4, 4], slice: 8, pages: 1 },
  small: { threads: [16, 16], share: [2, 2], slice: 8, pages: 1 },
  single: { threads: [16, 16], share: [1, 1], slice: 16, pages: 1 },
} as const satisfies Record<string, Tiling>;

/** A large tile needs fewer loads, but only pays once there are enough tiles to fill a device. */
const fewestLargeTiles = 64;
/** This many rows of tiles run together, so that they find each other's slices in the cache. */
const rowsInGroup = 8;

function tilingFor<D extends Field>({ space }: Call, C: View<D, 2>): Tiling {
  // Emulated arithmetic gains nothing from registers, and each copy of it is slow to compile.
  if (realTypeOf(C.dtype) !== f32 && !space.capabilities.nativeF64) return tilings.single;
  if (C.dtype.bytes > 8) return tilings.small;
  const isLarge = Math.min(...C.extents) > 64 && C.size >= fewestLargeTiles * 128 * 128;
  return C.dtype === f32 && isLarge ? tilings.large : tilings.medium;
}

/** One operand's way through scratch. Its lines are the rows of A, or the columns of B. */
interface Stage<E> {
  /** Reads the thread's part of the slice that starts at this depth into registers. */
  fetch(rank: number, begin: number): void;
  /** Moves what was fetched into scratch. */
  publish(rank: number, page: number): void;
  at(page: number, k: number, line: number): E;
}

function stageFor<D extends Field>(
  operand: Operand<D>,
  side: number,
  { threads, slice, pages }: Tiling,
): (team: Team, first: number) => Stage<Element<D>> {
  const { dtype, extents } = operand.matrix;
  const [lines, depth] = extents;
  const { zero } = arithmeticOf(dtype);
  const element = elementReader(operand);
  const alongDepth = runsAlongRows(operand.matrix);
  // The padding spreads a transposing store over the memory banks, and keeps groups of four aligned.
  const pitch = alongDepth ? side + 4 : side;
  const teamSize = threads[0] * threads[1];
  const each = (side * slice) / teamSize;
  // Neighbouring threads take neighbouring elements of the operand.
  const run = alongDepth ? slice : side;
  const runs = teamSize / run;
  return (team: Team, first: number): Stage<Element<D>> => {
    "use kernel";
    const count = constant(each);
    // Separate arrays, so that the compiler sees that they need no barrier between them.
    const staged = registers(constant(pages), () => team.scratch(dtype, [slice, pitch]));
    const held = team.perThread(dtype, [count]);
    const placeOf = (rank: number, n: number): { line: number; k: number } => {
      const [inner, outer] = [rank % constant(run), Math.floor(rank / constant(run)) + n * constant(runs)];
      return alongDepth ? { line: outer, k: inner } : { line: inner, k: outer };
    };
    return {
      fetch: (rank: number, begin: number): void => {
        for (let n = 0; n < count; n++) {
          const { line, k } = placeOf(rank, n);
          held[rank][n] = begin + k < depth ? element(Math.min(first + line, lines - 1), begin + k) : zero();
        }
      },
      publish: (rank: number, page: number): void => {
        for (let n = 0; n < count; n++) {
          const { line, k } = placeOf(rank, n);
          staged[page][k][line] = held[rank][n];
        }
      },
      at: (page: number, k: number, line: number): Element<D> => staged[page][k][line],
    };
  };
}

/** A thread's `n`th line. They come in runs of four, which a GPU reads from scratch at once. */
function lineOf(thread: number, threads: number, share: number, n: number): number {
  "use kernel";
  const run = Math.min(share, 4);
  return (Math.floor(n / run) * threads + thread) * run + (n % run);
}

export function multiplyTiled<D extends Field>(
  call: Call,
  { A, B, C, alpha, beta }: Product<D>,
  tiling = tilingFor(call, C),
): void {
  const math = arithmeticOf(C.dtype);
  const [rows, columns] = C.extents;
  const [[threadsDown, threadsAcross], [rowsEach, columnsEach]] = [tiling.threads, tiling.share];
  const [tileRows, tileColumns] = [threadsDown * rowsEach, threadsAcross * columnsEach];
  const [stageLeft, stageRight] = [stageFor(A, tileRows, tiling), stageFor(transposed(B), tileColumns, tiling)];
  const [tilesDown, tilesAcross] = [Math.ceil(rows / tileRows), Math.ceil(columns / tileColumns)];
  const rounds = Math.ceil(A.matrix.extents[1] / (tiling.slice * tiling.pages));
  const twoPages = tiling.pages === 2;
  parallelFor(call.label, call.teams(tilesDown * tilesAcross, threadsDown * threadsAcross), (team) => {
    const [down, across] = [constant(threadsDown), constant(threadsAcross)];
    const [height, width, slice] = [constant(rowsEach), constant(columnsEach), constant(tiling.slice)];
    const groupRow = Math.floor(team.leagueRank / (rowsInGroup * tilesAcross)) * rowsInGroup;
    const groupHeight = Math.min(rowsInGroup, tilesDown - groupRow);
    const inGroup = team.leagueRank - groupRow * tilesAcross;
    const top = (groupRow + (inGroup % groupHeight)) * tileRows;
    const start = Math.floor(inGroup / groupHeight) * tileColumns;
    const [left, right] = [stageLeft(team, top), stageRight(team, start)];
    const sums = team.perThread(C.dtype, [height, width]);
    // Each 32 threads cover 4 x 8 of the team, so that they read few distinct lines.
    const rowOf = (rank: number, n: number): number =>
      lineOf(Math.floor(rank / (4 * across)) * 4 + ((rank >> 3) & 3), down, height, n);
    const columnOf = (rank: number, n: number): number =>
      lineOf(((rank >> 2) & (across - 8)) + (rank & 7), across, width, n);

    const fetch = (rank: number, begin: number): void => {
      left.fetch(rank, begin);
      right.fetch(rank, begin);
    };
    const publish = (rank: number, page: number): void => {
      left.publish(rank, page);
      right.publish(rank, page);
    };
    /** Multiplies one page, and brings the slice that starts at `next` to the page that is due. */
    const advance = (page: number, next: number): void => {
      team.threads((rank) => {
        fetch(rank, next);
        for (let k = 0; k < slice; k++) {
          for (let r = 0; r < height; r++) {
            const a = left.at(page, k, rowOf(rank, r));
            for (let c = 0; c < width; c++)
              sums[rank][r][c] = math.mulAdd(a, right.at(page, k, columnOf(rank, c)), sums[rank][r][c]);
          }
        }
        if (twoPages) publish(rank, 1 - page);
      });
      if (!twoPages) team.threads((rank) => publish(rank, page));
    };

    team.threads((rank) => {
      fetch(rank, 0);
      publish(rank, 0);
    });
    for (let round = 0; round < rounds; round++) {
      const begin = round * slice * (twoPages ? 2 : 1);
      advance(0, begin + slice);
      if (twoPages) advance(1, begin + 2 * slice);
    }
    team.threads((rank) => {
      for (let r = 0; r < height; r++) {
        for (let c = 0; c < width; c++) {
          const [i, j] = [top + rowOf(rank, r), start + columnOf(rank, c)];
          if (i < rows && j < columns) C[i][j] = blend(math, alpha(), sums[rank][r][c], beta(), C[i][j]);
        }
      }
    });
  });
}
