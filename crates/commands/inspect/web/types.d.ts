// The JSON that ../src takes from the page and gives to it.
import type {
  Answer,
  Case,
  Change,
  Decision,
  Finding,
  Shared,
  Verdict,
} from "../../../report/web/types.js";
import type { Exact } from "./exact.js";

export type Json = null | boolean | number | string | Exact | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };
export type Kind = "tool" | "resource" | "template" | "prompt";

export interface Server {
  id: string;
  name: string | null;
  target: string;
  hasUrl: boolean;
  /** It was given a token or a key. */
  hasSecret: boolean;
  launched: boolean;
  added: boolean;
  status: "starting" | "ready" | "dead" | "skipped" | "unavailable" | "broken" | "unauthorized";
  reason: string | null;
  notice: string | null;
  /** Tools, resources, templates and prompts. */
  counts: number[];
  revision?: string;
  transport?: string;
  software?: string;
  offers?: string[];
  capabilities?: string;
}

export type Progress = { progress?: string; total?: string; message?: string } | null;

export interface Run {
  number: number;
  command: string;
  running: boolean;
  servers: Record<string, string>;
  total: number | null;
  judged: number;
  failed: number;
  report: string | null;
  error: string | null;
}

export interface State {
  project: string;
  revisions: string[];
  servers: Server[];
  catalog: number;
  /** By call, then by each server that is still at work. */
  calls: Record<string, Record<string, Progress>>;
  questions: number[];
  run: Run | null;
}

export interface LogEntry {
  number: number;
  time: number;
  server: string;
  direction: "sent" | "received";
  method: string | null;
  id: string | null;
  isReply: boolean;
  isRefusal: boolean;
  duration: number | null;
  text: string;
}

export type Item = { kind: Kind; name: string; summary: string; servers: string[] };
export type Call = {
  kind: Kind;
  name: string;
  arguments?: string;
  servers?: string[];
  task?: boolean;
};
export type Medium = { mimeType: string; data: string };
export type LiveAnswer = Shared<Answer> & {
  media: Medium[];
  resources: { uri: string; name: string | null; text: string | null }[];
  link: string;
};

export interface Result {
  id: string;
  verdict: Verdict;
  groups: string[][];
  /** Of the servers that took part. */
  durations: Record<string, number>;
  /** The rules that were broken during the call. */
  findings: Finding[];
  case: Omit<Case, "steps"> & { steps: { answers: LiveAnswer[] }[] };
}

export interface Question {
  id: number;
  server: string;
  kind: "elicitation" | "sampling";
  params: Json;
}

export type Response = "decline" | "cancel" | "refuse" | { accept: Json } | { say: string };
export type Card = Omit<Call, "arguments"> & { title: string; arguments?: Json };
export type Dashboard = { name: string; cards: Card[] };
export type Edition = { mark: string; dashboards: Dashboard[] };

export interface ListedReport {
  id: string;
  isOwn: boolean;
  command: string;
  timestamp: string;
  exitCode: number;
  decision: Decision | null;
  servers: string[];
  cases: number;
  failed: number;
  diverging: number;
  brokenRules: number;
  html: string;
  json: string;
}

export interface PastReport {
  id: number;
  timestamp: string;
  server: string;
  version?: string;
  decision: Decision;
  reasons: number;
  /** The ids of the same server's reports before it, the latest first. */
  earlier: number[];
  html: string;
  json: string;
}

export interface Drift {
  tally: string;
  changes: { impact: Change["impact"]; text: string; example: string | null }[];
  notCompared: string[];
}

export interface Saving {
  call: string;
  file: string;
  name: string;
  expect: string;
  model: string;
  setup: boolean;
  preview: boolean;
}

export interface Order {
  command: string;
  servers: string[];
  spec?: string;
  allowTools: string[];
}

export type Credential = { kind: string; secret?: string; header?: string; client?: string };
type One = { id: string };
type Nothing = Record<string, never>;

export interface Listing {
  definitions: Record<string, JsonObject>;
  comparison: Case;
  /** What each `$ref` in the input schemas stands for. */
  targets: JsonObject;
  /** For a valid URI template: its variables, and its URI with none of them set. */
  template: { variables: string[]; uri: string } | null;
}

/** What each action takes, and what it gives. */
export interface Actions {
  watch: [{ log: number }, { state: State; log: LogEntry[] }];
  "servers/add": [{ id: string; url: string; credential?: Credential }, null];
  "servers/secret": [One & { secret: string }, null];
  "servers/login": [One, string];
  "servers/remove": [One, null];
  "servers/restart": [One & { revision?: string }, null];
  "servers/stderr": [One, string];
  catalog: [Nothing, Item[]];
  "catalog/reload": [Nothing, null];
  "catalog/item": [Call, Listing];
  uri: [{ template: string; values: Record<string, string> }, string];
  check: [{ schema: Json; text: string }, string | null];
  call: [Call & One & { unattended?: boolean }, Result | null | "pending"];
  "call/result": [One, Result | null | "pending"];
  "call/cancel": [One, null];
  questions: [Nothing, Question[]];
  "questions/answer": [{ ids: number[]; response: Response }, null];
  specs: [Nothing, { specs: { file: string; tool: string }[]; folder: string }];
  "specs/add": [
    Saving,
    { id: string; yaml: string; isNewFile: boolean; notes: string[]; hasEarlier: boolean },
  ];
  dashboards: [Nothing, Edition];
  "dashboards/save": [Edition, { mark: string }];
  run: [Order, null];
  "run/stop": [Nothing, null];
  reports: [Nothing, { reports: ListedReport[]; areKept: boolean }];
  "reports/delete": [One, null];
  history: [Nothing, { entries: PastReport[]; damaged: string[] }];
  "history/drift": [{ from: number; to: number }, Drift];
  "history/delete": [{ ids: number[] }, null];
}
