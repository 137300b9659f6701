// The public surface of @granum/mpi.
export { type Block, type CartesianGrid, cartesianGrid, type GridOptions } from "./grid/cartesian.js";
export { exchangeHalo, type HaloOptions } from "./grid/halo.js";
export { startedByLauncher } from "./job/launcher.js";
export { initializeMpi, mpiVersion } from "./job/start.js";
export type * from "./messages/types.js";
export { type RemoteView, remoteView } from "./remote/remote-view.js";
