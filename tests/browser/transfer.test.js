// Import by upload and export by download.

import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertSound, button, launch, link, logIn, newAgent, openTab, sees, startMunin, team } from "./support.js";

let munin, browser, call;
before(async () => {
  munin = await startMunin({ prepare: team });
  browser = await launch();
  call = newAgent(munin, "agent");
});
after(async () => {
  await browser.close();
  await munin.stop();
});

const file = (name, text) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(text) });

async function open(options, user = "admin") {
  const page = await openTab(browser, options);
  await logIn(page, munin.url, user);
  await page.goto(`${munin.url}/p/team/transfer`);
  return page;
}

async function upload(page, files) {
  await page.setInputFiles("[type=file]", files);
  await Promise.all([page.waitForURL(/transfer\/./), page.click("#upload button")]);
}

test("a preview writes nothing, and the report says what went in and what did not", async () => {
  const page = await open();
  await assertSound(page);
  await upload(page, [
    file("deploy.md", "# Deploy <img src=x onerror=alert(1)>\nSee [logs](logs.md)."),
    file("logs.md", "# Logs"),
    file("rows.jsonl", '{"title":"Größe","content":"x"}\n{"title":"Cut'),
  ]);
  await sees(page, "would create or update 3 entries");
  await sees(page, "rows.jsonl, line 2");
  await assertSound(page);
  assert.equal((await call("list", {})).total, 0);

  await button(page, "Import now").click();
  await sees(page, "3 entries were created or updated");
  await assertSound(page);
  await page.getByRole("link", { name: "Problem 1" }).click();
  await page.waitForURL(/only=problem/);
  assert.equal(await page.locator(".outcomes li").count(), 1);
  assert.deepEqual((await call("get", { slug: "deploy" })).links, ["logs"]);
});

test("an edit and a credential are passed only after a preview of just that", async () => {
  const page = await open();
  await call("remember", { slug: "logs", title: "Logs", content: "An agent's." });
  const key = munin.run("key", "create", "team", "spare", "--role", "read");
  await upload(page, [file("logs.md", "# Logs\nNew."), file("access.md", key)]);
  await sees(page, "was edited since the last import");
  await sees(page, "looks like a credential");
  assert.ok(!(await page.content()).includes(key));

  await page.check("[name=overwrite]");
  await page.check("[name=allow_secrets]");
  await button(page, "Import now").click();
  await sees(page, "would create or update 2 entries");
  assert.equal((await call("get", { slug: "logs" })).content, "An agent's.");
  await button(page, "Import now").click();
  await sees(page, "2 entries were created or updated");
  assert.equal((await call("get", { slug: "logs" })).content, "# Logs\nNew.");
});

test("a long import shows its progress, and its export goes into another project", async () => {
  const page = await open();
  const rows = Array.from({ length: 2000 }, (_, number) => `Row ${number};Text`);
  await upload(page, [file("rows.csv", ["Titel;Inhalt", ...rows].join("\r\n"))]);
  await button(page, "Import now").click();
  await page.locator("#import-progress progress[max='2000']").waitFor();
  await sees(page, /2,?000 entries were created/);

  await link(page, "Import more").click();
  await page.check("[name=history]");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download zip").click()]);
  const zip = join(munin.folder, download.suggestedFilename());
  await download.saveAs(zip);
  munin.run("project", "create", "copy");
  munin.run("member", "add", "copy", "admin", "--role", "write");
  await page.goto(`${munin.url}/p/copy/transfer`);
  await upload(page, zip);
  await sees(page, /would create or update 2,?003 entries/);
  await button(page, "Discard").click();
  await sees(page, "The upload was discarded");
});

test("it works in German on a phone, and without script", async () => {
  const phone = await open({ locale: "de-DE", colorScheme: "dark", viewport: { width: 360, height: 740 } });
  await assertSound(phone);
  await upload(phone, [file(`${"lang".repeat(40)}.csv`, "Name;Text\n"), file("a.md", "---\ndate: 01/02/2025\n---\n")]);
  await sees(phone, "kein eindeutiges Datum");
  await assertSound(phone);

  const page = await open({ javaScriptEnabled: false });
  await page.check("[name=split]");
  await upload(page, [file("CLAUDE.md", "## Tests\nRun them.\n## Style\nBe brief.")]);
  await Promise.all([page.waitForEvent("load"), button(page, "Import now").click()]);
  while ((await page.textContent("h1")) === "Importing") await page.reload();
  await sees(page, "2 entries were created");
});

test("too much is refused before it is sent", async () => {
  const page = await open();
  const large = join(munin.folder, "large.zip");
  writeFileSync(large, "");
  truncateSync(large, 65 * 1024 * 1024);
  await page.setInputFiles("[type=file]", large);
  assert.match(await page.locator("[type=file]").evaluate((input) => input.validationMessage), /64 MiB at most/);
});

test("an upload is its uploader's alone, and a reader may only export", async () => {
  const page = await open();
  await upload(page, [file("private.md", "Not imported.")]);
  for (const [user, role, status] of [["writer", "write", 404], ["reader", "read", 403]]) {
    munin.run("user", "create", user, "--password-stdin");
    munin.run("member", "add", "team", user, "--role", role);
    const { request } = await open({}, user);
    assert.equal((await request.get(page.url())).status(), status);
    assert.equal((await request.post(page.url(), { form: { action: "import" } })).status(), status);
    const sent = await request.post(`${munin.url}/p/team/transfer`, { multipart: { split: "true" } });
    assert.equal(sent.status(), role === "read" ? 403 : 422);
    assert.equal((await request.get(`${munin.url}/p/team/export.zip`)).headers()["content-type"], "application/zip");
  }
  for (const path of ["transfer", "export.zip"]) {
    const response = await fetch(`${munin.url}/p/team/${path}`, { redirect: "manual" });
    assert.match(response.headers.get("location"), /^\/login/);
  }
  assert.equal((await call("get", { slug: "private" })).code, "not_found");
});
