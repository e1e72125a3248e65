// One Storybook project, and the language client that talks to its daemon.

import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { callRequest, type Overview, overviewChanged } from "./protocol";

const DOCUMENTS = [
  "**/{spec,annotations}.json",
  "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,mdx,vue,svelte,html}",
  "**/*.{css,scss,sass,less,pcss,postcss}",
];

export class Project {
  overview: Overview | undefined;
  failure: string | undefined;
  readonly name: string;
  private readonly client: LanguageClient;
  private started: Promise<void> | undefined;

  constructor(
    readonly root: string,
    readonly folder: vscode.WorkspaceFolder,
    readonly executable: string,
    output: vscode.LogOutputChannel,
    private readonly changed: () => void,
  ) {
    this.name = path.join(folder.name, path.relative(folder.uri.fsPath, root));
    const server = { command: executable, args: ["lsp", "--cwd", root] };
    this.client = new LanguageClient("storyd", `storyd (${this.name})`, server, {
      // Stories and mockups may lie outside the project's folder, so the daemon decides which files are its own.
      documentSelector: DOCUMENTS.map((pattern) => ({ scheme: "file", pattern })),
      workspaceFolder: folder,
      outputChannel: output,
      initializationOptions: { trusted: vscode.workspace.isTrusted, overview: true, clientCommands: true },
    });
    this.client.onNotification(overviewChanged, (overview) => {
      this.overview = overview;
      changed();
    });
    this.client.onDidChangeState(({ newState }) => {
      this.failure = newState === State.Stopped ? "storyd has stopped. Run storyd: Restart." : undefined;
      changed();
    });
  }

  get isStarted(): boolean {
    return this.started !== undefined;
  }

  get problems(): string[] {
    return this.failure ? [this.failure] : (this.overview?.problems ?? []);
  }

  holds(uri: vscode.Uri): boolean {
    return uri.scheme === "file" && uri.fsPath.startsWith(this.root + path.sep);
  }

  start(): Promise<void> {
    this.started ??= this.client.start().catch((error: Error) => {
      this.failure = error.message;
      this.changed();
    });
    return this.started;
  }

  async connected(): Promise<LanguageClient> {
    await this.start();
    return this.client;
  }

  /** Runs one of storyd's tools, and throws if it refuses. */
  async call(tool: string, input: object): Promise<void> {
    const outcome = await (await this.connected()).sendRequest(callRequest, { tool, input });
    if (!outcome.ok) {
      throw new Error(outcome.markdown);
    }
  }

  /** Runs the command line, which also works when the daemon does not answer. */
  async run(...words: string[]): Promise<string> {
    return (await promisify(execFile)(this.executable, [...words, "--cwd", this.root])).stdout;
  }

  async dispose(): Promise<void> {
    await this.started;
    if (this.client.isRunning()) {
      // A daemon that hangs never answers the shutdown, and the client is done with it either way.
      await this.client.dispose().catch(() => {});
    }
  }
}
