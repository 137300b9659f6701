// Calls built kernels, on any thread. The launching thread loads a library, and all threads call it by address.
import type { CreateExecutor, EntryFunction } from "@granum/core/backend";
import koffi from "koffi";
import { pinThread } from "./affinity.js";

const entryType = koffi.proto("void", ["void *", "double", "double", "int", "int"]);

export function encodeAddresses(addresses: Readonly<Record<string, bigint>>): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(JSON.stringify(Object.entries(addresses).map(([name, at]) => [name, `${at}`])));
}

export const createExecutor: CreateExecutor = ({ memory, thread, pinned }) => {
  // The program's own thread stays free, as every thread and process that it starts would inherit its core.
  if (pinned && thread > 0) pinThread(thread);
  // koffi makes the stack for a thread's calls at its first load, and crashes on a call by address before that.
  koffi.load(null);
  // A shared memory never moves.
  const heap = koffi.address(new Uint8Array(memory.buffer, 0, 1));
  return {
    load(code: Uint8Array): Record<string, EntryFunction> {
      const addresses: [string, string][] = JSON.parse(new TextDecoder().decode(code));
      const entries = addresses.map(([name, at]): [string, EntryFunction] => {
        const entry = koffi.decode(BigInt(at), entryType);
        return [name, (args, workspace, first, end) => entry(heap, args, workspace, first, end)];
      });
      return Object.fromEntries(entries);
    },
  };
};
