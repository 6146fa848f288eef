import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { accessibilityFaults, navigate, pageTest, report, scratch, texts } from "./harness.js";

const servers = (...ids) => ids.flatMap((id) => ["--server", `${id}=node server.mjs ${id}`]);
const compared = report("compared", 1, ["test", "spec.yaml", ...servers("a", "b", "c")]);
const single = report("single", 0, ["test", "many.yaml", ...servers("a")]);
const stopped = report("stopped", 1, ["test", "spec.yaml", "--fail-fast", ...servers("a", "c")]);
const validated = report("validated", 3, ["validate", "a=node server.mjs a", "gone=node none.mjs"]);

const manyCases = Array.from({ length: 250 }, (_, n) => ({
  name: `n${n}`,
  input: { all: { text: `answer ${n}` } },
}));
writeFileSync(
  join(scratch, "many.yaml"),
  JSON.stringify({ tool: "say", category: "text", cases: manyCases }),
);

const listed = async (page) =>
  (await texts(page, ".case-name")).map((id) => id.replace("say/", ""));
const fragment = (page) =>
  Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const openCase = (open, name, options) => open(compared(), { case: `say/${name}` }, options);

pageTest("leads with the verdict and the cases that need attention", async (open) => {
  const page = await open(compared(), { tab: "cases" });
  assert.match(await page.locator("h1").textContent(), /Failed$/);
  assert.deepEqual((await texts(page, ".counts li")).slice(0, 6), [
    "13 cases",
    "8 diverge",
    "1 fails",
    "3 agree",
    "1 accepted",
    "1 has a skip",
  ]);
  const names = await listed(page);
  assert.deepEqual(
    [names.length, names[0], names.at(-1)],
    [9, "differs in a word", "fails everywhere"],
  );
  assert.deepEqual(await texts(page.locator(".line").first(), ".verdict, .result"), [
    "≠diverge",
    " group A✓passed",
    " group A✓passed",
    " group B✓passed",
  ]);
  assert.equal(
    await page.locator(".facts").first().textContent(),
    'text · value at $.text: a, b "the quick brown fox" ≠ c "the quick red fox"',
  );
  assert.match(await page.locator(".alert.bad").textContent(), /Stale.*No longer true/s);
});

pageTest("warns of a run that stopped early", async (open) => {
  const warnings = async (url) => (await open(url)).getByText("This run is incomplete").count();
  assert.deepEqual([await warnings(stopped()), await warnings(compared())], [1, 0]);
});

pageTest("keeps filter, search and sort in the URL", async (open) => {
  const page = await open(compared(), { tab: "cases" });
  await navigate(page, () => page.getByRole("link", { name: /^All/ }).click());
  await navigate(page, () => page.getByLabel("Category").selectOption("data"));
  await navigate(page, () => page.getByLabel("Order").selectOption("name"));
  for (const search of ["DIFF", "DIFFERS in"]) {
    await navigate(page, () => page.getByLabel("Search cases").fill(search));
  }
  assert.deepEqual(fragment(page), {
    tab: "cases",
    show: "all",
    category: "data",
    sort: "name",
    q: "DIFFERS in",
  });

  await page.reload();
  assert.deepEqual(await listed(page), ["differs in a large number", "differs in type"]);
  assert.equal(await page.getByLabel("Category").inputValue(), "data");

  await navigate(page, () => page.goBack());
  assert.equal((await listed(page)).length, 4);
  assert.equal(await page.getByLabel("Search cases").inputValue(), "");
});

pageTest("filters by preset, kind and server", async (open) => {
  const page = await open(compared(), { tab: "cases" });
  for (const [view, names] of [
    [{ show: "failing" }, ["fails everywhere"]],
    [{ show: "accepted" }, ["is excused"]],
    [{ show: "cosmetic" }, ["words an error differently"]],
    [{ show: "skipped" }, ["is skipped"]],
    [{ kind: "files" }, ["leaves another file"]],
    [{ show: "diverging", category: "text", server: "b" }, ["differs unseen"]],
    [{ show: "failing", case: "say/agrees" }, ["agrees", "fails everywhere"]],
    [{ q: "nothing says this" }, []],
  ]) {
    await navigate(page, () => page.goto(`${compared()}#${new URLSearchParams(view)}`));
    assert.deepEqual(await listed(page), names, JSON.stringify(view));
  }
});

