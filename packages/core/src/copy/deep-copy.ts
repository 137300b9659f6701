// `deepCopy` and `toArray`: what may be copied to what, and what tools hear of it.
import { GranumError } from "@granum/compiler";
import type { Scalar } from "@granum/compiler/ir";
import { arrayClasses } from "../dtypes/codec.js";
import type { DType, Element, Storage } from "../dtypes/dtype.js";
import { show } from "../text.js";
import { emitSpan, listeners, nextEventId, tools } from "../tools/hooks.js";
import type { Tool } from "../tools/tool.js";
import { sameExtents, sizeOf } from "../views/box.js";
import { checkSettled } from "../views/guards.js";
import { boxesOverlap, coincides } from "../views/overlap.js";
import { viewError, type Window, windowIfView, windowOf } from "../views/record.js";
import type { View } from "../views/types.js";
import { boxLike, boxOn, decode, encode, isStorageOf, repeated, typedArrayName } from "./arrays.js";
import { onDemand } from "./on-demand.js";
import { betweenViews, fill, fromHost, type Progress, toHost } from "./routes.js";

type Side = Window | "array" | "value";

const labelOf = (side: Side): string => (typeof side === "string" ? side : side.label);
const memoryOf = (side: Side): string => (typeof side === "string" ? "HostSpace" : side.allocation.lease.arena.name);

const hearsCopies = (tool: Tool): boolean => tool.beginDeepCopy !== undefined || tool.endDeepCopy !== undefined;

/** `shape` is whichever side is a view. */
function announced(target: Side, source: Side, shape: Window, copy: () => Progress): Progress {
  const bytes = sizeOf(shape.extents) * shape.element.dtype.bytes;
  if (tools.length === 0 || !listeners().some(hearsCopies)) return bytes === 0 ? undefined : copy();
  const end = emitSpan("DeepCopy", {
    id: nextEventId(),
    target: labelOf(target),
    targetMemory: memoryOf(target),
    source: labelOf(source),
    sourceMemory: memoryOf(source),
    bytes,
  });
  let progress: Progress;
  try {
    progress = bytes === 0 ? undefined : copy();
    return progress instanceof Promise ? progress.finally(end) : progress;
  } finally {
    if (!(progress instanceof Promise)) end();
  }
}

function promiseOf(progress: Progress): Promise<void> {
  if (progress === undefined) return Promise.resolve();
  return progress instanceof Promise ? progress : onDemand(() => progress.wait());
}

export function checkFlatArray(shape: Pick<Window, "label" | "extents">, data: ArrayLike<unknown>): void {
  const size = sizeOf(shape.extents);
  if (data.length === size) return;
  const problem = `has the extents ${show(shape.extents)}, which is ${size} elements, but the array has ${data.length}.`;
  throw viewError("shape", shape, `${problem} Give one flat array, in row-major order.`);
}

function checkArrayForCopy(window: Window, array: ArrayLike<unknown>): void {
  const { dtype } = window.element;
  if (!Array.isArray(array) && !isStorageOf(dtype, array)) {
    const wanted = dtype.fields ? "an array of objects" : `a ${arrayClasses[dtype.name as Scalar].name}`;
    const problem = `holds ${dtype.name}, but the array is a ${typedArrayName(array) ?? "DataView"}.`;
    throw viewError("argument", window, `${problem} deepCopy does not convert: give ${wanted}.`);
  }
  checkFlatArray(window, array);
}

export function copyFromArray(target: Window, data: ArrayLike<unknown>): Progress {
  const source = encode(target, data);
  return announced(target, "array", target, () => fromHost(target, source));
}

function copyToArray(target: ArrayLike<unknown>, source: Window): Progress {
  return announced("array", source, source, () => {
    if (ArrayBuffer.isView(target)) return toHost(boxOn(source, target), source);
    const box = boxLike(source);
    return toHost(box, source, () => decode(box, target as unknown[]));
  });
}

export function copyViews(target: Window, source: Window): Progress {
  const other = `view ${show(source.label)}`;
  if (target.element.dtype !== source.element.dtype) {
    const problem = `holds ${target.element.dtype.name}, but ${other} holds ${source.element.dtype.name}.`;
    throw viewError("argument", target, `${problem} deepCopy does not convert: use a parallelFor.`);
  }
  if (!sameExtents(target.extents, source.extents)) {
    const problem = `has the extents ${show(target.extents)}, but ${other} has ${show(source.extents)}.`;
    throw viewError("shape", target, `${problem} deepCopy needs equal extents: take a subview of the larger.`);
  }
  if (target.allocation === source.allocation) {
    // Nothing moves, but awaiting a copy to a mirror that shares its elements must still make them readable.
    if (coincides(target, source)) return announced(target, source, target, () => target.allocation.lease.busyOn);
    if (boxesOverlap(target, source)) {
      throw viewError("argument", target, "overlaps the source of this deepCopy. Copy through a third view.");
    }
  }
  return announced(target, source, target, () => betweenViews(target, source));
}

const isArray = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || ArrayBuffer.isView(value);

function copyAny(target: unknown, source: unknown): Progress {
  const into = windowIfView(target);
  const outOf = windowIfView(source);
  if (into) checkSettled(into);
  if (outOf) checkSettled(outOf);
  if (into && outOf) return copyViews(into, outOf);
  if (into && isArray(source)) {
    checkArrayForCopy(into, source);
    return copyFromArray(into, source);
  }
  if (into) {
    const value = repeated(into, source);
    return announced(into, "value", into, () => fill(into, value));
  }
  if (outOf && isArray(target)) {
    checkArrayForCopy(outOf, target);
    return copyToArray(target, outOf);
  }
  const problem = `deepCopy cannot copy from ${outOf ? "a view" : show(source)} to ${show(target)}.`;
  throw new GranumError(
    "argument",
    `${problem} The target comes first, and is a view, or an array if the source is a view.`,
  );
}

/**
 * Copies between any two spaces, layouts and strides. The dtype and the extents must agree, and a partial overlap is
 * an error. The source may be one value, and either side a flat row-major array. The copy is ordered with kernels and
 * reads a host source at once, so only a copy to the host, or from one device to another, needs the await.
 */
export function deepCopy<D extends DType, R extends number>(
  target: View<D, R>,
  source: NoInfer<View<D, R> | Element<D> | Storage<D> | readonly Element<D>[]>,
): Promise<void>;
export function deepCopy<D extends DType, R extends number>(
  target: Storage<D> | Element<D>[],
  source: View<D, R>,
): Promise<void>;
export function deepCopy(target: unknown, source: unknown): Promise<void> {
  return promiseOf(copyAny(target, source));
}

/** A flat row-major copy of any view in any space. */
export function toArray<D extends DType, R extends number>(source: View<D, R>): Promise<Storage<D>> {
  const window = windowOf(source, "toArray's argument");
  checkSettled(window);
  const { dtype } = window.element;
  const size = sizeOf(window.extents);
  const array = dtype.fields ? new Array(size) : new arrayClasses[dtype.name as Scalar](size);
  return promiseOf(copyToArray(array, window)).then(() => array as Storage<D>);
}
