// Drives each view of the inspector in Chromium: node inspector.mjs PROGRAM CHROMIUM

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { day } from "./log.mjs";

const MARKUP = `<script>window.pwned=1</script><img src=x onerror="window.pwned=1">`;
const [program, executablePath] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "inspector-"));

const filler = (_, index) =>
  `[[skills]]\nname = "filler_${index}"\ndescription = "Fill place ${index}."\nread_only = true\ncommand.run = ["true"]\n`;
writeFileSync(
  join(folder, "skills.toml"),
  `[agents.ada]
scopes = ["files"]
[agents.bob]
read_only = true
pins.markup = "^1"
${["1.0.0", "2.0.0"]
  .map(
    (version) => `[[skills]]
name = "markup"
version = "${version}"
description = '''Forecast weather, wind and humidity in the sky. ${MARKUP}'''
examples = [{ utterance = '''${MARKUP}''', arguments = { text = '''${MARKUP}''', id = 9007199254740993, place = { city = "Wien", zip = "" } } }]
read_only = true
command = { run = ["cat"], json_in = true, json_out = true }
parameters.text = { type = "string", description = '''${MARKUP}''' }
parameters.id = { type = "integer", optional = true }
parameters.loud = { type = "boolean", optional = true }
parameters.place = { type = "object", optional = true, properties.city.type = "string", properties.zip.type = "string" }`,
  )
  .join("\n")}
[[skills]]
name = "vault"
description = "Empty the vault."
scopes = ["files"]
destructive = true
command.run = ["true"]
[[skills]]
name = "sky"
description = '''Forecast humidity, wind and weather. ${MARKUP}'''
command.run = ["touch", "touched"]
${Array.from({ length: 4000 }, filler).join("")}`,
);
const marked = {
  skill: MARKUP,
  version: undefined,
  class: "arguments",
  reason: "unknown_skill",
  summary: MARKUP,
  agent: MARKUP,
};
writeFileSync(
  join(folder, "audit.jsonl"),
  day([marked, { skill: "ancient", time: new Date(Date.now() - 8 * 864e5).toISOString() }]) +
    '{"format_version":1,"id":"to',
);

const server = spawn(program, ["inspect", "--config", "skills.toml", "--from", "audit.jsonl"], {
  cwd: folder,
  stdio: ["ignore", "pipe", "ignore"],
});
const [url] = await once(createInterface(server.stdout), "line");
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  server.kill("SIGKILL");
  rmSync(folder, { recursive: true });
});

/** Fails on any error of the page, any request that leaves it, any script that ran, and any overflow. */
function view(name, hash, drive) {
  for (const [width, colorScheme] of [
    [1280, "light"],
    [390, "dark"],
  ]) {
    test(`${name}, ${width} wide and ${colorScheme}`, async () => {
      const [page, faults] = [await browser.newPage({ viewport: { width, height: 800 }, colorScheme }), []];
      page.setDefaultTimeout(30_000);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on(
        "request",
        (request) => request.url().startsWith(url) || request.url().startsWith("data:") || faults.push(request.url()),
      );
      await page.goto(url + hash);
      const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
      const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
      await drive({ page, sees, press });
      const state = await page.evaluate(() => [
        window.pwned,
        document.querySelectorAll("body script, main img[src=x]").length,
        document.documentElement.scrollWidth,
      ]);
      assert.deepEqual([faults, state], [[], [undefined, 0, width]]);
      await page.close();
    });
  }
}

view("the catalogue", "", async ({ page, sees, press }) => {
  await sees(".tally", /^4,0\d\d skills/);
  assert.equal(await page.locator(".row").count(), 100);
  await page.locator(".row").last().scrollIntoViewIfNeeded();
  await page.locator(".row").nth(199).waitFor({ state: "attached" });
  await page.getByLabel("Search skills").fill("vault");
  await page.locator(".row", { hasText: "vault" }).click();
  await sees(".detail .badge", "destructive");
  await sees(".facts", "files");
  await page.goBack();
  await page.getByLabel("Search skills").fill("HUMIDITY mark");
  await sees(".tally", /^2 skills/);
  await page.locator(".row", { hasText: "2.0.0" }).click();
  await sees(".description", MARKUP);
  await sees(".facts", /skills\.toml:\d+.*\d+ tokens.*1\.0\.0/);
  await sees(".findings", "no-negative");
  await sees(".sent pre", '"function"');
  await press("Anthropic");
  await page.getByLabel("Strict").check();
  await sees(".sent pre", '"input_schema"');
  await sees(".sent .findings", "the strict tools of one request");
  await page.locator("#agent").selectOption("bob");
  await sees(".notice", "it gets version 1.0.0");
});

