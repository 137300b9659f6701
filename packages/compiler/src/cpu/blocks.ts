// Splits a range into blocks. The split depends on the range and the kernel alone, so results never depend on threads.
//
// The range is cut into boxes, which are numbered in loop order, and a block is a run of consecutive boxes. A fold has
// one accumulator for a box and one for a block, and joins the blocks by a tree.
import type { Split } from "./program.js";

/** No accumulator folds more values than this in a row. */
export const longestFold = 4096;

/** Offsets from `Split.planSlot`. Dimension d has its box's side at `sides + 2d`, and its number of boxes after that. */
export const planSlots = { boxes: 0, boxesPerBlock: 1, sides: 2 } as const;
export const planSlotCount = (rank: number): number => planSlots.sides + 2 * rank;

/** Enough to balance a large machine, and few enough that joining their partial results costs nothing. */
const usualMostBlocks = 1024;
/** About a microsecond of work, in the units of `Split.cost`. */
const leastBlockCost = 8192;
/** With fewer vectors than this, costly iterations gain more from threads than from SIMD. */
const fewVectors = 8;
const longestSide = 2 ** 30;

function pointsPerBlock({ cost, lanes }: Split, points: number): number {
  // The square root hedges against a loop that was taken for long and is short.
  const wanted = Math.ceil(Math.max(leastBlockCost / cost, points / usualMostBlocks, Math.sqrt(points) / 4));
  if (wanted < lanes && points < fewVectors * lanes) return wanted;
  return Math.ceil(wanted / lanes) * lanes;
}

/**
 * Reads the range from the first of `args`, writes the plan into them, and returns the number of blocks: 0 for an empty
 * range, and at most 1024 unless a fold has billions of points. It allocates nothing.
 */
export function planBlocks(split: Split, args: Float64Array): number {
  const { order, tile, planSlot, lanes } = split;
  let points = 1;
  for (let d = 0; d < order.length; d++) points *= Math.max(0, args[2 * d + 1] - args[2 * d]);
  if (points === 0) return 0;

  const blockPoints = pointsPerBlock(split, points);
  const boxLimit = split.folds ? longestFold : longestSide;
  let room = tile ? boxLimit : Math.min(blockPoints, boxLimit);
  let boxes = 1;
  let boxPoints = 1;
  for (let level = order.length - 1; level >= 0; level--) {
    const d = order[level];
    const extent = args[2 * d + 1] - args[2 * d];
    let side = Math.min(extent, room, tile ? tile[d] : room);
    const count = Math.ceil(extent / side);
    if (!tile && count > 1) {
      // Equal sides, so that no box is a sliver.
      const step = level === order.length - 1 ? lanes : 1;
      side = Math.min(side, Math.ceil(extent / count / step) * step);
    }
    args[planSlot + planSlots.sides + 2 * d] = side;
    args[planSlot + planSlots.sides + 2 * d + 1] = count;
    // Without a tile, a box that cuts one dimension is flat in the outer ones, which keeps it in index order.
    room = !tile && count > 1 ? 1 : Math.floor(room / side);
    boxes *= count;
    boxPoints *= side;
  }

  const wanted = Math.max(1, Math.floor(blockPoints / boxPoints), Math.ceil(boxes / usualMostBlocks));
  const boxesPerBlock = Math.min(wanted, boxLimit);
  args[planSlot + planSlots.boxes] = boxes;
  args[planSlot + planSlots.boxesPerBlock] = boxesPerBlock;
  return Math.ceil(boxes / boxesPerBlock);
}
