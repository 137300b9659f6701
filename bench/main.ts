// `npm run bench`: runs the cases on each space that starts, beside their peers.
import { readdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { defaultSpace, finalize, GranumError, initialize, type SpaceName } from "@granum/core";
import { Command, InvalidArgumentError } from "commander";
import type { Case } from "./harness/case.js";
import { peers } from "./harness/peers.js";
import { formatOutcomes } from "./harness/report.js";
import { type Outcome, runCase, type Settings } from "./harness/run-case.js";

interface Options {
  readonly case?: string[];
  readonly space?: SpaceName[];
  readonly peer?: string[];
  readonly threads?: number;
  readonly rounds: number;
  readonly milliseconds: number;
  readonly small?: boolean;
  readonly json?: string;
}

const usualSpaces: readonly SpaceName[] = ["threads", "native", "webgpu", "cuda"];

const names = (text: string): string[] => text.toLowerCase().split(",");

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a positive integer.");
  return Number(text);
}

const command = new Command("npm run bench --")
  .option("--case <names>", 'cases, with commas; "dot" also selects "dot-f32"', names)
  .option("--space <names>", `spaces, with commas (default: those that start of ${usualSpaces.join(", ")})`, names)
  .option("--peer <names>", 'peers, with commas, or "none" (default: all)', names)
  .option("--threads <count>", "threads for Granum and its peers (default: every core)", positiveInteger)
  .option("--rounds <count>", "turns that each side takes", positiveInteger, 9)
  .option("--milliseconds <count>", "length of one turn", positiveInteger, 50)
  .option("--small", "small sizes: checks the results, and measures nothing of use")
  .option("--json <file>", "also write the outcomes there");
const options = command.parse().opts<Options>();

/** The items that `wanted` names. A name that selects nothing ends the program. */
function select<T extends { name: string }>(
  kind: string,
  items: readonly T[],
  wanted: readonly string[] | undefined,
): T[] {
  const matches = (item: T, name: string): boolean => `${item.name.toLowerCase()}-`.startsWith(`${name}-`);
  const unknown = wanted?.find((name) => name !== "none" && !items.some((item) => matches(item, name)));
  if (unknown)
    command.error(`There is no ${kind} "${unknown}". Choose from: ${items.map(({ name }) => name).join(", ")}.`);
  return items.filter((item) => wanted?.some((name) => matches(item, name)) ?? true);
}

async function loadCases(): Promise<Case[]> {
  const folder = new URL("cases/", import.meta.url);
  const files = readdirSync(folder).sort();
  const modules = await Promise.all(files.map((file) => import(new URL(file, folder).href)));
  return modules.flatMap((module) => module.default);
}

const said = new Set<string>();
const settings: Settings = {
  rounds: options.rounds,
  roundSeconds: options.milliseconds / 1000,
  small: options.small ?? false,
  peers: select("peer", peers, options.peer),
  skip(message: string): void {
    if (!said.has(message)) console.error(message);
    said.add(message);
  },
};

function fail(what: string, error: unknown): void {
  console.error(`${what} failed: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}

async function starts(space: SpaceName): Promise<boolean> {
  try {
    await initialize({ space, threads: options.threads });
    return true;
  } catch (error) {
    if (options.space || !(error instanceof GranumError)) fail(`Starting ${space}`, error);
    else settings.skip(`Skipping ${space}: ${error.message}`);
    return false;
  }
}

const cases = select("case", await loadCases(), options.case);
const outcomes: Outcome[] = [];
const spaces: Record<string, string> = {};
for (const name of options.space ?? usualSpaces) {
  if (!(await starts(name))) continue;
  const space = defaultSpace();
  spaces[space.name] = space.description;
  console.error(`${space.name}: ${space.description}`);
  for (const subject of cases.filter((each) => each.runsOn?.(space) ?? true)) {
    try {
      outcomes.push(await runCase(subject, settings));
    } catch (error) {
      fail(`${subject.name} on ${space.name}`, error);
    }
  }
  await finalize();
}

console.log(formatOutcomes(outcomes));
if (options.json) {
  const record = { version: 1, node: process.version, cpu: cpus()[0]?.model, spaces, outcomes };
  writeFileSync(options.json, `${JSON.stringify(record, undefined, 2)}\n`);
}
