// The side bar: components with their stories, and mockups with their open notes.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import type { Project } from "./project";
import type { Projects } from "./projects";
import type { Component, Mockup, Note, NoteReference } from "./protocol";
import { counted, toLocation } from "./translate";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export class Row extends vscode.TreeItem {
  children: () => Row[] = () => [];
  note: NoteReference | undefined;

  constructor(id: string, label: string, icon: string, location?: Location) {
    super(label);
    this.id = id;
    this.iconPath = new vscode.ThemeIcon(icon);
    if (location) {
      const { uri, range } = toLocation(location);
      this.command = { title: "Open", command: "vscode.open", arguments: [uri, { selection: range }] };
    }
  }

  holding(children: () => Row[], state: vscode.TreeItemCollapsibleState): this {
    this.children = children;
    this.collapsibleState = state;
    return this;
  }
}

export function createTree(projects: Projects): vscode.Disposable {
  const topRows = (): Row[] => {
    const [only, ...others] = projects.all;
    const missing = projects.missing ? [problemRow("missing", projects.missing.message)] : [];
    return [...missing, ...(only && others.length === 0 ? sections(only) : projects.all.map(projectRow))];
  };
  return vscode.window.createTreeView<Row>("storyd.tree", {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: projects.onDidChange,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children() : topRows()),
    },
  });
}

function projectRow(project: Project): Row {
  const state = project.isStarted ? Expanded : Collapsed;
  return new Row(project.root, project.name, "book").holding(() => sections(project), state);
}

function sections(project: Project): Row[] {
  void project.start();
  const { root, overview } = project;
  const problems = project.problems.map((problem) => problemRow(root, problem));
  if (!overview) {
    return problems.length > 0 ? problems : [new Row(`${root}/loading`, "Reading the project", "loading~spin")];
  }
  const mockups = () => overview.mockups.map((mockup) => mockupRow(root, mockup));
  const components = () =>
    overview.components
      .toSorted((one, other) => one.title.localeCompare(other.title))
      .map((component) => componentRow(root, component));
  return [
    ...problems,
    new Row(`${root}/mockups`, "Mockups", "layout").holding(mockups, Expanded),
    new Row(`${root}/components`, "Components", "library").holding(components, Expanded),
  ];
}

function problemRow(root: string, message: string): Row {
  return new Row(`${root}/problems/${message}`, message, "error");
}

function componentRow(root: string, component: Component): Row {
  const row = new Row(`${root}/components/${component.id}`, component.title, "symbol-class", component.location);
  const stories = () =>
    component.stories.map((story) => new Row(`${row.id}/${story.id}`, story.name, "bookmark", story.location));
  return component.stories.length > 0 ? row.holding(stories, Collapsed) : row;
}

function mockupRow(root: string, mockup: Mockup): Row {
  const row = new Row(`${root}/mockups/${mockup.name}`, mockup.name, "browser", mockup.location);
  if (mockup.notes.length === 0) {
    return row;
  }
  row.description = counted(mockup.notes.length, "open note");
  return row.holding(() => mockup.notes.map((note) => noteRow(root, mockup, note)), Expanded);
}

function noteRow(root: string, mockup: Mockup, note: Note): Row {
  const row = new Row(`${root}/mockups/${mockup.name}/${note.id}`, note.text, "comment", note.location);
  row.description = [note.author, note.orphaned && "its node is gone"].filter(Boolean).join(", ");
  row.contextValue = "note";
  row.note = { root, mockup: mockup.name, id: note.id };
  return row;
}
