// Calls from the playground, and how their answers are shown.
import assert from "node:assert/strict";

import { accessibilityFaults, texts } from "./harness.js";
import { field, inspectorTest, isReady, pick, press } from "./inspector.js";
import { scripted, send, shows, testServer, visit } from "./inspector.js";

const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;
const two = { servers: scripted(["a", "b"]) };

inspectorTest(
  "one call goes to all, and the answers are grouped, with the difference marked",
  { servers: scripted(["a", "b", "c"]) },
  async (page) => {
    await shows(page.locator(".catalog"), "only a, c");
    // By keyboard alone.
    await page.keyboard.press("/");
    await page.keyboard.type("gree");
    assert.deepEqual(await texts(page, ".catalog code"), ["greet"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await field(page, "who").and(page.locator(":focus")).waitFor();
    await page.keyboard.type("Ada");
    await page.keyboard.press("Control+Enter");
    await shows(page, "3 servers, 2 different answers");
    assert.deepEqual(await texts(page, ".answer > pre"), ['"Hello, Ada!"', '"Hi, Ada!"']);
    assert.deepEqual(await texts(page, ".difference pre mark"), ["Hello", "Hi"]);

    await field(page, "Search").fill("");
    await pick(page, "rare");
    await shows(await send(page), "b not run: the server does not list this tool");
    await pick(page, "picture");
    const image = (await send(page)).locator("img");
    assert.equal(await image.evaluate((img) => img.decode().then(() => img.naturalWidth)), 1);
    await pick(page, "touch");
    await shows((await send(page)).locator(".difference"), "touched");
  },
);

inspectorTest("a form follows its schema, and raw JSON goes as it is", two, async (page) => {
  await pick(page, "order");
  await field(page, "name").fill("Ada");
  await press(page, "Set friend");
  await field(page.getByRole("group", { name: "friend" }), "name").fill("Bo");
  await press(page, "Add to tags");
  await page.keyboard.type("red");
  await field(page, "Form of delivery").selectOption("pickup");
  await field(page, "hour").fill("9.0");
  await field(page, "count").fill("0");
  await shows(page, "at /count: the value is less than the minimum of 1");
  assert.deepEqual(await texts(page, ".invalid label"), ["count"]);
  await field(page, "count").fill("9007199254740993");
  const sent =
    '{"customer":{"name":"Ada","friend":{"name":"Bo"}},"size":"large","count":9007199254740993,' +
    '"tags":["red"],"delivery":{"by":"pickup","hour":9.0}}';
  await shows(await send(page), sent);
  await press(page, "JSON");
  await press(page, "Form");
  assert.equal(await field(page, "hour").inputValue(), "9.0");

  await press(page, "JSON");
  await field(page, "Raw JSON").fill('{"size": 1e2, "size": []}');
  await shows(page.locator(".verdict"), "invalid");
  await shows(await send(page), '{"size": 1e2, "size": []}');
  await press(page, "Form");
  await shows(page, "The form cannot hold this text.");
});

inspectorTest(
  "resources, templates and prompts are read, and a stateless server's question answered",
  { servers: { x: testServer(), y: testServer() } },
  async (page) => {
    await pick(page, "test://greeting");
    await shows(await send(page, "Read"), "Hello from a resource");
    await pick(page, "test://echo/{text}");
    await field(page, "text").fill("a b");
    await shows(await send(page, "Read"), "a%20b");
    await pick(page, "greet");
    await field(page, "name").fill("Ada");
    await shows(await send(page, "Get"), "Hello, Ada!");
    await pick(page, "ask");
    await field(page, "method").fill("elicitation/create");
    await field(page, "params").fill('{"message": "Sure?", "requestedSchema": {"type": "object"}}');
    await press(page, "Call");
    await shows(page, /[xy], [xy] ask you/);
    await press(page, "Decline");
    await shows(page.locator(".answer"), "decline");

    await visit(page, "Connections");
    const x = page.getByRole("region", { name: "x", exact: true });
    await shows(x, "2026-07-28 over stdio");
    await x.getByRole("combobox").selectOption("2025-06-18");
    await press(x, "Restart");
    await shows(x, "2025-06-18 over stdio");
  },
);

inspectorTest("progress streams in, a call is cancelled, and the log tells", two, async (page) => {
  await pick(page, "stall");
  await press(page, "Call");
  await shows(page.locator(".progress"), "1 / 4 · first quarter");
  await press(page, "Cancel");
  await shows(page, "a, b not run: the call was cancelled");

  await press(page, "Log");
  await field(page, "Filter").fill("notifications/cancelled");
  await shows(page.locator(".log"), /^2 of \d+ messages/);
  await field(page, "Server").selectOption("b");
  await field(page, "Filter").fill("tools/list");
  assert.match((await texts(page, ".log-row .duration")).at(-1), /\d m?s$/);
  await field(page, "Messages").press("End");
  await press(page, "Copy message");
  await shows(page, "Copied.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(JSON.parse(copied).result.tools[0].name, "greet");
});

inspectorTest("markup stays text, and a server's death is told", two, async (page, { stop }) => {
  await pick(page, MARKUP);
  assert.deepEqual(await texts(page, ".description"), [`The tool ${MARKUP}.`]);
  await shows((await send(page)).locator("pre"), MARKUP);
  await press(page, "Log");
  assert.equal(await page.locator("img, b").count(), 0);
  await visit(page, "Connections");
  await shows(page.locator(".stderr"), MARKUP);
  await shows(page, "<b>server a</b> 1.2.3");
  assert.equal(await page.locator("img, b").count(), 0);

  await visit(page, "Playground");
  await pick(page, "die");
  await shows(await send(page), "crash");
  await shows(page.getByRole("alert"), "b is down: the server exited with status 7");
  await press(page, "Restart");
  await isReady(page, "b");
  assert.deepEqual(await stop(), [0, null]);
  await shows(page.getByRole("alert"), "parity does not answer");
});

inspectorTest(
  "1,000 tools, a 10 MB answer and 10,000 log lines leave the page small",
  { servers: scripted(["a", "b"], "1000") },
  async (page) => {
    await shows(page, "Tools · 1,012");
    await field(page, "Search").fill("extra_999");
    await pick(page, "extra_999");
    await shows(await send(page), "extra 999");
    await field(page, "Search").fill("");
    await pick(page, "huge");
    const answers = await send(page);
    assert.deepEqual(await texts(answers, ".difference pre mark"), ["a", "b"]);
    await answers.getByText("Whole reply").first().click();
    const link = await answers.getByRole("link").first().getAttribute("href");
    const whole = await (await fetch(new URL(link, page.url()))).json();
    assert.equal(whole.content[0].text.length, 10_000_001);

    await press(page, "Log");
    await pick(page, "chatter");
    await field(page, "b").uncheck();
    await send(page);
    await shows(page.locator(".log-row"), "line 10000.");
    assert.ok((await page.locator("*").count()) < 3000);
    await field(page, "Filter").fill("line 4321.");
    await shows(page, /^1 of 10,0\d\d messages/);
  },
);

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 380],
]) {
  const browser = { colorScheme, viewport: { width, height: 800 } };
  inspectorTest(
    `axe finds nothing: ${colorScheme}, ${width} px`,
    { ...two, browser },
    async (page) => {
      const scan = async () => {
        assert.deepEqual(await accessibilityFaults(page), []);
        const spills = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).length;
        assert.equal(await page.locator("html, .stage, .detail, dialog").evaluateAll(spills), 0);
      };
      await pick(page, "order");
      await press(await send(page), "Add to dashboard");
      await scan();
      await press(page, "Add");
      await pick(page, "greet");
      await send(page);
      await press(page, "Log");
      await scan();
      await press(page, "Log");
      for (const [view, text] of [
        ["Dashboards", "agree"],
        ["Runs", "None yet."],
        ["Connections", "over stdio"],
      ]) {
        await visit(page, view);
        await shows(page, text);
        await scan();
      }
    },
  );
}
