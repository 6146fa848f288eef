/** How to start or reach a server. */
export interface MCPServerConfig {
  /** One program. No shell runs it, and it is not split at spaces. */
  command?: string;
  args?: string[];
  /** Beside these, the server sees only a few variables, such as `PATH` and `HOME`. */
  env?: Record<string, string>;
  transport?: "stdio" | "sse" | "streamable-http";
  url?: string;
}

export interface ContentBlock {
  type: string;
  text?: string;
  [member: string]: unknown;
}

export interface ToolResult {
  content: ContentBlock[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  [member: string]: unknown;
}

export interface ResourceResult {
  contents: { uri: string; mimeType?: string; text?: string; blob?: string }[];
  [member: string]: unknown;
}

export interface PromptResult {
  description?: string;
  messages: { role: string; content: ContentBlock }[];
  [member: string]: unknown;
}

/** An expression, or a function that must give a truthy value and not throw. It may be async. */
export type Expectation<Result> = string | { check(result: Result): unknown }["check"];

export interface SnapshotConfig {
  name?: string;
  properties?: string[];
  exclude?: string[];
  /** Has no effect: set `UPDATE_SNAPSHOTS=true`. */
  updateSnapshot?: boolean;
}

export interface ToolTestConfig {
  args?: Record<string, unknown>;
  expect?: Expectation<ToolResult>;
  /** A JSON-RPC error passes. */
  shouldThrow?: boolean;
  snapshot?: boolean | string | SnapshotConfig;
}

export interface ResourceTestConfig {
  expect?: Expectation<ResourceResult>;
  /** Has no effect. */
  shouldExist?: boolean;
  snapshot?: boolean | string | SnapshotConfig;
}

export interface PromptTestConfig {
  args?: Record<string, unknown>;
  expect?: Expectation<PromptResult>;
  snapshot?: boolean | string | SnapshotConfig;
}

export interface MCPTestConfig {
  /** By name, which may end in `:label`. */
  tools?: string[] | Record<string, ToolTestConfig>;
  /** By a pattern of URIs, with `*` and `?`. */
  resources?: string[] | Record<string, ResourceTestConfig>;
  prompts?: string[] | Record<string, PromptTestConfig>;
  /** Milliseconds for the server to start. */
  timeout?: number;
  /** Has no effect. */
  maxRetries?: number;
  filter?: string;
  skip?: string;
}

export interface Options {
  /** Fails what passes only by accident, in place of a warning. */
  strict?: boolean;
}

export interface TestResult {
  name: string;
  type: "connection" | "capability" | "tool" | "resource" | "prompt";
  status: "pass" | "fail" | "skip";
  message?: string;
  error?: Error;
  duration?: number;
  /** Why a pass is an accident. */
  warnings?: string[];
}

export interface TestSuite {
  total: number;
  passed: number;
  failed: number;
  skipped: number;
  results: TestResult[];
  duration: number;
  /** About the run, such as a protocol rule that the server broke. */
  warnings?: string[];
}

/**
 * Tests one server. A failed test, or a server that does not start, is in the results; the promise
 * is rejected only if the arguments are wrong or parity cannot run.
 */
export function mcpTest(
  server: MCPServerConfig | string,
  tests?: MCPTestConfig,
  options?: Options,
): Promise<TestSuite>;

/** The results as text for a terminal. */
export function formatResults(suite: TestSuite): string;

/** Predicates for function expectations. */
export const expect: {
  exists(value: unknown): boolean;
  notEmpty(value: unknown): boolean;
  length(value: unknown, length: number): boolean;
  contains(value: unknown, part: string): boolean;
  matches(value: unknown, pattern: RegExp | string): boolean;
};
