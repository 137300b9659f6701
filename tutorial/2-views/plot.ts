// Draws bandwidth against the number of rows, with a panel for each space and kernel.
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";

export interface Point {
  readonly space: string;
  readonly kernel: string;
  readonly layout: "right" | "left";
  readonly rows: number;
  /** In GB/s. */
  readonly speed: number;
}

/** Gives the text of an SVG file. */
export function plotBandwidth(points: readonly Point[]): string {
  const spaces = [...new Set(points.map(({ space }) => space))];
  const kernels = [...new Set(points.map(({ kernel }) => kernel))];
  const series = { x: "rows", y: "speed", fx: "space", fy: "kernel" };
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document,
    width: 120 + 260 * spaces.length,
    height: 80 + 240 * kernels.length,
    marginTop: 45,
    marginRight: 40,
    marginBottom: 40,
    marginLeft: 50,
    style: { background: "white", color: "#222", fontSize: "12px" },
    x: { type: "log", label: "Rows of A", ticks: 3, inset: 14 },
    y: { type: "log", label: "GB/s", grid: true, nice: true, tickFormat: "~f" },
    fx: { domain: spaces, label: null },
    fy: { domain: kernels, label: null },
    color: { domain: ["right", "left"], range: ["#2563c9", "#d9661f"] },
    marks: [
      Plot.frame({ stroke: "#bbb" }),
      Plot.axisFy({ anchor: "right", textAnchor: "middle", lineAnchor: "bottom", tickRotate: 90, label: null }),
      Plot.line(points, { ...series, stroke: "layout", strokeWidth: 2, marker: "dot" }),
      Plot.text(
        points,
        Plot.selectMaxY({ ...series, z: "layout", text: "layout", fill: "layout", stroke: "white", dy: -11 }),
      ),
    ],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return `${svg.outerHTML}\n`;
}
