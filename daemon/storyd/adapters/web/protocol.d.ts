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
  /** With these, the frame goes to another page by itself. */
  pages?: Page[];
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

/** Which use of a repeated node, from 1, and the keys of the rows around it. */
export interface Row {
  number: number;
  key?: string;
}

/** One use of a node. As JSON, it may stand for the path in `watch` and `reveal`, which also restores the state. */
export interface Use {
  path: string;
  row?: Row;
  state?: Record<string, unknown>;
}

export type ToFrame =
  | { type: "draw"; job: Job }
  | { type: "picking"; mode: string }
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
  | {
      type: "pick";
      path: string | null;
      offset: { x: number; y: number };
      quote: string;
      text?: SeenText;
      row?: Row;
      state?: Use["state"];
    }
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
  revision: number;
  /** The spec that is drawn, and the saved one while that cannot be. */
  spec: object | null;
  undrawnSpec: object | null;
  digest: string;
  drawnDigest: string | null;
  pages: Page[];
  components: Record<string, Way>;
  issues: Issue[];
}

export interface Version {
  version: number;
  savedAt: string;
  source: string;
  digest: string;
  changes: string[];
  changeCount: number;
  problem?: string;
}

export interface Edit {
  action: "set" | "insert" | "remove" | "move";
  path: string;
  value?: unknown;
  to?: string;
}

/** `base` is the digest of the spec that the edits were applied to, and `path` where the last of them landed. */
export interface EditAnswer {
  ok: boolean;
  errors: Issue[];
  digest: string;
  base: string;
  path: string;
  undo: Edit[];
  state: MockupState;
}

/** As in analysis/spec/controls.py. */
export interface Control {
  at: string[];
  takes: ("string" | "number" | "boolean" | "json" | "link" | "icon" | "component" | "nodes")[];
  choices: (string | number)[];
  isMain: boolean;
  isRequired?: boolean;
  description?: string;
  default?: string;
  deprecated?: string;
  tokens?: string;
}

/** This and the next are as in toolsets/mockup/palette.py. */
export interface Panel {
  description: string;
  controls: Control[];
  takesText: boolean;
  takesNodes: boolean;
  isIcon: boolean;
  args: Record<string, unknown>;
}

export interface Offer {
  title: string;
  detail: string;
  value: string;
  story?: string;
  color?: string;
}

export interface Preview {
  page: Page | null;
  components: Record<string, Way>;
  problem: string | null;
}

export interface NoteContext {
  page?: string;
  quote?: string;
  width?: number;
  globals?: Record<string, string>;
  row?: Row;
  state?: Record<string, unknown>;
}

export interface Message {
  id?: string;
  text: string;
  author?: string;
  createdAt?: string;
}

export interface Note extends Message {
  id: string;
  status: "open" | "resolved";
  anchor?: { block?: string; page?: string };
  offset?: { x: number; y: number };
  context?: NoteContext & { type?: string; story?: string };
  replies?: Message[];
  resolvedAt?: string;
  resolvedBy?: string;
  page?: string;
  path?: string;
  orphaned?: true;
}
