// The part of the grid that this process owns: all of it when alone, and one block under mpirun.
import { deepCopy, type f32, type f64, GranumError, HostSpace, Max, type View, view } from "@granum/core";
import { type Communicator, cartesianGrid, exchangeHalo } from "@granum/mpi";
import { type Box, type Triple, triple } from "./boxes.js";

/** Temperatures. The owned cells start at index 1, inside one layer of ghost cells. */
export type Field = View<f32 | f64, 3>;

export interface Domain {
  /** The extents of the whole grid. */
  readonly cells: Triple;
  /** How many ranks lie along each axis. */
  readonly ranks: Triple;
  /** Whether this is the process that prints and writes. */
  readonly leads: boolean;
  /** Where this block starts in the whole grid. */
  readonly corner: Triple;
  readonly extents: Triple;
  /** The cells of a field that have no neighbour on another rank. */
  readonly inner: Box;
  /** Fetches the ghost cells that other ranks own, and runs `meanwhile` as they travel. */
  exchange(field: Field, meanwhile: () => void): Promise<void>;
  sum(value: number): Promise<number>;
  max(value: number): Promise<number>;
  /** Gives the leader a new host view of the whole grid, and the others `null`. */
  collect(field: Field): Promise<Field | null>;
}

function boxOf(field: Field, begin: readonly number[], extents: readonly number[]): Field {
  const along = (axis: number): [number, number] => [begin[axis], begin[axis] + extents[axis]];
  return field.subview(along(0), along(1), along(2));
}

const wholeLike = ({ dtype }: Field, cells: Triple): Field => view("temperature", dtype, cells, { space: HostSpace });

/** Needs no MPI library. */
export function wholeDomain(cells: Triple): Domain {
  return {
    cells,
    ranks: [1, 1, 1],
    leads: true,
    corner: [0, 0, 0],
    extents: cells,
    inner: { begin: [1, 1, 1], end: triple((axis) => cells[axis] + 1) },
    exchange: async (_, meanwhile) => meanwhile(),
    sum: async (value) => value,
    max: async (value) => value,
    async collect(field) {
      const whole = wholeLike(field, cells);
      await deepCopy(whole, boxOf(field, [1, 1, 1], cells));
      return whole;
    },
  };
}

export async function sharedDomain(world: Communicator, cells: Triple): Promise<Domain> {
  const grid = await cartesianGrid(world, [0, 0, 0]);
  const ranks = triple((axis) => grid.extents[axis]);
  if (cells.some((count, axis) => count < ranks[axis])) {
    const problem = `${cells.join(" x ")} cells are too few for ${ranks.join(" x ")} ranks.`;
    throw new GranumError("shape", `${problem} Use more cells, or fewer ranks.`);
  }
  const { begin, extents } = grid.block(cells);
  return {
    cells,
    ranks,
    leads: world.rank === 0,
    corner: triple((axis) => begin[axis]),
    extents: triple((axis) => extents[axis]),
    inner: {
      begin: triple((axis) => (grid.shift(axis).from === null ? 1 : 2)),
      end: triple((axis) => extents[axis] + (grid.shift(axis).to === null ? 1 : 0)),
    },
    exchange: (field, meanwhile) => exchangeHalo(grid, field, { meanwhile }),
    sum: (value) => world.allreduce(value),
    max: (value) => world.allreduce(value, Max),
    async collect(field) {
      const owned = boxOf(field, [1, 1, 1], extents);
      if (world.rank !== 0) return world.send(owned, 0).then(() => null);
      const whole = wholeLike(field, cells);
      await deepCopy(boxOf(whole, begin, extents), owned);
      for (let rank = 1; rank < world.size; rank++) {
        const block = grid.block(cells, rank);
        await world.recv(boxOf(whole, block.begin, block.extents), rank);
      }
      return whole;
    },
  };
}
