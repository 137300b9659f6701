// The bars of the report's timeline, of which a run of any length has few enough to draw.
import type { Collector } from "../../support/output.js";
import { Series } from "../../support/series.js";
import { spanHooks } from "../../trace/spans.js";
import type { Bar } from "./profile.js";

const mostBars = 2000;
const deepestRegion = 5;

/** The longest member names the whole. */
function merge(a: Bar, b: Bar): Bar {
  const { label, longest } = b.longest > a.longest ? b : a;
  const [start, end] = [Math.min(a.start, b.start), Math.max(a.end, b.end)];
  return {
    kind: a.kind,
    track: a.track,
    label,
    longest,
    start,
    end,
    count: a.count + b.count,
    seconds: a.seconds + b.seconds,
  };
}

export function timeline(origin: () => number): Collector<Bar[]> {
  const tracks = new Map<string, Series<Bar>>();
  const hooks = spanHooks(({ kind, label, track: name, start: time, seconds, details }) => {
    const track = kind === "region" ? `${name} ${Math.min(deepestRegion, Number(details.depth) + 1)}` : name;
    const series = tracks.get(track) ?? new Series(mostBars, (bar: Bar) => bar.start, merge);
    tracks.set(track, series);
    const start = time - origin();
    series.add({ kind, track, label, longest: seconds, start, end: start + seconds, count: 1, seconds });
  });
  return { hooks, report: () => [...tracks.values()].flatMap((series) => series.items) };
}
