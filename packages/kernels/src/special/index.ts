// Special functions beyond core's `special`, for kernels and for the host.
export { besselI0, besselI1, besselJ0, besselJ1, besselK0, besselK1, besselY0, besselY1 } from "./bessel.js";
export { expint, expint1 } from "./expint.js";
