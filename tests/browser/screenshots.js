// Draws the pictures in docs/images: bash .ci/isolated node tests/browser/screenshots.js

import { fileURLToPath } from "node:url";
import { fillProject } from "./sample.js";
import { launch, logIn, openTab, startMunin, team } from "./support.js";

const munin = await startMunin({ prepare: team });
const browser = await launch();
try {
  const page = await openTab(browser, { viewport: { width: 1200, height: 740 } });
  await logIn(page, munin.url);
  await fillProject(munin, page);
  for (const [name, path, colorScheme] of [
    ["review", "/review", "light"],
    ["entries", "", "light"],
    ["entry", "/e/release-process", "dark"],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.goto(`${munin.url}/p/team${path}`);
    await page.screenshot({ path: fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url)) });
  }
} finally {
  await browser.close();
  await munin.stop();
}
