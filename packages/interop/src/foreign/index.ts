// Calls to Fortran and C routines, which work on host views in place. It needs Node.
export { type ForeignLibrary, foreignLibrary } from "./library.js";
export type * from "./types.js";
