// Offers each project's `storyd mcp` to the editor's agent.

import * as vscode from "vscode";
import type { Projects } from "./projects";

export function registerMcp(projects: Projects): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  let offered = "";
  const announce = () => {
    const current = JSON.stringify(definitions(projects));
    if (current !== offered) {
      offered = current;
      changes.fire();
    }
  };
  return vscode.Disposable.from(
    projects.onDidChange(announce),
    vscode.workspace.onDidChangeConfiguration(announce),
    vscode.lm.registerMcpServerDefinitionProvider("storyd", {
      onDidChangeMcpServerDefinitions: changes.event,
      provideMcpServerDefinitions: () => definitions(projects),
    }),
  );
}

function definitions(projects: Projects): vscode.McpStdioServerDefinition[] {
  // Even in safe mode a tool may run the project's code, to read a computed config or to draw a preview.
  if (!vscode.workspace.isTrusted) {
    return [];
  }
  return projects.all.map((project) => {
    const label = projects.all.length === 1 ? "storyd" : `storyd (${project.name})`;
    const isSafe = vscode.workspace.getConfiguration("storyd", project.folder).get("mcp.safe", false);
    const words = ["mcp", "--cwd", project.root, ...(isSafe ? ["--safe"] : [])];
    return new vscode.McpStdioServerDefinition(label, project.executable, words);
  });
}
