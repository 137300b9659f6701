// Runs rows in stages, such as the levels of a triangular solve or the colours of a graph. The rows of one stage do not
// depend on each other. A wide stage is a launch, and a stretch of narrow ones shares a launch.
import { i32, parallelFor, rangePolicy, type View, viewFrom } from "@granum/core";
import type { Call } from "../../common/index.js";
import { bundle, type Resource } from "../resource.js";

/** A structure that the host has read. */
export interface HostPattern {
  readonly rowMap: Int32Array;
  readonly entries: Int32Array;
}

interface Launch {
  readonly firstStage: number;
  endStage: number;
  readonly isWide: boolean;
}

export interface Schedule extends Resource {
  readonly stages: number;
  /** The rows, stage by stage. */
  readonly order: View<i32>;
  readonly starts: View<i32>;
  readonly hostStarts: Int32Array;
  readonly launches: readonly Launch[];
}

/** A stage with fewer rows does not pay for a launch of its own. */
const wideStage = 512;
/** Keeps one launch far below a display driver's time limit. */
const mostStagesInLaunch = 1024;

function groupStages(call: Call, starts: Int32Array): Launch[] {
  const launches: Launch[] = [];
  for (let stage = 0; stage + 1 < starts.length; stage++) {
    const isWide = call.space.concurrency > 1 && starts[stage + 1] - starts[stage] >= wideStage;
    const last = launches.at(-1);
    const joins = last && !isWide && !last.isWide && (!call.gpu || stage - last.firstStage < mostStagesInLaunch);
    if (joins) last.endStage++;
    else launches.push({ firstStage: stage, endStage: stage + 1, isWide });
  }
  return launches;
}

/** `natural` says that ascending (1) or descending (-1) rows are a valid order too, which suits a CPU's cache. */
export function scheduleOf(call: Call, stageOf: Int32Array, natural?: 1 | -1): Schedule {
  const stages = stageOf.reduce((most, stage) => Math.max(most, stage + 1), 0);
  const hostStarts = new Int32Array(stages + 1);
  for (const stage of stageOf) hostStarts[stage + 1]++;
  for (let stage = 0; stage < stages; stage++) hostStarts[stage + 1] += hostStarts[stage];
  const next = hostStarts.slice();
  const rows = new Int32Array(stageOf.length);
  for (let row = 0; row < rows.length; row++) rows[next[stageOf[row]]++] = row;

  const launches = groupStages(call, hostStarts);
  for (const { firstStage, endStage, isWide } of launches) {
    if (isWide || call.gpu || !natural) continue;
    const stretch = rows.subarray(hostStarts[firstStage], hostStarts[endStage]).sort();
    if (natural < 0) stretch.reverse();
  }
  const order = call.own(viewFrom(`${call.label}.order`, i32, rows, { space: call.space }));
  const starts = call.own(viewFrom(`${call.label}.stages`, i32, hostStarts, { space: call.space }));
  return Object.assign(bundle(call, order, starts), { stages, order, starts, hostStarts, launches });
}

/** Each row comes after those that its entries in the lower, or upper, triangle name. */
export function levelSchedule(call: Call, { rowMap, entries }: HostPattern, isLower: boolean): Schedule {
  const levels = new Int32Array(rowMap.length - 1);
  for (let step = 0; step < levels.length; step++) {
    const row = isLower ? step : levels.length - 1 - step;
    for (let k = rowMap[row]; k < rowMap[row + 1]; k++) {
      const column = entries[k];
      if (isLower ? column < row : column > row) levels[row] = Math.max(levels[row], levels[column] + 1);
    }
  }
  return scheduleOf(call, levels, isLower ? 1 : -1);
}

export function runSchedule(call: Call, schedule: Schedule, visit: (row: number) => void): void {
  const { order, starts, hostStarts } = schedule;
  const { label, space, gpu } = call;
  for (const { firstStage, endStage, isWide } of schedule.launches) {
    const [begin, end] = [hostStarts[firstStage], hostStarts[endStage]];
    if (isWide) {
      parallelFor(label, rangePolicy(begin, end, { space }), (p) => visit(order[p]));
    } else if (gpu) {
      parallelFor(label, call.teams(1), (team) => {
        for (let stage = firstStage; stage < endStage; stage++) {
          team.parallelFor(starts[stage], starts[stage + 1], (p) => visit(order[p]));
        }
      });
    } else {
      parallelFor(label, call.range(1), () => {
        for (let p = begin; p < end; p++) visit(order[p]);
      });
    }
  }
}
