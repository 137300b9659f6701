// Peers in Python and in JavaScript.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Absent, hostedSession, onCpu, type Peer, peersFolder, threadsOf } from "./peer.js";

/** `folder` holds its programs. `gpuTest` is an expression that is true where `module` has a GPU. */
export function pythonPeer(
  name: string,
  folder: string,
  module: string,
  runsOn: Peer["runsOn"],
  gpuTest = "True",
): Peer {
  const programs = join(peersFolder, folder);
  const peer: Peer = {
    name,
    has: (program) => existsSync(join(programs, `${program.replaceAll("-", "_")}.py`)),
    runsOn,
    start(space) {
      const device = onCpu(space) ? ["cpu", "True"] : ["cuda", gpuTest];
      const args = ["-B", join(peersFolder, "host.py"), programs, module, ...device];
      return hostedSession(peer, { file: process.env.PYTHON ?? "python3", args, env: threadsOf(space) }).catch(
        (error) => {
          throw /ENOENT/.test(error.message) ? new Absent("there is no Python") : error;
        },
      );
    },
  };
  return peer;
}
