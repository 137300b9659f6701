// The special functions, for kernels and for the host.
export { erf, erfc, erfcx } from "./erf.js";
export { gamma, lgamma } from "./gamma.js";
