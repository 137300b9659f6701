// The sides of a comparison: Granum in this process, and a peer in a process of its own.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fence, type PolicyOptions } from "@granum/core";
import type { Workload } from "./case.js";

export interface Contender {
  readonly name: string;
  /** The seconds that this many runs take, with all their work finished. */
  time(runs: number): Promise<number>;
  result(): Promise<ArrayLike<number>>;
  close(): Promise<void>;
}

export function granumContender(workload: Workload, name = "Granum", options?: PolicyOptions): Contender {
  return {
    name,
    async time(runs: number): Promise<number> {
      await fence();
      const start = performance.now();
      for (let k = 0; k < runs; k++) {
        const pending = workload.run(options);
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

/** A process that is spoken to line by line. */
export interface Conversation {
  readonly ended: boolean;
  say(line: string): void;
  /** Rejects with what the process wrote to stderr, if it has stopped. */
  hear(): Promise<string>;
  end(): Promise<void>;
}

export function converse({ file, args, env }: Command): Conversation {
  const child = spawn(file, args, { env: { ...process.env, ...env } });
  let complaints = "";
  let ended = false;
  child.stderr.on("data", (text) => {
    complaints += text;
  });
  for (const source of [child, child.stdin]) {
    source.on("error", (error: Error) => {
      complaints += error.message;
    });
  }
  const closed = new Promise((resolve) => child.on("close", resolve)).then(() => {
    ended = true;
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    get ended(): boolean {
      return ended;
    },
    say: (line) => void child.stdin.write(`${line}\n`),
    async hear(): Promise<string> {
      const answer = await lines.next();
      if (!answer.done) return answer.value;
      await closed;
      throw new Error(`Its process stopped. ${complaints.trim().slice(-1500)}`);
    },
    end(): Promise<void> {
      child.stdin.end();
      return closed;
    },
  };
}

/** The program reads a count on each line. It answers 0 with its result, and any other with the seconds of that many runs. */
export function processContender(name: string, process: Conversation, close: () => Promise<void>): Contender {
  const ask = async (count: number): Promise<number[]> => {
    process.say(String(count));
    return (await process.hear()).trim().split(" ").map(Number);
  };
  return { name, time: async (runs) => (await ask(runs))[0], result: () => ask(0), close };
}
