// The real clients. Each is told here only where its model is; `munin connect` does the rest.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { startModel } from "./model.js";
import { MODULES, MUNIN, run } from "./munin.js";

const CLIENTS = {
  "claude-code": {
    converse: (model, prompt, { cwd, env }) =>
      run(join(MODULES, "@anthropic-ai/claude-code-linux-x64/claude"), ["-p", prompt], {
        cwd,
        env: {
          ...env,
          ANTHROPIC_BASE_URL: model,
          ANTHROPIC_API_KEY: "dummy",
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
          DISABLE_AUTOUPDATER: "1",
          DISABLE_TELEMETRY: "1",
        },
      }),
    // What a person does by answering "yes" on the first start in a folder.
    trust: ({ cwd, env }) =>
      writeFileSync(join(env.HOME, ".claude.json"), JSON.stringify({ projects: { [cwd]: { hasTrustDialogAccepted: true } } })),
  },
  opencode: {
    converse(model, prompt, { cwd, env }) {
      const provider = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${model}/v1`, apiKey: "dummy" }, models: { m: {} } };
      const config = { provider: { script: provider }, model: "script/m", share: "disabled", autoupdate: false };
      const quiet = { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" };
      const variables = { ...env, ...quiet, OPENCODE_CONFIG_CONTENT: JSON.stringify(config) };
      return run(join(MODULES, "opencode-linux-x64/bin/opencode"), ["run", prompt], { cwd, env: variables });
    },
  },
  cline: {
    lastSteps: [["submit_and_exit", { summary: "The script has run to its end.", verified: true }]],
    async converse(model, prompt, { cwd, env }) {
      const cline = join(MODULES, "@cline/cli-linux-x64/bin/cline");
      const quiet = { CLINE_NO_AUTO_UPDATE: "1", CLINE_TELEMETRY_DISABLED: "1" };
      const options = { cwd, env: { ...env, ...quiet, CLINE_SESSION_BACKEND_MODE: "local" } };
      await run(cline, ["auth", "-p", "openai-compatible", "-k", "dummy", "-m", "m", "-b", `${model}/v1`], options);
      return run(cline, [prompt], options);
    },
  },
};

/** Connects a client, with a key named after it, in the repository that all clients share. */
export async function connect(test, munin, name, flags = []) {
  const { converse, trust, lastSteps = [] } = CLIENTS[name];
  const place = { cwd: munin.folder("repo"), env: { HOME: munin.folder("home"), DO_NOT_TRACK: "1" } };
  await run("git", ["init", "-q"], place);
  trust?.(place);

  const key = await munin.key(name);
  const { stdout } = await run(MUNIN, ["connect", name, "--url", munin.url, ...flags], { ...place, env: { ...place.env, MUNIN_KEY: key } });
  const variable = /export (\w+)=/.exec(stdout)?.[1];
  if (variable) place.env[variable] = key;

  return async (prompt, script) => {
    const model = await startModel(test, [...script, ...lastSteps]);
    await converse(model.url, prompt, place);
    return model;
  };
}
