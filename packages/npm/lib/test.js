"use strict";

const { runJest } = require("./jest.js");

/** @import { MCPTestConfig, TestResult } from "./index.js" */
/** @import { RawResult } from "./jest.js" */
/** @typedef {{ check: (result: unknown) => unknown }} Check */

const KINDS = /** @type {const} */ (["tool", "resource", "prompt"]);
const SHOWN_CHARS = 600;

/**
 * Takes the functions out of the tests, since only text can go to the binary.
 * @param {MCPTestConfig} tests
 */
function withoutFunctions(tests) {
  /** @type {Map<string, Check>} */
  const checks = new Map();
  /** @type {Record<string, unknown>} */
  const plain = { ...tests };
  for (const kind of KINDS) {
    const group = tests[`${kind}s`];
    if (typeof group !== "object" || group === null || Array.isArray(group)) continue;
    const entries = Object.entries(group).map(([key, test]) => {
      if (typeof test === "function") {
        throw new TypeError(`the test of the ${kind} '${key}' is a function: put it in \`expect\``);
      }
      if (typeof test?.expect !== "function") return [key, test];
      checks.set(`${kind} ${key}`, { check: test.expect });
      // Both always hold. The first says that the test foresees an error.
      const foresees = kind === "tool" && String(test.expect).includes("isError");
      return [key, { ...test, expect: foresees ? "content || isError" : "exists" }];
    });
    plain[`${kind}s`] = Object.fromEntries(entries);
  }
  return { plain, checks };
}

/**
 * Why the answer does not meet the function, if it does not.
 * @param {Check["check"]} check
 * @param {unknown} answer
 * @returns {Promise<{ message: string, error?: Error } | undefined>}
 */
async function objection(check, answer) {
  const shown = `Result: ${JSON.stringify(answer).slice(0, SHOWN_CHARS)}`;
  try {
    if (await check(answer)) return undefined;
    return { message: `The result did not meet expectations: ${check}\n${shown}` };
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    return { message: `The expectation threw: ${error.message}\n${shown}`, error };
  }
}

/**
 * @param {RawResult} raw
 * @param {Map<string, Check>} checks
 * @returns {Promise<TestResult>}
 */
async function judged({ key, result: answer, unredacted, ...result }, checks) {
  if (result.error) result.error = new Error(result.message);
  const own = key === undefined ? undefined : checks.get(`${result.type} ${key}`);
  // A pass with no answer is the error that `shouldThrow` asked for.
  if (!own || result.status !== "pass" || answer === undefined) return result;
  let failure = await objection(own.check, unredacted ?? answer);
  if (!failure) return result;
  // The result, or what the function threw, may quote a secret.
  if (unredacted) failure = { message: `The result did not meet expectations: ${own.check}` };
  delete result.warnings;
  return { ...result, ...failure, status: "fail" };
}

/** @type {typeof import("./index.js").mcpTest} */
async function mcpTest(server, tests = {}, { strict = false } = {}) {
  const { plain, checks } = withoutFunctions(tests);
  const config = {
    server: typeof server === "string" ? { command: server } : server,
    tests: plain,
  };
  const suite = await runJest(config, strict);
  /** @type {TestResult[]} */
  const results = [];
  for (const raw of suite.results) results.push(await judged(raw, checks));
  const count = (/** @type {string} */ wanted) =>
    results.filter(({ status }) => status === wanted).length;
  return { ...suite, passed: count("pass"), failed: count("fail"), results };
}

module.exports = { mcpTest };
