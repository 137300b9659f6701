// Runs one case on the default space against its peers, and gives the lines of the report.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defaultSpace } from "@granum/core";
import type { Case, Parameters, Scale, Unit } from "./case.js";
import { type Contender, granumContender, processContender } from "./contender.js";
import { measure, median, type Pace, verify } from "./measure.js";
import { hasProgram, type Peer } from "./peers.js";

export interface Comparison {
  readonly peer: string;
  readonly value: number;
  /** Granum's speed over the peer's: the median over the rounds. */
  readonly ratio: number;
  readonly target?: number;
}

export interface Outcome {
  readonly case: string;
  readonly space: string;
  readonly parameters: Parameters;
  readonly unit: Unit;
  readonly value: number;
  readonly atMost?: number;
  readonly comparisons: readonly Comparison[];
}

export interface Settings extends Pace {
  readonly small: boolean;
  readonly peers: readonly Peer[];
  skip(message: string): void;
}

function inUnit(unit: Unit, seconds: number, work: number): number {
  if (unit === "us" || unit === "ms") return seconds * (unit === "us" ? 1e6 : 1e3);
  return work / seconds / (unit.startsWith("G") ? 1e9 : 1e6);
}

export async function runCase(subject: Case, settings: Settings): Promise<Outcome> {
  const space = defaultSpace();
  const { gpu, software } = space.capabilities;
  const scale: Scale = settings.small || software ? "small" : gpu ? "gpu" : "cpu";
  const parameters = subject.parameters(scale);
  const program = subject.program ?? subject.name;
  const temporary = mkdtempSync(join(tmpdir(), "granum-bench-"));
  const contenders: Contender[] = [];
  let seconds: number[][];
  try {
    for (const peer of settings.peers.filter((each) => each.runsOn(space) && hasProgram(each, program))) {
      const reason = peer.whyAbsent(space);
      if (reason) settings.skip(`Skipping ${peer.name}: ${reason}.`);
      else
        contenders.push(processContender(peer.name, peer.prepare(peer.source(program), parameters, space, temporary)));
    }
    const workload = await subject.setUp(parameters);
    contenders.unshift(granumContender(workload));
    for (const [name, rival] of Object.entries(workload.rivals ?? {})) {
      contenders.push(granumContender({ ...rival, views: [] }, name));
    }
    const expected = subject.expected(parameters);
    // Every peer has finished starting before anything is timed.
    for (const contender of contenders) await contender.time(1);
    seconds = await measure(contenders, settings);
    for (const contender of contenders) await verify(contender, expected, subject.tolerance);
  } finally {
    for (const contender of contenders) await contender.close();
    rmSync(temporary, { recursive: true });
  }

  // Targets speak of the full sizes.
  const targets =
    scale === "small" ? [] : (subject.targets ?? []).filter((each) => each.space === space.name.toLowerCase());
  const ratios = targets.filter((target) => "ratio" in target);
  const figure = (k: number): number => inUnit(subject.unit, median(seconds[k]), subject.work?.(parameters) ?? 1);
  const comparisons = contenders.slice(1).map(({ name }, k) => ({
    peer: name,
    value: figure(k + 1),
    ratio: median(seconds[k + 1].map((theirs, round) => theirs / seconds[0][round])),
    target: ratios.find(({ peer }) => peer === name)?.ratio,
  }));
  const atMost = targets.find((target) => "atMost" in target)?.atMost;
  return {
    case: subject.name,
    space: space.name,
    parameters,
    unit: subject.unit,
    value: figure(0),
    atMost,
    comparisons,
  };
}
