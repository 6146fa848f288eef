// The JSON that ../src/html writes into the page. Whatever a server sent arrives as text.

export type Verdict =
  "agree" | "cosmetic" | "accepted" | "diverge" | "unstable" | "not-compared" | "inconclusive";
export type Status = "passed" | "failed" | "error" | "skipped";
export type Outcome = "success" | "tool-error" | "rpc-error" | "no-reply" | "crash" | "malformed";
export type Level = "error" | "warning" | "note";
export type Coverage = "not-applicable" | "not-exercised" | "passed" | "broken";
export type ServerStatus = "ready" | "skipped" | "unavailable" | "broken" | "unauthorized";

export type Capped<T> = { items: T[]; total: number };
export type Shared<T> = T & { servers: string[] };
export type Position = { file: string; line: number; column: number; text: string };
export type WireMessage = { direction: "sent" | "received"; text: string };

export type Part = string | { changed: string } | { cut: number };
export type Value = { type: string; parts: Part[] };

export interface Picture {
  mimeType: string;
  width: number;
  height: number;
  data: string;
  changed?: [x: number, y: number, width: number, height: number];
}

export interface Contrast {
  kind: string;
  path: string;
  weight: "diverge" | "accepted" | "cosmetic";
  columns: Shared<{ value: Value | null; picture?: Picture; sample?: true }>[];
  absence: string;
  also?: string[];
  step?: number;
  tool?: string;
  revision?: string;
  message?: string;
  accepted?: string;
  accept?: string;
}

export interface Cause {
  id: string;
  title: string;
  harm: string;
  tools: string[];
  cases: string[];
  calls: number;
  steps: string[];
  step: number | null;
  contrasts: Contrast[];
  accept: string;
  command: string;
  change?: string;
  rerun: string | null;
}

export interface Overview {
  exitCode: number;
  complete: boolean;
  runs: Invocation[];
  implementations: Implementation[];
  notices: string[];
  gaps: { subject: string; reason: string; waiver: string }[];
  causes: Cause[];
  additions: [title: string, example: string | null][];
  surface: Contrast[];
  findings: Finding[];
  rules: { implementation: string; rule: string; status: Coverage }[];
  staleAccepts: { entry: string; position: Position | null }[];
  exploration: { seed: number; tools: ExploredTool[] } | null;
  bench: Benchmark | null;
  decision: Decision | null;
  gate: Gate[];
}

export type Figure = { value: number; low: number; high: number };
export type Pace = "within" | "inconclusive" | "too-slow";
export type Slowdown = { ratio: number; low: number; high: number | null; verdict: Pace | null };
export type TimedCase = { caseId: string; timings: Timing[] };

export interface Benchmark {
  rounds: number;
  runs: number;
  warmup: number;
  reference: string;
  maxSlowdown: number | null;
  servers: ServerFigures[];
  cases: TimedCase[];
}

export interface ServerFigures {
  implementation: string;
  startup: Figure | null;
  peakMemory: Figure | null;
  slowdown: Slowdown | null;
  note: string | null;
}

export interface Timing {
  implementation: string;
  samples: number;
  median: Figure | null;
  p99: Figure | null;
  throughput: Figure | null;
  concurrency: number;
  slowdown: Slowdown | null;
  throughputSlowdown: Slowdown | null;
  note: string | null;
}

export type Decision = "ready" | "review" | "unknown" | "authorization-required" | "blocked";
export type Reception = "fits" | "altered" | "unreachable" | "refused";

export interface Gate {
  id: string;
  decision: Decision;
  meaning: string;
  facts: string | null;
  reasons: Reason[];
  hosts: HostFit[];
  tools: string[];
  baseline: Changes | null;
}

export interface Changes {
  since: string;
  tally: string;
  changes: Change[];
  notCompared: string[];
}

export interface Change {
  impact: "safe" | "risky" | "breaking";
  rule: string;
  subject: string;
  path: string | null;
  message: string;
  example: [string, string] | null;
}

export interface Reason {
  id: string;
  severity: string;
  decision: Decision;
  title: string;
  details: string[];
  fix: string;
  reference?: string;
}

export interface HostFit {
  name: string;
  required: boolean;
  server: Objection[];
  tools: Record<string, Objection[]>;
}

export interface Objection {
  rule: string;
  reception: Reception;
}

export interface ExploredTool {
  toolName: string;
  verdict: Verdict;
  calls: number;
  invalid: number;
  succeeded: Record<string, number>;
  diverged: number;
}

export interface Invocation {
  command: string;
  version: string;
  started: number;
  ended: number;
  shard: string | null;
  strict: boolean;
}

export interface Implementation {
  id: string;
  tally: { total: number; passed: number; failed: number; skipped: number };
  records: Server[];
}

export interface Server {
  name: string | null;
  version: string | null;
  language: string | null;
  target: string;
  status: ServerStatus;
  reason: string | null;
  stderr: string | null;
  revision: string | null;
  startup: number | null;
  capabilities: Value | null;
  tools: string[];
}

export interface Finding {
  implementation: string;
  rule: string;
  level: Level;
  message: string;
  count: number;
  fix?: string;
  revision?: string;
  toolName?: string;
  caseId?: string;
  wire?: WireMessage[];
  stderr?: string;
  accepted?: string;
}

/** `shapeOf` and `noteOf` give each case's place in `shapes` and `notes`. */
export interface Index {
  ids: string[];
  shapes: Shape[];
  shapeOf: number[];
  notes: string[];
  noteOf: number[];
  /** Hundredths of a millisecond, by case and then by server. */
  durations: number[];
}

export interface Shape {
  category: string;
  revision: string | null;
  verdict: Verdict;
  kinds: string[];
  cells: ({ status: Status; group: number | null } | null)[];
}

export interface Case {
  position?: Position;
  rerun?: string;
  note?: string;
  volatile?: string;
  steps: Step[];
  differences?: Capped<Contrast>;
  failures?: Shared<Unmet>[];
  reasons?: Shared<{ status: Status; message: string }>[];
  logs?: { server: string; wire: Capped<WireMessage>; stderr: string | null }[];
}

export interface Step {
  title: string;
  compare?: object;
  inputs: Shared<Value>[];
  answers: Shared<Answer>[];
}

export interface Answer {
  outcome: Outcome;
  text?: Value;
  reply?: Value;
  detail?: string;
  files?: Capped<ChangedFile>;
  notifications?: Value;
  gathered?: Value;
  requests?: Capped<{ line: string; whole: Value }>;
}

export interface ChangedFile {
  path: string;
  state: {
    kind: string;
    mode?: string;
    size?: number;
    sha256?: string;
    target?: string;
    unread?: string;
  };
  contents?: Value;
}

export interface Unmet {
  check: string;
  message: string;
  step: number | null;
  path: string | null;
  position: Position | null;
  expected: Value | null;
  actual: Value | null;
}
