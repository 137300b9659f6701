// Builds kernels straight from IR and runs them as WebAssembly, with no front end and no space in between.
import {
  emitWasm,
  faultRecord,
  hasRelaxedSimd,
  lowerForCpu,
  planBlocks,
  resultsByteOffset,
} from "@granum/compiler/cpu";
import { loadedType, parameter, scalarBytes, value } from "@granum/compiler/ir";

export const scalarTarget = { vectorBytes: 0, native: false };
export const wasmTarget = { vectorBytes: 16, native: false };
export const eagerTarget = { ...wasmTarget, alwaysVectorise: true };

export const arrays = {
  ...{ i8: Int8Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, i32: Int32Array, u32: Uint32Array },
  ...{ i64: BigInt64Array, u64: BigUint64Array, f32: Float32Array, f64: Float64Array },
};

export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
  };
}

export function viewBuffer(view, scalar) {
  return { kind: "view", name: `v${view}`, scalar, pitch: scalarBytes[scalar], view, byteOffset: 0, alias: view };
}

export function load(buffer, index, out) {
  const result = value(loadedType(buffer.scalar));
  out.push({ kind: "load", result, buffer, index });
  return result;
}

export const store = (buffer, index, expr, out) => out.push({ kind: "store", buffer, index, value: expr });

export function foldOf(contribution, identity, join, commutative = true) {
  const [left, right, results] = [0, 1, 2].map(() => identity.map(({ type }) => value(type)));
  return { contribution, identity, results, join: { left, right, body: [], result: join(left, right), commutative } };
}

/** `fill(indices, out)` writes the body, and may give a fold. */
export function kernelOf(rank, viewCount, fill, extra = {}) {
  const indices = Array.from({ length: rank }, (_, d) => value("i32", `i${d}`));
  const [begin, end] = [0, 1].map((side) => indices.map((_, d) => parameter("i32", 2 * d + side, "bound")));
  const body = [];
  const given = fill(indices, body);
  const fold = given?.join ? given : undefined;
  const { results = () => [], ...rest } = extra;
  return {
    pattern: { kind: "pattern", level: rest.team ? "league" : "range", indices, begin, end, body, fold },
    ...{ epilogue: [], results: fold ? results(fold.results) : [], resultTypes: [], sites: [] },
    ...{ precision: "f64", fastMath: false, unchecked: false, valueCount: 2 * rank, viewCount },
    ...rest,
  };
}

const pages = 512;
const memory = new WebAssembly.Memory({ initial: pages, maximum: 65536 });

/** Runs the blocks last to first, since no order may matter, and copies the views back. */
export function run(kernel, values, views, target = wasmTarget) {
  const program = lowerForCpu(kernel, target);
  const { bytes, constants } = emitWasm(program, { shared: false, memory64: false, relaxedSimd: hasRelaxedSimd() });
  const entries = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env: { memory } }).exports;
  const heap = new Uint8Array(memory.buffer);
  let top = 1024;
  const place = (data) => {
    const address = top;
    heap.set(new Uint8Array(data.buffer), address);
    top += Math.ceil(data.byteLength / 64) * 64;
    return address;
  };
  const addresses = views.map(place);
  const args = new Float64Array(program.slots.count);
  args.set(values);
  args.set(addresses, program.slots.views);
  const blocks = planBlocks(program.split, args);
  args[program.slots.constants] = place(constants);
  args[program.slots.partials] = place(new Uint8Array(program.partialBytes * (blocks + 1)).fill(0xab));
  const workspace = place(new Uint8Array(program.workspaceBytes).fill(0xcd, 4));
  const argsAddress = place(args);

  const fault = new Uint32Array(memory.buffer, workspace, faultRecord.words);
  const enter = (name, first, end) =>
    fault[faultRecord.site] === 0 && entries[name]?.(argsAddress, workspace, first, end);
  for (let block = blocks - 1; block >= 0; block--) enter("run", block, block + 1);
  enter("carry", 0, blocks);
  for (let block = blocks - 1; block >= 0; block--) enter("write", block, block + 1);
  enter("finish", 0, blocks);

  for (const [k, view] of views.entries()) {
    new Uint8Array(view.buffer).set(heap.subarray(addresses[k], addresses[k] + view.byteLength));
  }
  const words = new Uint32Array(memory.buffer, workspace + resultsByteOffset, program.resultWords).slice();
  return { program, blocks, words, fault: fault[faultRecord.site] === 0 ? undefined : [...fault] };
}
