// The tools that need Node.
export { type HtmlReportOptions, htmlReport } from "./html/report.js";
export { toolsNamed } from "./named.js";
export { type NvtxOptions, nvtx } from "./nvtx.js";
