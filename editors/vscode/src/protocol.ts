// What the daemon adds to LSP. docs/editors.md describes it.

import { type Location, NotificationType, RequestType } from "vscode-languageclient/node";

export interface Story {
  id: string;
  name: string;
  location: Location;
}

export interface Component {
  id: string;
  title: string;
  location: Location;
  stories: Story[];
}

export interface Note {
  id: string;
  text: string;
  author: string | null;
  orphaned: boolean;
  location: Location;
}

export interface Mockup {
  name: string;
  location: Location;
  notes: Note[];
}

export interface Overview {
  components: Component[];
  mockups: Mockup[];
  problems: string[];
}

export interface NoteReference {
  root: string;
  mockup: string;
  id: string;
}

export const overviewRequest = new RequestType<object, Overview, void>("storyd/overview");
export const overviewChanged = new NotificationType<Overview>("storyd/didChangeOverview");
export const callRequest = new RequestType<{ tool: string; input: object }, { ok: boolean; markdown: string }, void>(
  "storyd/call",
);
