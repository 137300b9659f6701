// Bounces messages between two ranks, in turns with C:
// mpirun -n 2 node_modules/.bin/granum run bench/messages/main.ts
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { f64, HostSpace, i32, Timer, type View, view } from "@granum/core";
import { type ForeignLibrary, foreignLibrary } from "@granum/interop/foreign";
import { initializeMpi, mpiVersion } from "@granum/mpi";
import Table from "cli-table3";
import { median, speedRatio } from "../harness/measure.js";

const sizes = [8, 2 ** 20, 2 ** 23, 2 ** 26];
const rounds = 9;
const styles = ["send, recv", "isend, irecv", "lent isend, irecv"] as const;
type Style = (typeof styles)[number];

function buildPeer(): ForeignLibrary {
  const folder = mkdtempSync(join(tmpdir(), "granum-messages-"));
  try {
    const [source, file] = [join(import.meta.dirname, "ping-pong.c"), join(folder, "ping-pong.so")];
    execFileSync(process.env.MPICC ?? "mpicc", ["-O2", "-shared", "-fPIC", source, "-o", file]);
    return foreignLibrary(file);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const world = await initializeMpi({ space: "serial" });
if (world.size !== 2) throw new Error("This needs two ranks: start it with mpirun -n 2.");
const other = 1 - world.rank;
const peer = buildPeer();
const [setUpC, bounceC, arrivedC] = [
  peer.c("set_up", [i32], i32),
  peer.c("bounce", [i32, i32]),
  peer.c("arrived", [], i32),
];

async function bounce(message: View, trips: number, style: Style): Promise<void> {
  const blocking = style === "send, recv";
  const options = { lend: style === "lent isend, irecv" };
  for (let leg = 0; leg < 2 * trips; leg++) {
    if (leg % 2 === world.rank) await (blocking ? world.send(message, other) : world.isend(message, other, 0, options));
    else await (blocking ? world.recv(message, other) : world.irecv(message, other));
  }
}

async function secondsOf(run: () => unknown): Promise<number> {
  await world.barrier();
  const timer = new Timer();
  await run();
  return timer.seconds();
}

/** The seconds that one message takes in each round. */
async function race(bytes: number, style: Style): Promise<{ ours: number[]; theirs: number[] }> {
  const n = bytes / f64.bytes;
  if (!setUpC(n)) throw new Error(`mpicc does not belong to ${mpiVersion()}. Name the right one in MPICC.`);
  using message = view("message", f64, [n], { space: HostSpace });
  const { data } = message;
  for (let i = 0; i < n; i++) data[i] = world.rank === 0 ? i + 1 : 0;
  const trips = Math.min(2000, 2 ** 26 / bytes);
  const [ours, theirs]: number[][] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    ours.push((await secondsOf(() => bounce(message, trips, style))) / (2 * trips));
    theirs.push((await secondsOf(() => bounceC(trips, Number(style === "send, recv")))) / (2 * trips));
  }
  if (!arrivedC() || data.some((value, i) => value !== i + 1)) throw new Error(`${bytes} bytes did not arrive whole.`);
  // The first round warms up.
  return { ours: ours.slice(1), theirs: theirs.slice(1) };
}

const table = new Table({
  head: ["Calls", "Bytes", "Granum", "C", "Ratio"],
  style: { head: [], border: [], compact: true },
});
for (const style of styles) {
  for (const bytes of sizes) {
    const { ours, theirs } = await race(bytes, style);
    const figures = [ours, theirs]
      .map(median)
      .map((seconds) =>
        bytes < 1024 ? `${(seconds * 1e6).toFixed(2)} us` : `${(bytes / seconds / 1e9).toFixed(1)} GB/s`,
      );
    table.push([style, bytes, ...figures, speedRatio(ours, theirs).toFixed(2)]);
  }
}
if (world.rank === 0) console.log(`${mpiVersion()}\n${table}`);
