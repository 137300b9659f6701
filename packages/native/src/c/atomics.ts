// Relaxed atomics, on the compilers' __atomic built-ins.
import { type Atomic, isFloat, loadedType } from "@granum/compiler/ir";
import type { Prelude } from "./prelude.js";
import { scalarOperation } from "./scalars.js";

const order = "__ATOMIC_RELAXED";

/** The statements of a helper that takes the address `p` and the operands `a` and `b`, and returns the old value. A store has no result. */
function bodyOf(prelude: Prelude, { op, buffer }: Atomic): string {
  const type = loadedType(buffer.scalar);
  const loadOld = `${type} old; __atomic_load(p, &old, ${order});`;
  switch (op) {
    case "load":
      return `${loadOld} return old;`;
    case "store":
      return `__atomic_store(p, &a, ${order}); return a;`;
    case "exchange":
      return `${type} old; __atomic_exchange(p, &a, &old, ${order}); return old;`;
    case "compareExchange":
      return `__atomic_compare_exchange(p, &a, &b, 0, ${order}, ${order}); return a;`;
    default: {
      const isExtreme = op === "min" || op === "max";
      if (!isFloat(type) && !isExtreme) return `return __atomic_fetch_${op}(p, a, ${order});`;
      const of = { type, lanes: 1 };
      const next = scalarOperation(prelude, { ...of, op, args: [of, of] }, ["old", "a"]);
      // Most candidates for an extreme lose, and need not take the cache line from other threads.
      const skip = isExtreme ? `if (old ${op === "min" ? "<" : ">"} a) break; ` : "";
      const swapped = `__atomic_compare_exchange(p, &old, &next, 1, ${order}, ${order})`;
      return `${loadOld} for (;;) { ${skip}${type} next = ${next}; if (${swapped}) break; } return old;`;
    }
  }
}

/** An expression that does the operation and gives the old value. */
export function atomicCall(prelude: Prelude, atomic: Atomic, address: string, operands: readonly string[]): string {
  const { scalar } = atomic.buffer;
  const head = [`${scalar} *p`, ...operands.map((_, k) => `${scalar} ${"ab"[k]}`)].join(", ");
  const name = `atomic_${atomic.op}_${scalar}`;
  return prelude.callRaw(name, scalar, head, [address, ...operands], () => bodyOf(prelude, atomic));
}
