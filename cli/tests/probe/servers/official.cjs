// A server on the official TypeScript SDK, over stdio. Its tools touch nothing.
const { McpServer, ResourceTemplate } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");
const { z } = require("zod");

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const annotations = { readOnlyHint: true };

serveStdio(() => {
  const server = new McpServer({ name: "official", version: "1.0.0" });
  server.registerTool(
    "echo",
    { description: "Returns the text", inputSchema: z.object({ text: z.string() }), annotations },
    async (given) => text(given.text),
  );
  const term = z.number().int().min(-1000).max(1000);
  server.registerTool(
    "sum",
    {
      description: "Adds numbers",
      inputSchema: z.object({ terms: z.array(term), start: term.optional() }),
      outputSchema: z.object({ sum: z.number().int() }),
      annotations,
    },
    async ({ terms, start = 0 }) => {
      const sum = terms.reduce((total, next) => total + next, start);
      return { ...text(sum), structuredContent: { sum } };
    },
  );
  server.registerResource(
    "note",
    new ResourceTemplate("note://{number}", { list: undefined }),
    {},
    async (uri, { number }) => ({ contents: [{ uri: uri.href, text: `note ${number}` }] }),
  );
  server.registerPrompt("greet", { argsSchema: z.object({ who: z.string() }) }, ({ who }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Greet ${who}` } }],
  }));
  return server;
});
