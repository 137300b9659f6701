// The plugin for Vite.
import { plugin } from "./unplugin.js";

export type { PluginOptions } from "./unplugin.js";

/** Makes the Vite plugin that marks kernels. */
const granum: typeof plugin.vite = plugin.vite;
export default granum;
