// Atoms on a shaken cubic lattice.
import { noise } from "./data.js";

/** Multiples of 1/256, so that f32 and f64 agree on which pairs are within the cutoff. */
export function coordinate(atom: number, axis: number, side: number): number {
  "use kernel";
  const cell =
    axis === 0 ? Math.floor(atom / (side * side)) : axis === 1 ? Math.floor(atom / side) % side : atom % side;
  return 1.125 * cell + Math.floor(32 * noise(atom, axis + 1)) / 256;
}

/** The atoms up to two sites away along each axis, for `near` from 0 to 124. Past a face they are far ones, or none. */
export function candidate(atom: number, near: number, side: number): number {
  "use kernel";
  return atom + ((Math.floor(near / 25) - 2) * side + (Math.floor(near / 5) % 5) - 2) * side + (near % 5) - 2;
}
