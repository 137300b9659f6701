// The public surface of @granum/interop that works in a browser too.
export { type FromNdarrayOptions, fromNdarray, type Ndarray, type NdarrayLike, toNdarray } from "./ndarray.js";
