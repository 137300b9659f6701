// A whole run as one HTML file that needs nothing else.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import type { Tool } from "@granum/core";
import { platform } from "#platform";
import { assessment, describeCeilings, kernelCells, legend } from "../../advice/advisor.js";
import { MemoryLedger, type ViewTotal } from "../../memory/ledger.js";
import { checkOptions } from "../../support/options.js";
import { allHooks, outputOptions, runClock } from "../../support/output.js";
import { duration, plain, share, size } from "../../support/text.js";
import { callTree, type StackNode } from "../../time/space-time-stack.js";
import { ceilingsFromChild } from "../ceilings.js";
import type { Profile, TextTable } from "./profile.js";
import { style } from "./style.js";
import { timeline } from "./timeline.js";

/** Where the report goes. */
export interface HtmlReportOptions {
  /** Default: granum-profile.html. */
  readonly file?: string;
  /** Takes the line that says where the file is. Default: standard error. */
  readonly print?: (text: string) => void;
}

/** Neither package exports its bundle, which lies beside the folder of its entry point. */
function bundleOf(name: string, file: string): string {
  const folder = dirname(dirname(createRequire(import.meta.url).resolve(name)));
  const licence = readFileSync(join(folder, "LICENSE"), "utf8");
  return `/* ${name}\n${licence}*/\n${readFileSync(join(folder, "dist", file), "utf8")}`;
}

function pageOf(profile: Profile): string {
  const inline = (code: string): string =>
    code.replace(/<(?=\/script|!--)/gi, "\\x3C").replace(/^\/\/# sourceMappingURL=.*$/gm, "");
  // With no "<" in the data, no label can end its element. The page then only ever sets text.
  const data = JSON.stringify(profile).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>Granum profile</title>
<style>${style}</style>
<main></main>
<script type="application/json" id="profile">${data}</script>
<script>${inline(bundleOf("d3", "d3.min.js"))}</script>
<script>${inline(bundleOf("@observablehq/plot", "plot.umd.min.js"))}</script>
<script type="module">${inline(readFileSync(new URL("page.js", import.meta.url), "utf8"))}</script>
</html>
`;
}

const viewTable = (views: readonly ViewTotal[]): TextTable => ({
  heads: ["View", "Memory", "Count", "Size"],
  rows: views.map(({ label, memory, count, bytes }) => [label, memory, String(count), size(bytes)]),
});

function treeRows(nodes: readonly StackNode[], wallSeconds: number, indent = ""): string[][] {
  return nodes.flatMap(({ label, kind, calls, seconds, children }) => [
    [indent + label, kind, String(calls), duration(seconds), share(seconds, wallSeconds)],
    ...treeRows(children, wallSeconds, `${indent}    `),
  ]);
}

/** When it is finalized, measures the ceilings and writes a timeline, the kernels, memory, a roofline and advice. */
export function htmlReport(options: HtmlReportOptions = {}): Tool {
  checkOptions("htmlReport", options, outputOptions);
  const { file = "granum-profile.html", print = platform.print } = options;
  platform.create(file).close();
  const path = resolve(file);
  const program = process.argv[1] ? relative("", process.argv[1]) : "Granum";
  const clock = runClock();
  const work = assessment(ceilingsFromChild);
  const spans = timeline(clock.origin);
  const tree = callTree();
  const ledger = new MemoryLedger(clock.origin);
  const metadata = new Map<string, string>();

  function profile(): Profile {
    const wallSeconds = clock.seconds();
    const { kernels, ceilings, advice } = work.report();
    const peaks = ledger.peaks();
    const sum = (member: "seconds" | "calls" | "compileSeconds"): number =>
      kernels.reduce((total, kernel) => total + kernel[member], 0);
    const figures: [string, string][] = [
      ["Run", duration(wallSeconds)],
      ["In kernels", duration(sum("seconds"))],
      ["Compiling", duration(sum("compileSeconds"))],
      ["Launches", String(sum("calls"))],
      ...peaks.map(({ memory, bytes }): [string, string] => [`Peak of ${memory}`, size(bytes)]),
    ];
    const tables = {
      kernels: kernelCells(kernels),
      tree: { heads: ["Name", "Kind", "Calls", "Time", "Of the run"], rows: treeRows(tree.report(), wallSeconds) },
      peaks: viewTable(peaks.flatMap(({ views }) => views)),
      leaks: viewTable(ledger.neverDisposed()),
    };
    const facts = [...ceilings.map(describeCeilings), ...[...metadata].map(([key, value]) => `${key}: ${value}`)];
    const texts = { program, figures, facts, legend, tables };
    return {
      format: "granum-profile",
      version: 1,
      ...texts,
      wallSeconds,
      kernels,
      ceilings,
      advice,
      bars: spans.report(),
      usage: ledger.usage(),
    };
  }

  return allHooks(clock.hooks, work.hooks, spans.hooks, tree.hooks, ledger.hooks, {
    metadata: (key, value) => void metadata.set(key, value),
    finalize() {
      const page = pageOf(profile());
      const output = platform.create(path);
      output.append(page);
      output.close();
      print(plain(`The profile is in ${file}.`));
    },
  });
}
