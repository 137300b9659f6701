// The loaded tools, and how events reach them.
import { GranumError } from "@granum/compiler";
import { atProgramEnd } from "../spaces/ending.js";
import { messageOf, show } from "../text.js";
import type { Tool } from "./tool.js";

type EventOf<Hook extends keyof Tool> = Parameters<NonNullable<Tool[Hook]>>[0];

/** Replaced and never changed, so that an event's end goes to the tools that saw its beginning. */
export let tools: readonly Tool[] = [];

const reported = new WeakMap<Tool, Set<string>>();
let lastId = 0;

export const nextEventId = (): number => ++lastId;

function report(tool: Tool, hook: string, error: unknown): void {
  const hooks = reported.get(tool) ?? new Set<string>();
  if (hooks.has(hook)) return;
  reported.set(tool, hooks.add(hook));
  console.error(`Granum: a tool's ${hook} hook threw, and the program goes on: ${messageOf(error)}`);
}

function call<Hook extends keyof Tool>(tool: Tool, hook: Hook, event: EventOf<Hook>): Promise<unknown> | undefined {
  try {
    const result = (tool[hook] as ((event: unknown) => unknown) | undefined)?.call(tool, event);
    if (result instanceof Promise) return result.catch((error) => report(tool, hook, error));
  } catch (error) {
    report(tool, hook, error);
  }
  return undefined;
}

export function emit<Hook extends keyof Tool>(hook: Hook, event: EventOf<Hook>, audience = tools): void {
  for (const tool of audience) call(tool, hook, event);
}

/** Tells the tools that something begins. The function that it returns tells them how long it took. */
export function emitSpan<Kind extends "DeepCopy" | "Fence">(kind: Kind, event: EventOf<`begin${Kind}`>): () => void {
  const audience = tools;
  emit(`begin${kind}`, event, audience);
  const start = performance.now();
  return () => emit(`end${kind}`, { ...event, seconds: (performance.now() - start) / 1000 } as never, audience);
}

/** Every tool's `finalize` starts before this returns, which is all that a process that is exiting allows. */
export async function finalizeTools(): Promise<void> {
  const leaving = tools;
  tools = [];
  await Promise.all(leaving.map((tool) => call(tool, "finalize", undefined)));
}

export function checkTool(tool: unknown): void {
  if (typeof tool === "object" && tool !== null) return;
  const fix = "If it is a function that makes a tool, call it.";
  throw new GranumError("argument", `A tool must be an object with hooks, but this is ${show(tool)}. ${fix}`);
}

/** Starts sending events to a tool, and returns the function that removes it. Any number of tools run together. */
export function addTool(tool: Tool): () => void {
  checkTool(tool);
  if (!tools.includes(tool)) tools = [...tools, tool];
  atProgramEnd("report", finalizeTools);
  return () => {
    tools = tools.filter((other) => other !== tool);
  };
}

/** Tells the tools that the program has reached a named point. */
export function mark(name: string): void {
  emit("mark", String(name));
}
