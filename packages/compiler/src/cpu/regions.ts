// Hands out the arguments, workspace and partial results that a program uses.
import { type Expr, type Kernel, parameter, type Scalar, scalarBytes, type Type } from "../ir/index.js";
import { planSlotCount } from "./blocks.js";
import {
  type ArgumentSlots,
  type Region,
  type RegionBuffer,
  resultsByteOffset,
  threadIndexByteOffset,
} from "./program.js";

const alignUp = (bytes: number, alignment: number): number => Math.ceil(bytes / alignment) * alignment;

export function regionBuffer(
  name: string,
  role: Region,
  scalar: Scalar,
  byteOffset: number,
  pitch = scalarBytes[scalar],
): RegionBuffer {
  return { kind: "system", name, role, scalar, byteOffset, pitch };
}

const cacheLine = 64;

export class Regions {
  readonly slots: ArgumentSlots;
  readonly fault = regionBuffer("fault", "workspace", "u32", 0);
  readonly thread = regionBuffer("thread", "workspace", "i32", threadIndexByteOffset);
  readonly results = regionBuffer("results", "workspace", "u32", resultsByteOffset);
  readonly logs = regionBuffer("logs", "logs", "u32", 0);
  readonly values = regionBuffer("values", "arguments", "f64", 0);
  workspaceBytes: number;

  constructor(kernel: Kernel) {
    const views = kernel.valueCount;
    const partials = views + kernel.viewCount;
    const plan = partials + 4;
    const count = plan + planSlotCount(kernel.pattern.indices.length);
    this.slots = {
      views,
      partials,
      logs: partials + 1,
      constants: partials + 2,
      logCapacity: partials + 3,
      plan,
      count,
    };
    this.workspaceBytes = alignUp(resultsByteOffset + 4 * kernel.results.length, cacheLine);
  }

  /** One of the numbers that `planBlocks` writes. */
  planned(type: Type, offset: number, name: string): Expr {
    return parameter(type, this.slots.plan + offset, name);
  }

  /** Takes whole cache lines, so vectors may run past `length` to the end of theirs. */
  reserve(name: string, scalar: Scalar, length: number): RegionBuffer {
    const buffer = regionBuffer(name, "workspace", scalar, this.workspaceBytes);
    this.workspaceBytes += alignUp(length * buffer.pitch, cacheLine);
    return buffer;
  }
}
