// Sparse matrices whose rows are spread over the ranks.
export { type DistributedMatrix, distributedMatrix } from "./distributed-matrix.js";
