import { realpath } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { ExecuteCommandRequest, type Location } from "vscode-languageclient/node";
import type { Project } from "./project";
import type { Projects } from "./projects";
import { type NoteReference, overviewRequest } from "./protocol";
import { toLocation } from "./translate";
import { Row } from "./tree";

export function registerCommands(projects: Projects, output: vscode.LogOutputChannel): vscode.Disposable {
  const register = vscode.commands.registerCommand;
  return vscode.Disposable.from(
    register("storyd.newMockup", () => newMockup(projects)),
    register("storyd.openPreview", (from: unknown) => openPreview(projects, from)),
    register("storyd.showLog", () => showLog(projects, output)),
    register("storyd.restart", () => projects.restart()),
    register("storyd.resolveNote", (from: Row | NoteReference) =>
      forward(projects, "storyd.resolveNote", from instanceof Row ? from.note : from),
    ),
    register("storyd.addRequiredProps", (node: { root: string }) => forward(projects, "storyd.addRequiredProps", node)),
    register("storyd.showLocations", showLocations),
  );
}

async function newMockup(projects: Projects): Promise<void> {
  const project = await projects.choose();
  if (!project) {
    return;
  }
  const name = await vscode.window.showInputBox({
    title: "New mockup",
    prompt: "A name of lowercase letters, digits and hyphens",
    validateInput: async (value) => ((await findMockup(project, value)) ? `${value} already exists.` : undefined),
  });
  if (!name) {
    return;
  }
  const spec = { version: 1, title: name, pages: [{ id: "main", title: name, tree: [] }] };
  await project.call("mockup.writeSpec", { mockup: name, spec });
  const created = await findMockup(project, name);
  if (created) {
    await vscode.window.showTextDocument(toLocation(created.location).uri);
  }
}

async function findMockup(project: Project, name: string) {
  const { mockups } = await (await project.connected()).sendRequest(overviewRequest, {});
  return mockups.find((mockup) => mockup.name === name);
}

async function openPreview(projects: Projects, from: unknown): Promise<void> {
  const spec = from instanceof vscode.Uri ? from : vscode.window.activeTextEditor?.document.uri;
  const name = path.basename(path.dirname(spec?.fsPath ?? ""));
  // The mockups folder may lie outside its project, and the daemon knows files by their real paths.
  const real = spec && (await realpath(spec.fsPath));
  for (const project of projects.all.filter((item) => item.isStarted)) {
    const mockup = await findMockup(project, name);
    if (mockup && (await realpath(toLocation(mockup.location).uri.fsPath)) === real) {
      const { url } = JSON.parse(await project.run("open", name, "--print", "--json"));
      await vscode.env.openExternal(vscode.Uri.parse(url));
      return;
    }
  }
  vscode.window.showInformationMessage("Open the spec.json of a mockup, and try again.");
}

async function showLog(projects: Projects, output: vscode.LogOutputChannel): Promise<void> {
  output.show(true);
  const project = projects.all.length > 0 ? await projects.choose() : undefined;
  if (project) {
    await project.start();
    const { log } = JSON.parse(await project.run("status", "--json"));
    await vscode.window.showTextDocument(vscode.Uri.file(log));
  }
}

/** Hands one of the daemon's own commands to the project that it came from. */
async function forward(projects: Projects, command: string, argument: { root: string } | undefined): Promise<void> {
  for (const project of projects.all) {
    // The daemon knows its project by the real path.
    if (argument && (await realpath(project.root)) === (await realpath(argument.root))) {
      await (await project.connected()).sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
      return;
    }
  }
}

async function showLocations(given: { origin: Location; targets: { location: Location }[] }): Promise<void> {
  const { uri, range } = toLocation(given.origin);
  const locations = given.targets.map((target) => toLocation(target.location));
  await vscode.commands.executeCommand("editor.action.goToLocations", uri, range.start, locations, "peek");
}
