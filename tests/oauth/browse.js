// What a browser does during a login, for servers that ask the user nothing.

const MAX_REDIRECTS = 10;
const LOOPBACK = ["127.0.0.1", "localhost"];

/**
 * Follows redirects with cookies, on this machine alone.
 * @param {string} address Where `parity login` sends the user.
 * @returns {Promise<URL>} Where the browser would return to parity. It is not visited.
 */
export async function authorize(address) {
  let url = new URL(address);
  const callback = url.searchParams.get("redirect_uri");
  /** @type {Map<string, string>} */
  const cookies = new Map();
  for (let hop = 0; hop < MAX_REDIRECTS; hop++) {
    if (url.origin + url.pathname === callback) return url;
    if (!LOOPBACK.includes(url.hostname)) throw new Error(`${url} is not on this machine`);
    const cookie = [...cookies.values()].join("; ");
    const response = await fetch(url, { redirect: "manual", headers: { cookie } });
    for (const line of response.headers.getSetCookie()) {
      cookies.set(line.split("=")[0], line.split(";")[0]);
    }
    const [target, page] = [response.headers.get("location"), await response.text()];
    if (!target) throw new Error(`${url} answered ${response.status}: ${page}`);
    url = new URL(target, url);
  }
  throw new Error(`${address} redirects without end`);
}
