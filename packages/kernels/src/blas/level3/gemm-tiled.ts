// gemm for GPUs. A team of 16 x 16 threads makes one square tile of C. It walks along the depth, staging a thin slice
// of each operand in scratch while it fetches the next, and each thread keeps a small square of sums in registers.
import { constant, type Element, f32, parallelFor, type Team, teamPolicy, type View } from "@granum/core";
import { arithmeticOf, blend, type Call, type Field, realTypeOf } from "../../common/index.js";
import { elementReader, type Operand, runsAlongRows, transposed } from "../operands.js";
import type { Product } from "./product.js";

const teamSize = 256;
const threadsAcross = 16;
/** A large tile needs fewer loads, but only pays once there are enough tiles to fill a device. */
const fewestLargeTiles = 64;
/** This many rows of tiles run together, so that they find each other's slices in the cache. */
const rowsInGroup = 8;

/** The side of a thread's square. */
function shareFor<D extends Field>({ space }: Call, C: View<D, 2>): number {
  // Emulated arithmetic gains nothing from registers, and each copy of it is slow to compile.
  if (realTypeOf(C.dtype) !== f32 && !space.capabilities.nativeF64) return 1;
  if (C.dtype.bytes > 8) return 2;
  const [rows, columns] = C.extents;
  const isLarge = Math.min(rows, columns) > 64 && C.size >= fewestLargeTiles * 128 * 128;
  return C.dtype === f32 && isLarge ? 8 : 4;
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
  slice: number,
): (team: Team, first: number) => Stage<Element<D>> {
  const { dtype, extents } = operand.matrix;
  const [lines, depth] = extents;
  const { zero } = arithmeticOf(dtype);
  const element = elementReader(operand);
  const alongDepth = runsAlongRows(operand.matrix);
  // The padding spreads a transposing store over the memory banks, and keeps groups of four aligned.
  const pitch = side + 4;
  const each = (side * slice) / teamSize;
  return (team: Team, first: number): Stage<Element<D>> => {
    "use kernel";
    const [width, thickness, count] = [constant(side), constant(slice), constant(each)];
    const pages = team.scratch(dtype, [2, thickness, pitch]);
    const held = team.perThread(dtype, [count]);
    // Neighbouring threads take neighbouring elements of the operand.
    const placeOf = (rank: number, n: number): { line: number; k: number } =>
      alongDepth
        ? { line: Math.floor(rank / thickness) + n * Math.floor(256 / thickness), k: rank % thickness }
        : { line: rank % width, k: Math.floor(rank / width) + n * Math.floor(256 / width) };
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
          pages[page][k][line] = held[rank][n];
        }
      },
      at: (page: number, k: number, line: number): Element<D> => pages[page][k][line],
    };
  };
}

export function multiplyTiled<D extends Field>(call: Call, { A, B, C, alpha, beta }: Product<D>): void {
  const math = arithmeticOf(C.dtype);
  const [rows, columns] = C.extents;
  const depth = A.matrix.extents[1];
  const share = shareFor(call, C);
  const side = share * threadsAcross;
  const slice = share === 1 ? 16 : 8;
  const [stageLeft, stageRight] = [stageFor(A, side, slice), stageFor(transposed(B), side, slice)];
  const [tilesDown, tilesAcross] = [Math.ceil(rows / side), Math.ceil(columns / side)];
  const slices = Math.ceil(depth / slice);
  // The shapes were checked, and every index below is clamped or tested.
  const policy = teamPolicy(tilesDown * tilesAcross, { space: call.space, teamSize, unchecked: true });
  parallelFor(call.label, policy, (team) => {
    const [size, thickness] = [constant(share), constant(slice)];
    const groupRow = Math.floor(team.leagueRank / (rowsInGroup * tilesAcross)) * rowsInGroup;
    const groupHeight = Math.min(rowsInGroup, tilesDown - groupRow);
    const inGroup = team.leagueRank - groupRow * tilesAcross;
    const top = (groupRow + (inGroup % groupHeight)) * side;
    const start = Math.floor(inGroup / groupHeight) * side;
    const [left, right] = [stageLeft(team, top), stageRight(team, start)];
    const sums = team.perThread(C.dtype, [size, size]);
    // A thread's lines come in runs of four, which a GPU reads from scratch at once.
    const run = Math.min(size, 4);
    const lineOf = (thread: number, n: number): number => Math.floor(n / run) * 16 * run + thread * run + (n % run);
    // Each 32 threads cover 4 x 8 of the 16 x 16, so that they read few distinct lines.
    const rowOf = (rank: number, n: number): number => lineOf(((rank >> 6) << 2) + ((rank >> 3) & 3), n);
    const columnOf = (rank: number, n: number): number => lineOf(((rank >> 2) & 8) + (rank & 7), n);

    team.threads((rank) => {
      left.fetch(rank, 0);
      right.fetch(rank, 0);
    });
    for (let step = 0; step < slices; step++) {
      const page = step & 1;
      team.threads((rank) => {
        left.publish(rank, page);
        right.publish(rank, page);
      });
      team.threads((rank) => {
        left.fetch(rank, (step + 1) * thickness);
        right.fetch(rank, (step + 1) * thickness);
        for (let k = 0; k < thickness; k++) {
          for (let r = 0; r < size; r++) {
            const a = left.at(page, k, rowOf(rank, r));
            for (let c = 0; c < size; c++)
              sums[rank][r][c] = math.mulAdd(a, right.at(page, k, columnOf(rank, c)), sums[rank][r][c]);
          }
        }
      });
    }
    team.threads((rank) => {
      for (let r = 0; r < size; r++) {
        for (let c = 0; c < size; c++) {
          const [i, j] = [top + rowOf(rank, r), start + columnOf(rank, c)];
          if (i < rows && j < columns) C[i][j] = blend(math, alpha(), sums[rank][r][c], beta(), C[i][j]);
        }
      }
    });
  });
}
