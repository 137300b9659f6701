export { type Transformed, type TransformOptions, transform } from "./transform.js";
