import { execFile } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { DiskCache } from "@granum/core/disk-cache";
import { afterEach, beforeEach, expect, test, vi } from "vitest";

let folder = "";
const entries = () => readdirSync(join(folder, "kernels")).map((file) => join(folder, "kernels", file));
const bytes = (seed, length = 1000) => Uint8Array.from({ length }, (_, k) => (k * 31 + seed) % 251);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "granum-cache-"));
});
afterEach(() => {
  rmSync(folder, { recursive: true, force: true });
  vi.restoreAllMocks();
});

test("builds once for each key, in private files", () => {
  const build = vi.fn(() => bytes(1));
  expect(new DiskCache({ folder }).fetch(["ab", "c"], build)).toEqual(bytes(1));
  expect(new DiskCache({ folder }).fetch(["ab", "c"], build)).toEqual(bytes(1));
  expect(build).toHaveBeenCalledTimes(1);
  expect(new DiskCache({ folder }).fetch(["a", "bc"], () => bytes(2))).toEqual(bytes(2));
  for (const path of [join(folder, "kernels"), ...entries()]) expect(statSync(path).mode & 0o077).toBe(0);
});

test.each([
  ["truncated", (entry) => entry.subarray(0, 500)],
  ["empty", () => ""],
  ["changed in one bit", (entry) => entry.fill(entry[700] ^ 1, 700, 701)],
])("replaces an entry that is %s", (_, damage) => {
  const cache = new DiskCache({ folder });
  const build = vi.fn(() => bytes(3));
  cache.fetch(["key"], build);
  writeFileSync(entries()[0], damage(readFileSync(entries()[0])));
  expect(cache.fetch(["key"], build)).toEqual(bytes(3));
  expect(cache.fetch(["key"], build)).toEqual(bytes(3));
  expect(build).toHaveBeenCalledTimes(2);
});

test("drops the least recently used entries, and no other files", () => {
  const cache = new DiskCache({ folder, limit: 3500 });
  for (const seed of [1, 2, 3]) cache.fetch([`${seed}`], () => bytes(seed));
  for (const path of entries()) utimesSync(path, 1000, 1000);
  writeFileSync(join(folder, "kernels", "notes.txt"), bytes(0, 9000));
  const rebuild = vi.fn(() => bytes(1));
  cache.fetch(["1"], rebuild);
  for (const seed of [4, 5]) cache.fetch([`${seed}`], () => bytes(seed));
  cache.fetch(["1"], rebuild);
  expect(rebuild).not.toHaveBeenCalled();
  expect(entries()).toHaveLength(4);
  expect(entries()).toContain(join(folder, "kernels", "notes.txt"));
});

test("says once that it will not use a folder that others can write", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  mkdirSync(join(folder, "kernels"));
  chmodSync(join(folder, "kernels"), 0o777);
  const cache = new DiskCache({ folder });
  for (const seed of [1, 2]) expect(cache.fetch(["key"], () => bytes(seed))).toEqual(bytes(seed));
  expect(entries()).toEqual([]);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("another user can write"));
});

test("goes on after its folder is removed", () => {
  const cache = new DiskCache({ folder });
  cache.fetch(["key"], () => bytes(1));
  rmSync(folder, { recursive: true });
  expect(cache.fetch(["key"], () => bytes(2))).toEqual(bytes(2));
  expect(entries()).toHaveLength(1);
});

test("gives whole entries to processes that fill and trim it at once", async () => {
  const program = `
    import { DiskCache } from "@granum/core/disk-cache";
    const cache = new DiskCache({ limit: 100000 });
    let right = 0;
    for (let k = 0; k < 200; k++) {
      const wanted = Buffer.alloc(20000, "entry " + (k % 7));
      if (wanted.equals(cache.fetch([String(k % 7)], () => wanted))) right++;
    }
    console.log(right);`;
  const options = { cwd: import.meta.dirname, env: { ...process.env, GRANUM_CACHE: folder } };
  const run = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], options);
  for (const outcome of await Promise.all([run(), run(), run()]))
    expect(outcome).toEqual({ stdout: "200\n", stderr: "" });
});
