// Drives the shop with both generations of the official TypeScript client: shop.mjs PROGRAM URL TOKEN

import assert from "node:assert/strict";

import * as second from "@modelcontextprotocol/client";
import * as secondStdio from "@modelcontextprotocol/client/stdio";
import * as first from "@modelcontextprotocol/sdk/client/index.js";
import * as firstStdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as firstHttp from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, url, token] = process.argv.slice(2);
const generations = [
  { name: "1.x", ...first, ...firstStdio, ...firstHttp, elicit: ElicitRequestSchema, options: {} },
  { name: "2.x, 2026-07-28", ...second, ...secondStdio, elicit: "elicitation/create", options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
];

async function asSupport(sdk, transport) {
  const client = new sdk.Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} }, ...sdk.options });
  const answers = [{ action: "decline" }, { action: "accept", content: {} }];
  client.setRequestHandler(sdk.elicit, async () => answers.shift());
  await client.connect(transport);
  const call = (name, args) => client.callTool({ name, arguments: args });

  // From here on, the client checks structured content against the output schemas.
  const { tools } = await client.listTools();
  assert.equal(tools.find((tool) => tool.name === "order_cancel").annotations.destructiveHint, true);
  assert.equal((await call("order_get", { order_id: "2025A0001" })).structuredContent.customer.phone, "[hidden]");
  assert.equal((await call("order_search", { limit: "1" })).structuredContent.next_offset, 1);
  assert.match((await call("order_get", { order_id: 7 })).content[0].text, /order_id: expected/);
  await assert.rejects(call("get_order", {}), { code: -32602 });
  assert.equal((await call("order_cancel", { order_id: "2026A0003" })).isError, true);
  assert.match((await call("order_cancel", { order_id: "2026A0003" })).content[0].text, /^Cancelled/);
  assert.deepEqual(answers, []);
  await client.close();
}

for (const sdk of generations) {
  const args = ["serve", "--user", "u-1", "--scopes", "order:write"];
  await asSupport(sdk, new sdk.StdioClientTransport({ command, args, stderr: "ignore" }));
  const http = (token) => new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
  await assert.rejects(asSupport(sdk, http("wrong")));
  await asSupport(sdk, http(token));
  console.log(`TypeScript ${sdk.name}: stdio and HTTP work`);
}
