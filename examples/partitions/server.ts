// A server that counts primes on a partition, and answers other requests meanwhile.
//   npx granum run examples/partitions/server.ts -- 8080
//   curl 'localhost:8080/primes?below=20000000' & curl localhost:8080/status
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { defaultSpace, parallelReduce, partitionSpace, rangePolicy } from "@granum/core";

const port = Number(process.argv[2] ?? 8080);
const largest = 1_000_000_000;
// On the whole of a CPU space, a launch would hold the event loop until the kernel ended.
const [space] = partitionSpace(defaultSpace(), [1]);
let counting = 0;

function countPrimes(below: number): Promise<number> {
  return parallelReduce("count primes", rangePolicy(2, below, { space, schedule: "dynamic" }), (n) => {
    for (let divisor = 2; divisor <= 46_340 && divisor * divisor <= n; divisor++) {
      if (n % divisor === 0) return 0;
    }
    return 1;
  });
}

async function answer({ pathname, searchParams }: URL): Promise<[status: number, body: object]> {
  if (pathname === "/status") return [200, { space: space.name, counting }];
  if (pathname !== "/primes") return [404, { error: "Ask for /status or /primes?below=N." }];
  const below = Number(searchParams.get("below"));
  if (!Number.isInteger(below) || below < 2 || below > largest) {
    return [400, { error: `"below" must be a whole number from 2 to ${largest}.` }];
  }
  counting++;
  try {
    return [200, { below, primes: await countPrimes(below) }];
  } finally {
    counting--;
  }
}

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "Content-Type": "application/json" }).end(`${JSON.stringify(body)}\n`);
}

const server = createServer(async (request, response) => {
  try {
    send(response, ...(await answer(new URL(request.url ?? "/", "http://localhost"))));
  } catch (error) {
    send(response, 500, { error: (error as Error).message });
  }
});
server.listen(port, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
