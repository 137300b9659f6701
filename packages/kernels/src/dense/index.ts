// Factorisations of dense matrices, and the systems that they solve.
export { posv, potrf, potrs } from "./cholesky.js";
export { gesv, getrf, getrs, inverse } from "./lu.js";
export { applyQ, type FactorOptions, gels, geqrf, qr } from "./qr.js";
export { type EigenOptions, eigh, eigvalsh } from "./spectral/eigh.js";
export { type LeastSquaresOptions, lstsq, svd, svdvals } from "./spectral/svd.js";
export { trtri } from "./trtri.js";
