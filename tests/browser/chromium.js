import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const NO_CHROMIUM = "no Chromium: put it on PATH, or name it in CHROMIUM";

export const executablePath =
  process.env.CHROMIUM ?? onPath(["chromium", "chromium-browser", "google-chrome"]);

/** @param {string[]} names */
function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
