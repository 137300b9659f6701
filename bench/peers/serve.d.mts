import type { Parameters } from "../harness/case.js";
import type { Contender } from "../harness/contender.js";

export function serve(open: (name: string, parameters: Parameters) => Promise<Omit<Contender, "name">>): Promise<void>;
