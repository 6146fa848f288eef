// A stand-in for the downloads of a GitHub release, with files that release.yml's own lines pack.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const WORKFLOW = readFileSync(
  new URL("../../.github/workflows/release.yml", import.meta.url),
  "utf8",
);
const COLLECT = /name: Collect the binary\n +run: \|\n((?: {10}.*\n)+)/.exec(WORKFLOW)[1];
const SUM = /^.*>SHA256SUMS$/m.exec(WORKFLOW)[0];

export const PLATFORMS = Array.from(
  WORKFLOW.matchAll(/platform: (?<platform>[\w-]+), .* target: (?<target>[\w-]+)/g),
  ({ groups }) => groups,
);

// `binary` gives the text of the program for a target.
export function packRelease(folder, binary) {
  const dist = join(folder, "dist");
  const shell = (script, variables) =>
    execFileSync("bash", ["--norc", "-ec", script], {
      cwd: folder,
      env: { PATH: process.env.PATH, ...variables },
    });
  mkdirSync(dist, { recursive: true });
  for (const name of ["LICENSE", "dist/a.whl", "dist/a.tgz"]) writeFileSync(join(folder, name), "");
  for (const { platform, target } of PLATFORMS) {
    const built = join(folder, "target", target, "dist");
    const name = platform.startsWith("win32") ? "parity.exe" : "parity";
    mkdirSync(built, { recursive: true });
    writeFileSync(join(built, name), binary(target), { mode: 0o755 });
    shell(COLLECT, { PLATFORM: platform, TARGET: target });
  }
  shell(SUM);
  return new Map(readdirSync(dist).map((name) => [name, readFileSync(join(dist, name))]));
}

// In place of its bytes, a file may have an HTTP status or "hang up".
export async function startReleases(t, prefix, files) {
  const requests = [];
  const server = createServer(({ url, socket }, response) => {
    if (url.startsWith("/storage/")) {
      const file = files.get(url.slice("/storage/".length));
      if (file === "hang up") return socket.destroy();
      return typeof file === "number" ? response.writeHead(file).end() : response.end(file);
    }
    requests.push(url);
    const name = url.slice(prefix.length);
    if (!url.startsWith(prefix) || !files.has(name))
      return response.writeHead(404).end("Not Found");
    // GitHub redirects each download.
    response.writeHead(302, { location: `/storage/${name}` }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, files, requests };
}
