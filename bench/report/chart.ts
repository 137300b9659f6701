// The speed ratios as an SVG chart: a row for each case, a panel for each space, and a mark for each peer.
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { placeOf, type Results } from "./results.js";

export function drawChart(results: Results): string {
  const points = results.outcomes.flatMap((outcome) =>
    outcome.comparisons.map(({ peer, ratio }) => ({
      name: outcome.case,
      place: placeOf(outcome, results),
      peer,
      ratio,
    })),
  );
  const distinct = (key: "name" | "place" | "peer"): string[] => [...new Set(points.map((point) => point[key]))];
  const [names, places, peers] = [distinct("name"), distinct("place"), distinct("peer")];
  const ratios = points.map(({ ratio }) => ratio);
  const chart = Plot.plot({
    document: parseHTML("<html></html>").document,
    width: 320 + 340 * places.length,
    height: 80 + 16 * Math.max(names.length, peers.length),
    marginLeft: 160,
    marginRight: 130,
    marginTop: 30,
    marginBottom: 40,
    style: { background: "white", color: "black" },
    x: {
      type: "log",
      base: 2,
      domain: [Math.min(0.5, ...ratios) / 1.1, Math.max(2, ...ratios) * 1.1],
      tickFormat: "~g",
      grid: true,
      label: "Granum's speed over the peer's",
    },
    y: { domain: names, label: null, grid: true },
    fx: { domain: places, label: null },
    color: { domain: peers },
    marks: [
      Plot.ruleX([1]),
      Plot.dot(points, { x: "ratio", y: "name", fx: "place", fill: "peer", r: 4 }),
      // Plot's own legend is HTML, which an SVG file cannot hold.
      ...peers.map((peer, k) =>
        Plot.text([peer], {
          fx: () => places.at(-1),
          fill: () => peer,
          text: () => `● ${peer}`,
          frameAnchor: "top-right",
          textAnchor: "start",
          dx: 16,
          dy: 16 * k,
        }),
      ),
    ],
  });
  chart.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return chart.outerHTML;
}
