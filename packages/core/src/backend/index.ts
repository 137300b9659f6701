export { type HostBlock, type HostHeap, hostBuffer, hostHeap, hostMemory } from "../memory/host-heap.js";
export type * from "./interface.js";
