// Usage: read-pages.mts FILE COMMAND...
// Reads a file through a server with the SDK's client, which checks each result
// against its tool's output schema. Prints the tool, then each reply, a line each.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/sdk/types.js";

const [path, command, ...args]: string[] = process.argv.slice(2);
const client = new Client({ name: "read-pages", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env as Record<string, string> }));

const { tools } = await client.listTools();
console.log(JSON.stringify(tools.find((tool) => tool.name === "read_text_file")));

let call: CallToolRequest["params"] | undefined = { name: "read_text_file", arguments: { path } };
while (call) {
  const reply = (await client.callTool(call)) as CallToolResult;
  console.log(JSON.stringify(reply));
  const last = reply.content.at(-1);
  const more: boolean = last?.type === "text" && last.text.startsWith('{"has_more":true');
  call = more ? { name: "get_more", arguments: { cursor: JSON.parse(last.text).cursor } } : undefined;
}
await client.close();
