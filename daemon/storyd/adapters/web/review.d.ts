// What the daemon gives the review page and the report of a comparison.

import type { Box, Message } from "./protocol.d.ts";

export type Verdict = "changed" | "identical" | "unstable" | "added" | "removed" | "failed" | "uncompared";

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

/** A story in each of its variants. */
export interface Drawing {
  looks: Look[];
  notCompared: string[];
  pixels?: string;
  isOutdated: boolean;
}

export interface Pictures {
  drawings: Record<string, Drawing | undefined>;
  undrawn: string[];
}

export interface Comment extends Message {
  editedAt?: string;
}

export interface ReviewStory {
  id: string;
  title?: string;
  name?: string;
  missing?: true;
  fault?: string;
  approved: boolean;
  changedSinceApproval: boolean;
  comments: Comment[];
}

export interface Review {
  id: string;
  series: string;
  title: string;
  description: string;
  collections: { title: string; rationale: string; storyIds: string[] }[];
  changedFiles: string[];
  createdAt: string;
  branch?: string;
  /** The present branch, if that is another. */
  checkedOut?: string;
  updates?: string;
  commit?: string;
  indexErrors: string[];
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
  ending: "updated" | "replaced" | "dismissed" | "declined";
  endedAt: string;
  stories: { id: string; approved: boolean; comments: Comment[] }[];
}

export interface Reviews {
  current: Review | null;
  pending: Review | null;
  past?: PastReview[];
}
