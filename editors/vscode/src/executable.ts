// Finds the `storyd` command.

import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import which from "which";

const INSTALL = "Install it with `uv tool install .` or `pipx install .` in a copy of storyd's source";

export class MissingExecutable extends Error {}

export async function findExecutable(folder: vscode.WorkspaceFolder): Promise<string> {
  const setting = vscode.workspace
    .getConfiguration("storyd", folder)
    .get("path", "")
    .replace(/^~(?=\/)/, homedir);
  const isInWorkspace = setting.includes("/") && !path.isAbsolute(setting);
  if (isInWorkspace && !vscode.workspace.isTrusted) {
    throw new MissingExecutable(`storyd.path is ${setting}, which Restricted Mode does not run. Trust the workspace.`);
  }
  const wanted = isInWorkspace ? path.resolve(folder.uri.fsPath, setting) : setting || "storyd";
  const found = await which(wanted, { nothrow: true });
  if (found === null) {
    const where = setting ? `at ${wanted}` : "on PATH";
    throw new MissingExecutable(`The storyd command was not found ${where}. ${INSTALL}, or set storyd.path.`);
  }
  return found;
}

export async function explainMissing(error: MissingExecutable): Promise<void> {
  const choice = await vscode.window.showErrorMessage(error.message, "Open Settings", "Try Again");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "storyd.path");
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand("storyd.restart");
  }
}
