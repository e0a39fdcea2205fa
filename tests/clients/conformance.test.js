import assert from "node:assert/strict";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { MODULES, listen, run, startMunin } from "./support/munin.js";

// The other scenarios need the suite's own fixture tools, resources and prompts.
const SUITES = {
  "2025-11-25": {
    suite: "conformance-2025",
    scenarios: ["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection"],
  },
  "2026-07-28": {
    suite: "@modelcontextprotocol/conformance",
    scenarios: ["tools-list", "resources-list", "prompts-list", "completion-complete", "http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams"],
  },
};

/** The suite cannot send a key, so a proxy adds it and passes everything else on as it came. */
function withKey(url, key) {
  return createServer((request, response) => {
    const headers = [...request.rawHeaders, "Authorization", `Bearer ${key}`];
    const upstream = forward(url + request.url, { method: request.method, headers, setHost: false }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(upstream.on("error", () => response.destroy()));
  });
}

for (const [revision, { suite, scenarios }] of Object.entries(SUITES)) {
  test(`conformance with ${revision}`, async (t) => {
    const munin = await startMunin(t);
    const url = await listen(t, withKey(munin.url, await munin.key("suite")));
    for (const scenario of scenarios) {
      await t.test(scenario, async () => {
        const args = ["server", "--url", `${url}/mcp`, "--scenario", scenario, "--spec-version", revision];
        const { stdout } = await run(process.execPath, [join(MODULES, suite, "dist/index.js"), ...args], { cwd: munin.folder("results") });
        assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
      });
    }
  });
}
