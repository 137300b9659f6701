// Turns the hooks into finished stretches of time on named tracks, which is what every timeline wants.
import type { Tool } from "@granum/core";
import { now } from "../support/output.js";
import { queuePlacer } from "../support/queues.js";

export interface Span {
  readonly kind: "kernel" | "compile" | "copy" | "fence" | "region" | "section";
  readonly label: string;
  /** A kernel's queue, or else the kind's name. Only the spans of a queue, and compiles, never overlap. */
  readonly track: string;
  /** On the clock of `performance.now()`, in seconds. */
  readonly start: number;
  readonly seconds: number;
  readonly details: Readonly<Record<string, string | number | undefined>>;
}

export function spanHooks(take: (span: Span) => void): Tool {
  const place = queuePlacer();
  const starts = new Map<number, number>();
  const stop = (kind: Span["kind"], track: string, label: string, id: number, details: Span["details"]): void => {
    const start = starts.get(id) ?? now();
    starts.delete(id);
    take({ kind, label, track, start, seconds: now() - start, details });
  };
  return {
    endKernel(event) {
      const { label, seconds, pattern, precision, region } = event;
      const { track, start } = place(event);
      take({ kind: "kernel", label, track, start, seconds, details: { pattern, precision, region: region?.name } });
    },
    compile: ({ label, start, seconds, space }) =>
      take({ kind: "compile", label, track: "Compiles", start, seconds, details: { space } }),
    endDeepCopy({ source, target, start, seconds, bytes, sourceMemory, targetMemory }) {
      const details = { bytes, from: sourceMemory, to: targetMemory };
      take({ kind: "copy", label: `${source} to ${target}`, track: "Copies", start, seconds, details });
    },
    endFence: ({ space, start, seconds }) =>
      take({ kind: "fence", label: `fence ${space}`, track: "Fences", start, seconds, details: {} }),
    pushRegion: (_, { id }) => void starts.set(id, now()),
    popRegion(name, { id, parent }) {
      let depth = 0;
      for (let outer = parent; outer; outer = outer.parent) depth++;
      stop("region", "Regions", name, id, { parent: parent?.name, depth });
    },
    startSection: ({ id }) => void starts.set(id, now()),
    stopSection: ({ name, id }) => stop("section", "Sections", name, id, {}),
  };
}
