// Data that differs by rank and by place, and comparisons with it.
import assert from "node:assert/strict";
import { toArray } from "@granum/core";

export const list = (count, item) => Array.from({ length: count }, (_, k) => item(k));
export const pattern = (rank, count) => list(count, (k) => ((k * 37 + rank * 101) % 211) - 100);
export const holds = async (view, expected) => assert.deepEqual([...(await toArray(view))], expected);
export const fails = (call, code, message) => assert.rejects(async () => call(), { code, message });
