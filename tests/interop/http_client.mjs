// Cancels calls over HTTP with an official TypeScript client, makes the server send notifications,
// stays idle, and prints what it saw as JSON: node http_client.mjs NPM_FOLDER MAJOR_VERSION URL
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

const [folder, major, url] = process.argv.slice(2);
const require = createRequire(`${folder}/`);
const isOld = major === "1";
const { Client, StreamableHTTPClientTransport } = isOld
  ? {
      ...require("@modelcontextprotocol/sdk/client/index.js"),
      ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    }
  : require("@modelcontextprotocol/client");

const CANCELLED = 3;
const WRITES = 5;
const statuses = [];
let requests = 0;
let updates = 0;

async function countingFetch(...request) {
  requests++;
  const response = await fetch(...request);
  statuses.push(response.status);
  return response;
}

async function until(isSo) {
  for (const end = Date.now() + 20_000; !isSo() && Date.now() < end; ) await sleep(20);
}

const client = new Client({ name: "interop", version: "1.0" });
client.fallbackNotificationHandler = async ({ method }) => {
  updates += method === "notifications/resources/updated";
};
await client.connect(new StreamableHTTPClientTransport(new URL(url), { fetch: countingFetch }));
await client.subscribeResource({ uri: "greenhouse://notes" });
const call = (params, options) =>
  isOld ? client.callTool(params, undefined, options) : client.callTool(params, options);

for (let count = 0; count < CANCELLED; count++) {
  // The first progress shows that the call's stream is open.
  const controller = new AbortController();
  const options = { signal: controller.signal, onprogress: () => controller.abort() };
  await call({ name: "water", arguments: { steps: 1000, step_ms: 50 } }, options).catch(() => {});
}
// The client comes back once for each stream that ended without a response.
await until(() => statuses.filter((status) => status === 204).length === CANCELLED);
for (let count = 0; count < WRITES; count++) {
  await call({ name: "write_notes", arguments: { text: `${count}` } });
  await until(() => updates > count);
}
const before = requests;
await sleep(3500);
console.log(JSON.stringify({ writes: WRITES, updates, idleRequests: requests - before }));
await client.close();
