// Sends a Node server's HTTP connections to parity's stand-in. Node 20 ignores the proxy variables.
"use strict";

const net = require("node:net");

const port = Number(process.env.PARITY_UPSTREAM_PORT);
const direct = (process.env.NO_PROXY ?? "").split(",");
const connect = net.Socket.prototype.connect;

// `http.Agent` sets the first of these keys and undici the second. A database driver sets neither.
const isHttp = (options) =>
  "_agentKey" in options || "highWaterMark" in options || [80, 443].includes(Number(options.port));

net.Socket.prototype.connect = function (...given) {
  // `net.connect` passes its arguments as one list.
  const [options, ...rest] = Array.isArray(given[0]) ? given[0] : given;
  const isCaught =
    options?.port &&
    !options.path &&
    isHttp(options) &&
    !direct.includes(options.host ?? "localhost");
  // A copy, since TLS checks the certificate against the host in the original.
  return isCaught
    ? connect.call(this, { ...options, host: "127.0.0.1", port }, ...rest)
    : connect.apply(this, given);
};
