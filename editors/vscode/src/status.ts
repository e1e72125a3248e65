// The status bar item.

import * as vscode from "vscode";
import type { Projects } from "./projects";
import { counted } from "./translate";

export function createStatus(projects: Projects): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "storyd";
  item.command = "storyd.tree.focus";
  return vscode.Disposable.from(
    item,
    projects.onDidChange(() => update(item, projects)),
  );
}

function update(item: vscode.StatusBarItem, projects: Projects): void {
  const started = projects.all.filter((project) => project.isStarted);
  const problems = [...(projects.missing ? [projects.missing.message] : []), ...started.flatMap((one) => one.problems)];
  const overviews = started.flatMap((project) => project.overview ?? []);
  const components = overviews.flatMap((overview) => overview.components);
  const notes = overviews.flatMap((overview) => overview.mockups).flatMap((mockup) => mockup.notes);

  if (problems.length > 0) {
    item.text = "$(error) storyd";
  } else if (overviews.length < started.length) {
    item.text = "$(sync~spin) storyd";
  } else {
    const summary = `$(book) storyd: ${counted(components.length, "component")}`;
    item.text = notes.length > 0 ? `${summary}, ${counted(notes.length, "open note")}` : summary;
  }
  const restricted = vscode.workspace.isTrusted ? [] : ["Restricted Mode: none of the project's code is run."];
  item.tooltip = [...problems, ...started.map((project) => project.name), ...restricted].join("\n");
  if (problems.length > 0 || started.length > 0) {
    item.show();
  } else {
    item.hide();
  }
}
