// node official_client.mjs KIND TARGET, in a project whose parent folder has the clients installed.
// KIND is v1, legacy or auto. TARGET is a URL or the storyd command. It prints what the client saw, as JSON.

import { mkdirSync, renameSync, writeFileSync } from "node:fs";

const [kind, target] = process.argv.slice(2);
const v1 = (path) => import(`@modelcontextprotocol/sdk/client/${path}.js`);
const modules = kind === "v1" ? ["index", "stdio", "streamableHttp"].map(v1) : [
  import("@modelcontextprotocol/client"),
  import("@modelcontextprotocol/client/stdio"),
];
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign({}, ...(await Promise.all(modules)));

const [streamOpen, listChanged] = [Promise.withResolvers(), Promise.withResolvers()];
async function noticingTheStream(url, options) {
  const response = await fetch(url, options);
  if (options?.method === "GET") streamOpen.resolve();
  return response;
}
const isHttp = target.startsWith("http");
const transport = isHttp
  ? new StreamableHTTPClientTransport(new URL(target), { fetch: noticingTheStream })
  : new StdioClientTransport({ command: target, args: ["mcp"], env: process.env });
const client = new Client(
  { name: "official", version: "1" },
  {
    versionNegotiation: { mode: kind === "v1" ? undefined : kind, probe: { timeoutMs: 120_000 } },
    listChanged: { resources: { onChanged: (error, resources) => listChanged.resolve(resources ?? error) } },
  },
);
await client.connect(transport);
if (isHttp && kind !== "auto") await streamOpen.promise;

const seen = {
  revision: client.getNegotiatedProtocolVersion?.(),
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  docs: (await client.callTool({ name: "docs-list", arguments: {} })).content[0].text,
  mockups: (await client.callTool({ name: "mockup_list", arguments: {} })).structuredContent,
  index: JSON.parse((await client.readResource({ uri: "storyd://index" })).contents[0].text),
  prompt: (await client.getPrompt({ name: "write-stories" })).messages[0].content.text,
};
mkdirSync("../staged");
writeFileSync("../staged/spec.json", "{}");
mkdirSync("mockups");
renameSync("../staged", "mockups/new");
seen.afterChange = (await listChanged.promise).map((resource) => resource.uri);

await transport.terminateSession?.();
await client.close();
console.log(JSON.stringify(seen));
