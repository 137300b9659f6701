// Runs in the report's page, and draws it. It is inlined there, so it imports only types. Labels only ever become text.
import type * as PlotLibrary from "@observablehq/plot";
import type { Ceilings } from "../../advice/ceilings.js";
import type { KernelRates } from "../../advice/rules.js";
import type { Bar, Profile, TextTable } from "./profile.js";

declare const Plot: typeof PlotLibrary;

const profile: Profile = JSON.parse(document.getElementById("profile")?.textContent ?? "");
const width = 1080;
const margins = { marginLeft: 90, marginRight: 20 };
const mostRows = 200;
const mostDots = 40;
const palette = ["#4269d0", "#efb118", "#ff725c", "#6cc5b0", "#3ca951", "#ff8ab7", "#a463f2", "#97bbf5", "#9c6b4e"];
const grey = "#9498a0";
const kinds = ["region", "section", "kernel", "copy", "fence", "compile"];
const end = profile.bars.reduce((latest, bar) => Math.max(latest, bar.end), profile.wallSeconds);
const leading = [...new Set(profile.kernels.map(({ label }) => label))].slice(0, palette.length);

const colourOf = (label: string): string => palette[leading.indexOf(label)] ?? grey;
const short = (value: number): string => String(Number(value.toPrecision(3)));
const clipped = (label: string, length: number): string =>
  label.length > length ? `${label.slice(0, length - 1)}…` : label;

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function section(title: string, ...children: Node[]): HTMLElement {
  const made = element("section", element("h2", title), ...children);
  made.id = title.toLowerCase();
  return made;
}

function table({ heads, rows }: TextTable): HTMLElement {
  if (rows.length === 0) return element("p", "None.");
  const row = (tag: string, cells: readonly string[]): HTMLElement =>
    element("tr", ...cells.map((cell) => element(tag, cell)));
  const body = element("tbody", ...rows.slice(0, mostRows).map((cells) => row("td", cells)));
  const more = rows.length > mostRows ? [element("p", `And ${rows.length - mostRows} more.`)] : [];
  return element("div", element("table", element("thead", row("th", heads)), body), ...more);
}

function advice(): HTMLElement {
  const items = profile.advice.slice(0, mostRows).map(({ kind, label, text }) => {
    const item = element("li", element("strong", label), element("span", kind), element("p", text));
    item.className = kind;
    return item;
  });
  return items.length > 0 ? element("ul", ...items) : element("p", "Nothing stands out.");
}

function timelinePlot(from: number, to: number): ReturnType<typeof Plot.plot> {
  const ordered = profile.bars.toSorted(
    (a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind) || a.track.localeCompare(b.track),
  );
  const tracks = [...new Set(ordered.map(({ track }) => track))];
  const pixel = (to - from) / width;
  const bars = ordered.filter((bar) => bar.end >= from && bar.start <= to);
  const [left, right] = [(bar: Bar): number => Math.max(from, bar.start), (bar: Bar): number => Math.min(to, bar.end)];
  const room = (bar: Bar): number => Math.floor((right(bar) - left(bar)) / pixel / 7);
  const title = ({ label, count, seconds }: Bar): string =>
    `${label}${count > 1 ? ` and ${count - 1} more` : ""}\n${short(seconds * 1e3)} ms`;
  const fill = ({ kind, label }: Bar): string =>
    kind === "kernel" ? colourOf(label) : kind === "region" ? "#c8d7f0" : "#c4c8ce";
  const place = { x1: left, x2: (bar: Bar) => Math.max(right(bar), left(bar) + pixel / 2), y: "track" };
  return Plot.plot({
    width,
    height: 50 + 28 * tracks.length,
    ...margins,
    marginBottom: 36,
    x: { domain: [from, to], label: "seconds", grid: true },
    y: { domain: tracks, label: null },
    color: { type: "identity" },
    marks: [
      Plot.barX(bars, { ...place, fill, insetRight: 0.2 }),
      Plot.text(
        bars.filter((bar) => room(bar) >= 4),
        { x: left, y: "track", text: (bar) => clipped(bar.label, room(bar)), textAnchor: "start", dx: 3 },
      ),
      Plot.tip(bars, Plot.pointer({ ...place, title, maxRadius: width })),
    ],
  });
}

function timeline(): HTMLElement {
  if (profile.bars.length === 0) return element("p", "Nothing ran.");
  const holder = element("div");
  function show(from: number, to: number): void {
    const plot = timelinePlot(from, to);
    const timeAt = ({ clientX }: MouseEvent): number => {
      const box = plot.getBoundingClientRect();
      return Math.min(to, Math.max(from, plot.scale("x")?.invert?.(((clientX - box.left) * width) / box.width)));
    };
    let pressed: number | undefined;
    holder.onmousedown = (event) => {
      pressed = timeAt(event);
    };
    holder.onmouseup = (event) => {
      const [first, last] = [pressed ?? timeAt(event), timeAt(event)].sort((a, b) => a - b);
      pressed = undefined;
      if (last - first > (to - from) / 200) show(first, last);
    };
    holder.replaceChildren(plot);
  }
  holder.ondblclick = () => show(0, end);
  show(0, end);
  const key =
    leading.length > 0 ? [Plot.legend({ color: { domain: leading, range: palette.slice(0, leading.length) } })] : [];
  return element(
    "div",
    ...key,
    holder,
    element("p", "Drag to zoom in, and double-click to zoom out. In a long run, neighbours share a bar."),
  );
}

