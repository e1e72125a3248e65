// What the daemon, the viewer and the frame say to each other.

import type { Pattern, Term } from "./terms.d.ts";

export type Child = SpecNode | string;

/** What JSON cannot hold, and its place in a node's options. */
export interface Fill {
  at: (string | number)[];
  children?: Child[];
  isList?: boolean;
  page?: string;
  noOp?: true;
  /** The one child is an expression, whose value goes there. */
  isComputed?: true;
}

export interface Filled {
  options: Record<string, any>;
  fills: Fill[];
}

/** An expression has its text as its name, and a fill for each name such as `$row`. */
export interface SpecNode extends Filled {
  id?: string;
  path: string;
  kind: "component" | "story" | "tag" | "sketch" | "unknown" | "part" | "local" | "fragment" | "expression";
  name: string;
  term?: Term | null;
  type?: SpecNode;
  key?: SpecNode;
  spread?: SpecNode;
}

/** A constant, or state if it has a setter. Its one option is `value`. */
export interface Declaration extends Filled {
  pattern: Pattern;
  setter: string | null;
}

export interface Part {
  path: string;
  params?: Pattern | null;
  locals?: Declaration[];
  tree: Child[];
}

export type Load = Pick<SpecNode, "kind" | "name" | "options">;

/** The lists of `rule_lists` in analysis/spec/options.py, and the ids of the `pages`. */
export type Rules = Record<string, string[]>;

export interface Page extends Part {
  id: string;
  title: string;
  globals: Record<string, unknown>;
  width: number | null;
  padding: boolean;
  loads: Load[];
  data?: Declaration[];
  parts?: Record<string, Part>;
  rules?: Rules;
}

/** An export of a module, and then its members. */
export interface Export {
  module: string;
  exported: string[];
}

/** Where a component is found: in a story file's meta, or failing that in its own module or its package. */
export interface Way {
  story?: string;
  members?: string[];
  url?: string;
  module?: string;
  exported?: string[];
  /** The import from a package, which Vite resolves. */
  installed?: Export;
  /** The files of that package which pass it on, of which webpack may have built one. */
  bundled?: Export[];
}

export interface Job {
  globals: Record<string, unknown>;
  page?: Page;
  components?: Record<string, Way>;
}

export interface Failure {
  path: string;
  message: string;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A text as the frame shows it. */
export interface SeenText {
  value: string;
  box: Box;
  size: number;
  weight: string;
  family: string;
}

export interface GlobalChoice {
  name: string;
  title: string;
  value: unknown;
  items: { value: unknown; title: string }[];
}

export type ToFrame =
  | { type: "draw"; job: Job }
  | { type: "picking"; isOn: boolean }
  | { type: "watch"; paths: string[] }
  | { type: "reveal"; path: string };

export type FromFrame =
  | { type: "ready" }
  | { type: "drawn"; failures: Failure[] }
  | { type: "globals"; choices: GlobalChoice[] }
  | { type: "fatal"; message: string }
  | { type: "lost" }
  | { type: "entered" }
  | { type: "focusTaken" }
  | { type: "leave"; isBackward: boolean }
  | { type: "blocked"; origins: string[] }
  | { type: "navigate"; page: string }
  | { type: "boxes"; boxes: Record<string, Box> }
  | { type: "hover"; path: string | null }
  | { type: "pick"; path: string | null; offset: { x: number; y: number }; quote: string; text?: SeenText }
  | { type: "key"; key: string };

export interface Issue {
  path: string;
  code: string;
  message: string;
  severity: "error" | "warning";
}

export interface MockupState {
  name: string;
  title: string | null;
  digest: string;
  drawnDigest: string | null;
  pages: Page[];
  components: Record<string, Way>;
  issues: Issue[];
}

export interface Message {
  text: string;
  author?: string;
  createdAt?: string;
}

export interface Note extends Message {
  id: string;
  status: "open" | "resolved";
  anchor?: { block?: string; page?: string };
  offset?: { x: number; y: number };
  context?: { page?: string; type?: string; story?: string; quote?: string };
  replies?: Message[];
  page?: string;
  orphaned?: true;
}

export interface ReviewStory {
  id: string;
  title?: string;
  name?: string;
  missing?: true;
  approved: boolean;
  changedSinceApproval: boolean;
  comments: Message[];
}

export interface Review {
  id: string;
  title: string;
  description: string;
  collections: { title: string; rationale: string; storyIds: string[] }[];
  changedFiles: string[];
  createdAt: string;
  branch?: string;
  /** The present branch, if that is another. */
  checkedOut?: string;
  updates?: string;
  stale: boolean;
  staleFiles: string[];
  storyCount: number;
  approvedCount: number;
  stories: ReviewStory[];
}

export interface PastReview {
  id: string;
  title: string;
  description: string;
  branch?: string;
  ending: "updated" | "replaced" | "dismissed";
  endedAt: string;
  stories: { id: string; approved: boolean; comments: Message[] }[];
}

export interface Reviews {
  current: Review | null;
  pending: Review | null;
  past?: PastReview[];
}