view("the playground", "#playground?skill=markup", async ({ page, sees, press }) => {
  await page.locator(".chip").click();
  await page.getByLabel("loud").selectOption("true");
  await press("Run");
  await sees(
    ".output",
    /"id": 9007199254740993,.*"loud": true,.*"city": "Wien",\s*"zip": \W{2}\}.*<script>window.pwned=1<\/script>/s,
  );
  await page.getByLabel("id", { exact: true }).fill("many");
  await press("Run");
  await sees(".output", "id: expected");
  await sees(".faulty", "id");
  await press("Raw text");
  await page.getByLabel("Arguments as text").fill("{'Text': 'hi', 'id': '7',}");
  await page.keyboard.press("Control+Enter");
  await sees(".repairs", /trailing comma.*text became a number|text became a number.*trailing comma/s);
  await press("Exact");
  await sees(".output", '{"id":7,"text":"hi"}');
});

view("a skill with effects", "#playground?skill=sky", async ({ page, sees, press }) => {
  rmSync(join(folder, "touched"), { force: true });
  await press("Run…");
  await press("Cancel");
  await sees(".answer", "It was not run.");
  assert.ok(!existsSync(join(folder, "touched")));
  await press("Run…");
  await press("Run it");
  await sees(".answer", "succeeded");
  assert.ok(existsSync(join(folder, "touched")));
  await page.locator("#agent").selectOption("bob");
  await sees(".notice", "not for the agent");
  await press("Run…");
  await sees(".output", "There is no tool named");
});

view("long results and tasks", "#playground?skill=numbers", async ({ page, sees, press }) => {
  await page.getByLabel("count").fill("1000");
  await press("Run");
  await press("Read more");
  await sees(".output", "999");
  await page.getByLabel("Skill", { exact: true }).fill("slow_compute");
  await page.keyboard.press("Tab");
  await sees(".field", "seconds");
  await press("Run");
  await press("Ask for the result");
  await sees(".output", '"succeeded"');
});

view("selection", "#selection", async ({ page, sees }) => {
  await page.getByLabel("A user's message").fill(`Is it windy, or humid? ${MARKUP}`);
  await sees(".picks li", MARKUP);
  assert.ok((await page.locator(".picks li", { hasText: "sky" }).locator("mark").allTextContents()).includes("humid"));
});

view("overlaps", "#overlaps", async ({ page, sees }) => {
  await sees(".side", MARKUP);
  const pair = page.locator(".card", { hasText: "Forecast humidity" }).first();
  assert.equal(await pair.locator("mark", { hasText: "weather" }).count(), 2);
});

view("usage", "#usage", async ({ page, sees, press }) => {
  await sees(".notice", "last line is cut short");
  await sees(".signals", /shipment_track.*up to 6 calls/);
  await sees(".signals", /points_balance.*a minute/);
  await sees(".signals", /order_get → order_search.*get_order → order_get/);
  await page.locator(".signals button", { hasText: MARKUP }).click();
  await page.locator("summary", { hasText: MARKUP }).click();
  await sees("details pre", "unknown_skill");
  await press("Close");
  await sees("tr", "ancient");
  await press("Day");
  await page.locator("tr", { hasText: "ancient" }).waitFor({ state: "detached" });
  await page.locator(".target").nth(9).hover();
  await sees(".tip", "succeeded");
  await page.locator(".target").nth(9).click();
  await sees(".drawer", /1 to \d+ of/);
  await press("Close");
  await page.locator("tr", { hasText: /order_search\s*2\.0\.0/ }).click();
  await sees(".legend", /1\.0\.0 p50.*2\.0\.0 p50/);
  await page.locator("tr", { hasText: "text to number" }).click();
  await sees(".drawer", /^limit.*1 to 50 of/);
  await press("Earlier");
  await sees(".drawer", "51 to 100");
  await press("Close");
});
