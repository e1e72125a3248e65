import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { registerMcp } from "./mcp";
import { Projects } from "./projects";
import { createStatus } from "./status";
import { createTree } from "./tree";

let projects: Projects | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("storyd", { log: true });
  projects = new Projects(output);
  context.subscriptions.push(
    output,
    createStatus(projects),
    createTree(projects),
    registerCommands(projects, output),
    registerMcp(projects),
    projects.follow(),
  );
}

export function deactivate(): Promise<void> | undefined {
  return projects?.close();
}
