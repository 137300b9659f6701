// Ceilings measured by a process of their own. That can be waited for while this one exits, and no tool sees it.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { platform } from "#platform";
import type { Ceilings } from "../advice/ceilings.js";
import type { SpaceFacts } from "../advice/observe.js";

const startable = ["Serial", "Threads", "Native", "WebGPU", "Cuda"];
const limitMilliseconds = 60_000;
const measured = new Map<string, Ceilings | undefined>();

function measure({ name, description, concurrency, capabilities }: SpaceFacts): Ceilings | undefined {
  const program = fileURLToPath(new URL("ceilings-child.js", import.meta.url));
  const threads = capabilities.gpu ? "" : String(concurrency);
  const env = {
    ...process.env,
    NODE_OPTIONS: "",
    GRANUM_TOOLS: "",
    GRANUM_DEBUG: "",
    GRANUM_SPACE: name,
    GRANUM_THREADS: threads,
  };
  const child = spawnSync(process.execPath, [program], { env, encoding: "utf8", timeout: limitMilliseconds });
  const ceilings: Ceilings | undefined = child.status === 0 ? JSON.parse(child.stdout) : undefined;
  if (ceilings?.description === description) return ceilings;
  const reason = ceilings
    ? `a new process gets another device, ${ceilings.description}`
    : (child.error?.message ?? child.stderr.trim());
  platform.print(`The ceilings of ${name} were not measured: ${reason}`);
  return undefined;
}

export function ceilingsFromChild(space: SpaceFacts): Ceilings | undefined {
  const key = `${space.name} ${space.description}`;
  if (startable.includes(space.name) && !measured.has(key)) measured.set(key, measure(space));
  return measured.get(key);
}