function memoryPlot(): Node {
  if (profile.usage.length === 0) return element("p", "No view was made.");
  const mebibytes = 2 ** 20;
  const points = profile.usage.flatMap(({ memory, points: known }) => [
    { memory, time: 0, size: 0 },
    ...known.flatMap(({ time, most, bytes }) =>
      [most, bytes].map((each) => ({ memory, time, size: each / mebibytes })),
    ),
    { memory, time: end, size: known[known.length - 1].bytes / mebibytes },
  ]);
  const curve = "step-after";
  return Plot.plot({
    width,
    height: 240,
    ...margins,
    marginBottom: 36,
    x: { domain: [0, end], label: "seconds" },
    y: { label: "MiB", grid: true, nice: true },
    color: { legend: true },
    marks: [
      Plot.areaY(points, { x: "time", y1: 0, y2: "size", fill: "memory", fillOpacity: 0.12, curve }),
      Plot.lineY(points, { x: "time", y: "size", stroke: "memory", curve, tip: true }),
    ],
  });
}

function roofline({ space, bytesPerSecond, flopsPerSecond }: Ceilings): HTMLElement {
  const dots = profile.kernels
    .filter((each) => each.space === space && each.flopsPerSecond > 0 && each.bytes > 0)
    .slice(0, mostDots);
  const x = ({ flops, bytes }: KernelRates): number => flops / bytes;
  const y = (kernel: KernelRates): number => kernel.flopsPerSecond / 1e9;
  const ridges = Object.values(flopsPerSecond).map((rate) => rate / bytesPerSecond);
  const [least, most] = [Math.min(0.05, ...ridges, ...dots.map(x)) / 2, 4 * Math.max(...ridges, ...dots.map(x))];
  const roofs = Object.entries(flopsPerSecond).flatMap(([precision, rate]) =>
    [least, rate / bytesPerSecond, most].map((at) => ({
      precision,
      at,
      rate: Math.min(rate, at * bytesPerSecond) / 1e9,
    })),
  );
  const heights = [...roofs.map(({ rate }) => rate), ...dots.map(y)];
  const title = (each: KernelRates): string =>
    [
      each.label,
      `${short(y(each))} GFLOP/s in ${each.precision}, ${short(each.bytesPerSecond / 1e9)} GB/s`,
      ...each.caveats,
    ].join("\n");
  const colour = ({ label }: KernelRates): string => colourOf(label);
  const plot = Plot.plot({
    width,
    height: 400,
    ...margins,
    marginBottom: 36,
    x: { type: "log", domain: [least, most], label: "FLOP per byte", grid: true, ticks: 6, tickFormat: "~g" },
    y: {
      type: "log",
      domain: [Math.min(...heights) / 2, Math.max(...heights) * 2],
      label: "GFLOP/s",
      grid: true,
      ticks: 5,
      tickFormat: "~g",
    },
    color: { type: "identity" },
    marks: [
      Plot.line(roofs, { x: "at", y: "rate", z: "precision", stroke: "#57606a" }),
      Plot.text(
        roofs.filter(({ at }) => at === most),
        {
          x: "at",
          y: "rate",
          text: ({ precision, rate }) => `${precision}: ${short(rate)} GFLOP/s`,
          dy: -8,
          textAnchor: "end",
        },
      ),
      Plot.dot(dots, {
        x,
        y,
        r: 6,
        stroke: colour,
        fill: (each) => (each.basis === "counted" ? colour(each) : "white"),
        strokeWidth: 2,
        title,
        tip: true,
      }),
      Plot.text(dots.slice(0, palette.length), {
        x,
        y,
        text: ({ label }) => clipped(label, 30),
        dx: 10,
        textAnchor: "start",
      }),
    ],
  });
  return element("div", element("h3", `${space}: the slope is ${short(bytesPerSecond / 1e9)} GB/s`), plot);
}

const { program, figures, facts, legend, tables, ceilings } = profile;
const rooflineNote =
  ceilings.length > 0
    ? "A hollow dot rests on a guess. Data that stays in a cache can lift a dot above the slope. Kernels with no floating-point arithmetic are left out."
    : "No ceilings were measured.";
document.title = `${program}: Granum profile`;
document
  .querySelector("main")
  ?.append(
    element("h1", `Profile of ${program}`),
    element("dl", ...figures.map(([name, value]) => element("div", element("dt", name), element("dd", value)))),
    ...facts.map((fact) => element("p", fact)),
    section("Advice", advice()),
    section("Timeline", timeline()),
    section("Kernels", table(tables.kernels), element("p", legend)),
    section("Roofline", ...ceilings.map(roofline), element("p", rooflineNote)),
    section(
      "Memory",
      memoryPlot(),
      element("h3", "Alive at the peak"),
      table(tables.peaks),
      element("h3", "Never disposed of"),
      table(tables.leaks),
    ),
    section("Regions", table(tables.tree)),
  );