pageTest("works by keyboard", async (open) => {
  const page = await open(compared(), { tab: "cases" });
  const press = (key) => page.keyboard.press(key);
  await press("/");
  await navigate(page, () => page.keyboard.insertText("differs"));
  for (let control = 0; control < 5; control++) await press("Tab");
  assert.equal(await focused(page), "say/differs in a word");

  await press("ArrowDown");
  await navigate(page, () => press("Enter"));
  assert.equal(fragment(page).case, "say/differs unseen");
  assert.equal(await focused(page), "say/differs unseen");

  await press("Tab");
  assert.equal(await page.locator(".case :focus").count(), 1);
  await navigate(page, () => press("Escape"));
  assert.equal(await page.locator(".case").count(), 0);
  assert.equal(await focused(page), "say/differs unseen");
});

pageTest("highlights the words that differ, and shows what is invisible", async (open) => {
  assert.deepEqual(await texts(await openCase(open, "differs in a word"), "mark"), [
    "brown",
    "red",
  ]);

  const unseen = await openCase(open, "differs unseen");
  assert.deepEqual(await texts(unseen, "mark .character"), ["CR", "NBSP"]);
  assert.equal(await unseen.locator("mark .newline").count(), 1);

  const accent = await openCase(open, "differs in an accent");
  assert.deepEqual(await texts(accent, "mark"), ["caf\u00e9", "cafeU+0301"]);

  const long = await openCase(open, "differs far in");
  assert.deepEqual(await texts(long, "mark"), ["needle", "thread"]);
  assert.match(await long.locator(".difference .gap").first().textContent(), /bytes left out/);
});

pageTest("keeps types and numbers exact", async (open) => {
  const values = async (name) =>
    texts(await openCase(open, name), ".difference .column > :last-child");
  assert.deepEqual((await values("differs in type")).sort(), ['"5"', "5", "absent", "null"]);
  assert.deepEqual(await values("differs in a large number"), [
    "9007199254740993",
    "9007199254740992",
    "2.0",
  ]);
});

pageTest("shows a failure once, with both values and its line", async (open) => {
  const page = await openCase(open, "fails everywhere");
  assert.deepEqual(await texts(page, ".failure .server-name"), ["a", "b", "c"]);
  assert.deepEqual(await texts(page, ".failure mark"), ["morning", "night"]);
  assert.match(
    await page.locator(".failure .source").textContent(),
    /spec\.yaml:\d+.*good morning/,
  );
});

pageTest("shows the files that each server left behind", async (open) => {
  const page = await openCase(open, "leaves another file");
  assert.deepEqual(await texts(page, ".difference mark"), ["first", "second"]);
  await page.locator(".answers summary", { hasText: "out.txt" }).last().click();
  assert.equal(await page.locator(".answers details pre").textContent(), '"second"');
});

pageTest("shows cosmetic differences only on request", async (open) => {
  const page = await openCase(open, "words an error differently");
  assert.equal(await page.locator(".difference").count(), 0);
  await navigate(page, () => page.getByRole("button", { name: /Show 1 cosmetic/ }).click());
  assert.deepEqual(await texts(page, ".difference .headline strong"), ["wording"]);
});

