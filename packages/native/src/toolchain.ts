// Finds the system's C compiler, learns what it builds for, and runs it. No shell is involved.
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { GranumError, Refusal } from "@granum/compiler";
import { type Machine, machineOf } from "./c/machine.js";

export interface Toolchain {
  readonly command: string;
  readonly flags: readonly string[];
  readonly machine: Machine;
  /** Such as "gcc 12.2.0". */
  readonly title: string;
  /** Changes with the compiler, its version, and each feature of the processor. */
  readonly identity: string;
}

const usualCommands = ["cc", "gcc", "clang"];
/** Fusing would change JavaScript's bits, and the IR's integers wrap. Nothing reads errno or the exception flags. */
const ruleFlags = ["-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno", "-fno-trapping-math"];
const commonFlags = ["-O2", "-std=gnu11", "-fPIC", "-pipe", "-w", ...ruleFlags];
/** A masked-off lane may convert a number that is out of range, which Clang would otherwise take to be impossible. */
const clangFlags = ["-fno-strict-float-cast-overflow"];
/** x86 compilers know the first, and some for other processors only the second. */
const targetFlags = [["-march=native"], ["-mcpu=native"], []];
const buildSeconds = 120;
const longestMessage = 4000;

const install =
  "Install GCC or Clang (apt install gcc, dnf install gcc, or xcode-select --install), or name one in GRANUM_CC. " +
  "The Threads space needs no compiler.";

function run(command: string, args: readonly string[], input: string): SpawnSyncReturns<string> {
  return spawnSync(command, args, { input, encoding: "utf8", timeout: buildSeconds * 1000, maxBuffer: 2 ** 26 });
}

function complaintOf({ error, stderr, status, signal }: SpawnSyncReturns<string>): string {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ETIMEDOUT") return `it took more than ${buildSeconds} s`;
  if (code === "ENOENT") return "not found";
  return stderr?.trim().slice(0, longestMessage) || error?.message || `it ended with ${signal ?? `status ${status}`}`;
}

/** The toolchain, or why the command is not one. */
function probe(command: string, extra: readonly string[]): Toolchain | string {
  let complaint = "";
  for (const target of targetFlags) {
    const result = run(command, [...commonFlags, ...target, ...extra, "-dM", "-E", "-x", "c", "-"], "");
    if (result.status !== 0) {
      complaint ||= complaintOf(result);
      if (result.error) break;
      continue;
    }
    const macros = new Map([...result.stdout.matchAll(/^#define (\w+) (.*)$/gm)].map((match) => [match[1], match[2]]));
    const isClang = macros.has("__clang__");
    if (!isClang && !(Number(macros.get("__GNUC__")) >= 9)) return "it is neither Clang nor GCC 9 or later";
    const parts = isClang ? ["clang_major", "clang_minor"] : ["GNUC", "GNUC_MINOR"];
    const flags = [...commonFlags, ...(isClang ? clangFlags : []), ...target, ...extra];
    return {
      command,
      flags,
      machine: machineOf(new Set(macros.keys())),
      title: `${isClang ? "Clang" : "GCC"} ${parts.map((part) => macros.get(`__${part}__`)).join(".")}`,
      identity: [command, ...flags, ...[...macros].sort()].join("\n"),
    };
  }
  return complaint;
}

/** Throws a "space" error that says what to install. */
export function findToolchain(wanted: string | undefined, extraFlags: readonly string[]): Toolchain {
  const complaints: string[] = [];
  for (const command of wanted ? [wanted] : usualCommands) {
    const found = probe(command, extraFlags);
    if (typeof found !== "string") return found;
    complaints.push(`${command}: ${found}`);
  }
  throw new GranumError(
    "space",
    `Native needs a C compiler, and has none that works (${complaints.join("; ")}). ${install}`,
  );
}

/** Builds a shared library at `path`. */
export function buildLibrary({ command, flags }: Toolchain, source: string, path: string): void {
  const result = run(command, [...flags, "-shared", "-o", path, "-x", "c", "-", "-lm"], source);
  if (result.status === 0) return;
  const fix = "Check that it can build a shared library, or name another compiler in GRANUM_CC.";
  throw new Refusal(
    `The C compiler (${command}) could not build it:\n${complaintOf(result)}\n`,
    fix,
    undefined,
    "space",
  );
}
