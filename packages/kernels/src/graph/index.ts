// Graph algorithms on the structure of a sparse matrix.
export { type Coloring, graphColor } from "./color.js";
