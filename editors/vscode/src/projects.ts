// Every Storybook project in the workspace.

import path from "node:path";
import * as vscode from "vscode";
import { explainMissing, findExecutable, MissingExecutable } from "./executable";
import { Project } from "./project";

const MARKERS = "**/{.storybook/main.*,storyd.json}";
// Each project has a daemon. With more than this many, one starts when its project is first used.
const MOST_STARTED_AT_ONCE = 3;

export class Projects {
  all: Project[] = [];
  missing: MissingExecutable | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  private queue: Promise<void> = Promise.resolve();
  readonly onDidChange = this.changes.event;

  constructor(private readonly output: vscode.LogOutputChannel) {}

  /** Keeps the list true to the workspace. */
  follow(): vscode.Disposable {
    const markers = vscode.workspace.createFileSystemWatcher(MARKERS, false, true, false);
    const onMarker = (uri: vscode.Uri) => uri.path.includes("/node_modules/") || this.refresh();
    void this.refresh();
    return vscode.Disposable.from(
      markers,
      markers.onDidCreate(onMarker),
      markers.onDidDelete(onMarker),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh()),
      vscode.workspace.onDidOpenTextDocument(() => this.startThoseInUse()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.reconnect()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration("storyd.path") && this.reconnect(),
      ),
    );
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      const started = this.all.filter((project) => project.isStarted);
      await this.drop(this.all);
      await Promise.allSettled(started.map((project) => project.run("stop")));
      await this.discover();
    });
  }

  /** The project of the active file, the only one, or the user's choice. */
  async choose(): Promise<Project | undefined> {
    await this.queue;
    if (this.all.length === 0) {
      throw this.missing ?? new Error("This workspace has no .storybook/main.* or storyd.json.");
    }
    const active = vscode.window.activeTextEditor?.document.uri;
    const obvious = this.all.length === 1 ? this.all[0] : active && this.innermost(active);
    const items = this.all.map((project) => ({ label: project.name, project }));
    return obvious ?? (await vscode.window.showQuickPick(items, { title: "Which Storybook?" }))?.project;
  }

  close(): Promise<void> {
    return this.inTurn(() => this.drop(this.all));
  }

  private refresh(): Promise<void> {
    return this.inTurn(() => this.discover());
  }

  private reconnect(): Promise<void> {
    void this.close();
    return this.refresh();
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(work).catch((error: Error) => this.output.error(error));
    return this.queue;
  }

  private async discover(): Promise<void> {
    const markers = await vscode.workspace.findFiles(MARKERS, "**/node_modules/**");
    const roots = new Set(markers.map(rootOf));
    await this.drop(this.all.filter((project) => !roots.has(project.root)));
    this.missing = undefined;
    for (const root of roots) {
      const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(root));
      if (folder && !this.all.some((project) => project.root === root)) {
        await this.add(root, folder);
      }
    }
    this.all.sort((one, other) => one.root.localeCompare(other.root));
    if (this.missing) {
      void explainMissing(this.missing);
    }
    this.startThoseInUse();
    this.changes.fire();
  }

  private async add(root: string, folder: vscode.WorkspaceFolder): Promise<void> {
    try {
      this.all.push(new Project(root, folder, await findExecutable(folder), this.output, () => this.changes.fire()));
    } catch (error) {
      if (!(error instanceof MissingExecutable)) {
        throw error;
      }
      this.missing = error;
    }
  }

  private async drop(projects: Project[]): Promise<void> {
    this.all = this.all.filter((project) => !projects.includes(project));
    await Promise.all(projects.map((project) => project.dispose()));
  }

  private startThoseInUse(): void {
    const inUse = vscode.workspace.textDocuments.map((document) => this.innermost(document.uri));
    for (const project of this.all.length <= MOST_STARTED_AT_ONCE ? this.all : inUse) {
      void project?.start();
    }
  }

  private innermost(uri: vscode.Uri): Project | undefined {
    return this.all.findLast((project) => project.holds(uri));
  }
}

function rootOf(marker: vscode.Uri): string {
  const folder = path.dirname(marker.fsPath);
  return path.basename(marker.fsPath) === "storyd.json" ? folder : path.dirname(folder);
}
