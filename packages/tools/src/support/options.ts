// Checks on the options of tools.
import { GranumError } from "@granum/core";

/** `types` gives each option's `typeof`. */
export function checkOptions(tool: string, options: unknown, types: Readonly<Record<string, string>>): void {
  const known = Object.keys(types).join(", ");
  if (typeof options !== "object" || options === null) {
    throw new GranumError("argument", `${tool} takes an object of options, which are: ${known}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) {
      throw new GranumError("argument", `${tool} has no option ${JSON.stringify(name)}. Its options are: ${known}.`);
    }
    const type = value === null ? "null" : typeof value;
    if (value !== undefined && type !== types[name]) {
      throw new GranumError("argument", `The option "${name}" of ${tool} is of type ${type}. Give a ${types[name]}.`);
    }
  }
}
