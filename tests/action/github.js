// A stand-in for the part of GitHub's REST API that deals with the comments of pull request 7.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const BOT = { login: "github-actions[bot]", type: "Bot" };
export const PERSON = { login: "author", type: "User" };
const USERS = { "Bearer workflow": BOT, "Bearer read-only": BOT, "Bearer personal": PERSON };

// Later pages go by the repository's id, as GitHub's do, so a client has to follow the link.
const LIST = /^\/(repos\/owner\/name|repositories\/99)\/issues\/7\/comments$/;
const ONE = /^\/repos\/owner\/name\/issues\/comments\/(\d+)$/;

export async function startGitHub(t) {
  const github = { url: "", comments: [], requests: [], afterListing: () => {} };
  let lastId = 3_000_000_000;
  github.add = (user, body) => {
    github.comments.push({ id: ++lastId, user, body });
    return github.comments.at(-1);
  };

  function list(query) {
    const size = Math.min(Number(query.get("per_page") ?? 30), 100);
    const page = Number(query.get("page") ?? 1);
    const last = Math.ceil(github.comments.length / size);
    const links = [
      ["prev", page - 1, page > 1],
      ["next", page + 1, page < last],
      ["last", last, page < last],
      ["first", 1, page > 1],
    ];
    const base = `${github.url}/repositories/99/issues/7/comments?per_page=${size}`;
    const link = links
      .filter(([, , applies]) => applies)
      .map(([name, number]) => `<${base}&page=${number}>; rel="${name}"`)
      .join(", ");
    const items = github.comments.slice((page - 1) * size, page * size);
    github.afterListing();
    return [200, items, link ? { link } : {}];
  }

  function answer({ method, url, headers }, sent) {
    const { pathname, searchParams } = new URL(url, github.url);
    const user = USERS[headers.authorization];
    const forbidden = [403, { message: "Resource not accessible by integration" }];
    if (!user) return [401, { message: "Bad credentials" }];
    if (pathname === "/user") return user === BOT ? forbidden : [200, user];
    if (method === "GET" && LIST.test(pathname)) return list(searchParams);
    if (headers.authorization === "Bearer read-only") return forbidden;
    const { body } = JSON.parse(sent);
    if (typeof body !== "string" || body.length > 65_536) return [422, { message: "Invalid" }];
    if (method === "POST" && LIST.test(pathname)) return [201, github.add(user, body)];
    const comment = github.comments.find(({ id }) => id === Number(ONE.exec(pathname)?.[1]));
    if (method === "PATCH" && comment) return [200, Object.assign(comment, { body })];
    return [404, { message: "Not Found" }];
  }

  const server = createServer(async (request, response) => {
    github.requests.push(request.method);
    const [status, body, headers] = answer(request, await text(request));
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  github.url = `http://127.0.0.1:${server.address().port}`;
  return github;
}