pageTest("copies the rerun command and the accept entry", async (open) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await openCase(open, "differs in a word", { permissions });
  const copy = async (what) => {
    await page.getByRole("button", { name: `Copy ${what}` }).click();
    await page.getByRole("button", { name: `Copied ${what}` }).waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  assert.match(await copy("the command"), /^parity test .*differs in a word/);
  await page.getByText("Accept this difference").click();
  assert.match(
    await copy("the accept entry"),
    /^- \{ case: say\/differs in a word, implementations: \[c\], .*value: the quick red fox,/s,
  );
});

pageTest("keeps a server's markup as text", async (open) => {
  const page = await openCase(open, "sends markup");
  for (const summary of await page.locator("summary").all()) await summary.click();
  for (const markup of [
    "</script><img src=x onerror=alert(1)><!--",
    "<script>alert(2)</script>",
    "<h1>stray</h1>",
    "<i>server a</i>",
  ]) {
    await page.getByText(markup).first().waitFor();
  }
  assert.equal(await page.locator("img, b, i, main h1, main script").count(), 0);
});

pageTest("forbids any other style, script or image", async (open, problems) => {
  const page = await open(compared(), { tab: "cases" });
  const refused = await page.evaluate(async () => {
    const refusal = (attempt) =>
      new Promise((done) => {
        addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective), {
          once: true,
        });
        attempt();
      });
    const append = (tag, text) => () => {
      const element = document.createElement(tag);
      element.append(text);
      document.body.append(element);
    };
    return [
      await refusal(append("style", "p {}")),
      await refusal(() => (new Image().src = "none.png")),
      await refusal(append("script", "window.ran = true")),
      window.ran,
    ];
  });
  assert.deepEqual(refused, ["style-src-elem", "img-src", "require-trusted-types-for", undefined]);
  problems.length = 0;
});

pageTest("lists schema differences and findings, and links charts to cases", async (open) => {
  const page = await open(compared(), { tab: "schemas" });
  assert.deepEqual(await texts(page, ".difference pre"), ['"number"', '"string"']);

  await navigate(page, () => page.getByRole("link", { name: /^Rules/ }).click());
  assert.match(await page.locator(".finding").first().textContent(), /error.*Fix: /s);

  await navigate(page, () => page.getByRole("link", { name: "Charts" }).click());
  assert.deepEqual(await texts(page.locator(".chart li", { hasText: /^data/ }), ".key"), [
    "3 diverge",
    "1 failed",
  ]);
  await navigate(page, () => page.getByRole("link", { name: "data", exact: true }).click());
  assert.equal((await listed(page)).length, 4);
});

pageTest("pages a long run of one server", async (open) => {
  const page = await open(single());
  assert.match(await page.locator("h1").textContent(), /Passed$/);
  assert.deepEqual(await texts(page, "thead th"), ["Case", "a", "Time"]);
  await navigate(page, () => page.getByRole("button", { name: "Next" }).click());
  assert.deepEqual(
    await listed(page),
    manyCases.slice(100, 200).map(({ name }) => name),
  );

  const linked = await open(single(), { case: "say/n234" });
  assert.equal((await listed(linked))[0], "n200");
  assert.deepEqual(await texts(linked, ".answers pre"), ['"answer 234"']);
});

pageTest("shows a validation, and why a server did not start", async (open) => {
  const page = await open(validated());
  assert.deepEqual(await texts(page, "h2"), ["Findings", "Rule coverage"]);
  assert.match(await page.locator(".server").last().textContent(), /unavailable.*none\.mjs/s);
  assert.deepEqual(await accessibilityFaults(page), []);
});

pageTest("follows the system's theme until one is chosen", async (open) => {
  const page = await open(compared(), {}, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(15, 18, 23)");
  await page.getByLabel("Theme").selectOption("light");
  assert.equal(await background(), "rgb(246, 247, 249)");
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 1280],
  ["light", 360],
]) {
  pageTest(`is accessible and fits, ${colorScheme} at ${width} px`, async (open) => {
    const page = await open(
      compared(),
      { tab: "cases" },
      { colorScheme, viewport: { width, height: 800 } },
    );
    for (const hash of [
      "show=all&case=say/differs unseen",
      "show=failing&case=say/fails everywhere",
      "tab=schemas",
      "tab=rules",
      "tab=charts",
    ]) {
      await navigate(page, () => page.evaluate((hash) => (location.hash = hash), hash));
      assert.deepEqual(await accessibilityFaults(page), [], hash);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, hash);
    }
  });
}

pageTest(
  "a run that diverges opens on its causes, each of which leads to its cases",
  async (open) => {
    const page = await open(compared());
    const first = page.locator("section.cause").first();
    assert.match(await first.getByRole("heading").innerText(), /say/);
    await first.getByText(/^\d+ cases?$/).click();
    await navigate(page, () => first.getByRole("link").first().click());
    await page.locator("tbody.open").waitFor();
  },
);
