// What the daemon gives the review page and the report of a comparison.

import type { Box, Message } from "./protocol.d.ts";

export type Verdict = "changed" | "identical" | "unstable" | "added" | "removed" | "failed";

export interface Side {
  file: string;
  width: number;
  height: number;
}

/** One variant of one story. */
export interface Look {
  label: string;
  verdict: Verdict;
  causes: string[];
  newErrors: string[];
  isBlank: boolean;
  before?: Side;
  after?: Side;
  diff?: string;
  crop?: Box;
  failure?: string;
  beforeFailure?: string;
}

export interface Subject {
  id: string;
  title: string;
  name: string;
}

export interface Report {
  headline: string;
  commit: string;
  notCompared: string[];
  sections: { title: string; cards: { subject: Subject; look: Look }[] }[];
  identical: Subject[];
  skipped: Subject[];
}
