// Compiles each .cu file of a folder as the backend would for an H100, and prints the signature of each image.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Nvrtc } from "../dist/driver/nvrtc.js";

const folder = process.argv[2];
const nvrtc = new Nvrtc(13, 90);
const images = readdirSync(folder)
  .filter((file) => file.endsWith(".cu"))
  .map((file) => nvrtc.compile(readFileSync(join(folder, file), "utf8"), false));
console.log(JSON.stringify(images.map((image) => String.fromCharCode(...image.subarray(1, 4)))));
