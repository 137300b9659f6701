// The sides of a comparison: Granum in this process, and a peer in a process of its own.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fence } from "@granum/core";
import type { Workload } from "./case.js";

export interface Contender {
  readonly name: string;
  /** The seconds that this many runs take, with all their work finished. */
  time(runs: number): Promise<number>;
  result(): Promise<ArrayLike<number>>;
  close(): Promise<void>;
}

export function granumContender(workload: Workload, name = "Granum"): Contender {
  return {
    name,
    async time(runs: number): Promise<number> {
      await fence();
      const start = performance.now();
      for (let k = 0; k < runs; k++) {
        const pending = workload.run();
        if (pending instanceof Promise) await pending;
      }
      await fence();
      return (performance.now() - start) / 1000;
    },
    result: async () => workload.result(),
    async close(): Promise<void> {
      for (const each of workload.views) each.dispose();
    },
  };
}

export interface Command {
  readonly file: string;
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** The program reads a count on each line. It answers 0 with its result, and any other with the seconds of that many runs. */
export function processContender(name: string, { file, args, env }: Command): Contender {
  const child = spawn(file, args, { env: { ...process.env, ...env } });
  let complaints = "";
  child.stderr.on("data", (text) => {
    complaints += text;
  });
  for (const source of [child, child.stdin]) {
    source.on("error", (error: Error) => {
      complaints += error.message;
    });
  }
  const closed = new Promise((resolve) => child.on("close", resolve));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  const ask = async (count: number): Promise<number[]> => {
    child.stdin.write(`${count}\n`);
    const answer = await lines.next();
    if (!answer.done) return answer.value.trim().split(" ").map(Number);
    await closed;
    throw new Error(`${name} stopped early.\n${complaints}`);
  };
  return {
    name,
    time: async (runs) => (await ask(runs))[0],
    result: () => ask(0),
    async close(): Promise<void> {
      child.stdin.end();
      await closed;
    },
  };
}
