import assert from "node:assert/strict";
import { test } from "node:test";

import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { startMunin } from "./support/munin.js";

const SDKS = {
  "2025-11-25": [{ Client, StreamableHTTPClientTransport }, {}],
  "2026-07-28": [current, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
};

for (const [revision, [sdk, options]] of Object.entries(SDKS)) {
  test(`the TypeScript SDK uses every tool, resource and prompt at ${revision}`, async (t) => {
    const munin = await startMunin(t);
    const requestInit = { headers: { Authorization: `Bearer ${await munin.key("sdk")}` } };
    const client = new sdk.Client({ name: "test", version: "1" }, options);
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL(`${munin.url}/mcp`), { requestInit }));
    t.after(() => client.close());
    const call = async (name, input) => JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);

    assert.equal(client.getServerVersion().name, "munin");
    assert.match(client.getInstructions(), /recall/);
    assert.equal((await client.listTools()).tools.length, 6);
    const content = "---\nNach C:\\Temp\\neu, siehe [[logs]].";
    assert.equal((await call("remember", { title: "Größe ändern", content, tags: "bild, ops" })).status, "created");
    assert.equal((await call("recall", { query: "Wie ändere ich die Groesse?" })).results[0].slug, "groesse-aendern");
    assert.equal((await call("get", { slug: "groesse-aendern" })).content, content);
    assert.deepEqual((await call("list", {})).entries[0].tags, ["bild", "ops"]);
    assert.deepEqual((await call("related", { slug: "groesse-aendern" })).dangling, ["logs"]);

    for (const { uri } of (await client.listResources()).resources) {
      assert.match((await client.readResource({ uri })).contents[0].text, /shared memory/);
    }
    const ref = { type: "ref/resource", uri: (await client.listResourceTemplates()).resourceTemplates[1].uriTemplate };
    assert.deepEqual((await client.complete({ ref, argument: { name: "slug", value: "Grö" } })).completion.values, ["groesse-aendern"]);
    assert.equal((await client.listPrompts()).prompts.length, 6);
    assert.match((await client.getPrompt({ name: "look_up", arguments: { question: "Wo?" } })).messages[0].content.text, /Wo\?/);

    assert.equal((await call("forget", { slug: "groesse-aendern" })).status, "trashed");
    assert.equal((await client.callTool({ name: "get", arguments: { slug: "groesse-aendern" } })).isError, true);
  });
}
