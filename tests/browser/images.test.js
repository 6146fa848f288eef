import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { accessibilityFaults, pageTest, report, scratch, texts } from "./harness.js";

const base64 = (name) =>
  readFileSync(new URL(`../../fixtures/images/${name}`, import.meta.url), "base64");
const against = (name) => ({
  name,
  input: { all: { image: base64("scene.png") }, c: { image: base64(name) } },
});
writeFileSync(
  join(scratch, "images.yaml"),
  JSON.stringify({ tool: "say", cases: ["dot.png", "patch.png", "narrow.png"].map(against) }),
);
const servers = ["a", "b", "c"].flatMap((id) => ["--server", `${id}=node server.mjs ${id}`]);
const compared = report("images", 1, ["test", "images.yaml", ...servers]);

/** What the frame of each whole image surrounds, in that image's pixels on the screen. */
const frames = (page) =>
  page.locator(".picture svg:first-child").evaluateAll((views) =>
    views.map((view) => {
      const image = view.querySelector("image").getBoundingClientRect();
      const frame = view.querySelector(".frame").getBoundingClientRect();
      const scale = image.width / 64;
      const middle = [frame.x + frame.width / 2 - image.x, frame.y + frame.height / 2 - image.y];
      return middle.map((value) => Math.round((value / scale) * 2) / 2);
    }),
  );

pageTest("shows images side by side, with the changed pixels framed", async (open) => {
  const page = await open(compared(), { case: "say/patch.png" });
  const [left, right] = await page.locator(".picture").all();
  const boxes = [await left.boundingBox(), await right.boundingBox()];
  assert.ok(boxes[0].y === boxes[1].y && boxes[0].x + boxes[0].width <= boxes[1].x);
  assert.deepEqual(await frames(page), [
    [13, 32],
    [13, 32],
  ]);
  assert.deepEqual(await texts(right, "figcaption"), ["Changed: 6×4 at (10, 30)"]);
  const shown = (figure) => figure.locator("image").first().getAttribute("href");
  assert.equal(await shown(left), `data:image/png;base64,${base64("scene.png")}`);
  assert.equal(await shown(right), `data:image/png;base64,${base64("patch.png")}`);
  assert.deepEqual(await accessibilityFaults(page), []);
});

pageTest("gives one changed pixel a close-up", async (open) => {
  const page = await open(compared(), { case: "say/dot.png" });
  assert.deepEqual((await frames(page))[1], [40.5, 9.5]);
  assert.equal(await page.getByRole("img", { name: "Close-up of 1×1 at (40, 9)" }).count(), 2);
});

pageTest("frames nothing in images of two sizes", async (open) => {
  const page = await open(compared(), { case: "say/narrow.png" });
  assert.equal(await page.getByRole("img", { name: /^6[34]×48 image$/ }).count(), 2);
  assert.equal(await page.locator(".picture .frame").count(), 0);
});
