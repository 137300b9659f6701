// The plugin for esbuild.
import { plugin } from "./unplugin.js";

export type { PluginOptions } from "./unplugin.js";

/** Makes the esbuild plugin that marks kernels. */
const granum: typeof plugin.esbuild = plugin.esbuild;
export default granum;
