// Calls one tool with the official TypeScript client, and prints what it saw as JSON:
// node client.mjs NPM_FOLDER MODE TOOL ARGUMENTS SERVER...
import { createRequire } from "node:module";

const [folder, mode, name, json, command, ...args] = process.argv.slice(2);
const require = createRequire(`${folder}/`);
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const negotiation = { versionNegotiation: { mode: mode === "auto" ? mode : { pin: mode } } };
const client = new Client({ name: "interop", version: "1.0" }, mode === "legacy" ? {} : negotiation);
await client.connect(new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();
const result = await client.callTool({ name, arguments: JSON.parse(json) });
const revision = client.getNegotiatedProtocolVersion();
console.log(JSON.stringify({ revision, tools: tools.map((tool) => tool.name), result }));
await client.close();
