"use strict";

/** @import { TestResult, TestSuite } from "./index.js" */

const GROUPS = ["connection", "capability", "tool", "resource", "prompt"];
const MARKS = { pass: "✅", fail: "❌", skip: "⏭️" };

/**
 * A server's text must not steer the terminal.
 * @param {string} line
 */
const printable = (line) =>
  line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (one) => `\\u{${one.charCodeAt(0).toString(16)}}`);

/** @param {{ warnings?: string[] }} subject */
const warningsOf = (subject) => (subject.warnings ?? []).map((text) => `Warning: ${text}`);

/** @param {TestResult} result */
function resultLines(result) {
  const time = result.duration ? ` (${result.duration}ms)` : "";
  const details = [...(result.message?.split("\n") ?? []), ...warningsOf(result)];
  return [`${MARKS[result.status]} ${result.name}${time}`, ...details.map((line) => `   ${line}`)];
}

/** @param {TestSuite} suite */
function formatResults(suite) {
  const { total, passed, failed, skipped } = suite;
  const groups = GROUPS.flatMap((group) => {
    const heading = `${group.toUpperCase()} TESTS`;
    const lines = suite.results.filter(({ type }) => type === group).flatMap(resultLines);
    return lines.length > 0 ? [heading, "-".repeat(heading.length), ...lines, ""] : [];
  });
  const summary = [
    `Tests: ${passed} passed, ${failed} failed, ${skipped} skipped, ${total} total`,
    `Pass rate: ${Math.round((100 * passed) / Math.max(total, 1))}%`,
    `Duration: ${suite.duration}ms`,
  ];
  const title = ["", "MCP Test Results", "================", ""];
  return [...title, ...summary, "", ...groups, ...warningsOf(suite)].map(printable).join("\n");
}

module.exports = { formatResults };
