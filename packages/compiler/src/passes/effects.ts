// What a statement may change, counting everything inside it.
import type { Buffer } from "../ir/kernel.js";
import type { Statement, Variable } from "../ir/statement.js";
import { blocksOf } from "../ir/walk.js";

/** Buffers overlap only if their regions are equal. */
export type Region = Buffer | number | string;

export function regionOf(buffer: Buffer): Region {
  if (buffer.kind === "view") return buffer.alias;
  return buffer.kind === "system" ? buffer.role : buffer;
}

/** Whether another thread's stores can show up here after a barrier. */
export const isShared = (region: Region): boolean => typeof region !== "object" || region.kind === "scratch";

export interface Effects {
  readonly assigned: Set<Variable>;
  readonly written: Set<Region>;
  readonly kinds: Set<Statement["kind"]>;
}

const known = new WeakMap<Statement, Effects>();

function gather(statement: Statement, effects: Effects): void {
  effects.kinds.add(statement.kind);
  if (statement.kind === "assign") effects.assigned.add(statement.variable);
  else if (statement.kind !== "load" && "buffer" in statement && statement.buffer) {
    effects.written.add(regionOf(statement.buffer));
  }
  for (const block of blocksOf(statement)) {
    for (const inner of block) {
      if (!("body" in inner)) {
        gather(inner, effects);
        continue;
      }
      const { assigned, written, kinds } = effectsOf(inner);
      for (const variable of assigned) effects.assigned.add(variable);
      for (const region of written) effects.written.add(region);
      for (const kind of kinds) effects.kinds.add(kind);
    }
  }
}

export function effectsOf(statement: Statement): Effects {
  let effects = known.get(statement);
  if (!effects) {
    effects = { assigned: new Set(), written: new Set(), kinds: new Set() };
    gather(statement, effects);
    known.set(statement, effects);
  }
  return effects;
}
