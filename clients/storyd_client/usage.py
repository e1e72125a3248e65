"""Help for the commands that the client carries out itself."""

LOCAL_COMMANDS = {
    "mcp": """Usage: storyd mcp [--safe] [--toolsets A,B]

Serves the tools over MCP on standard input and output.

  --safe          Leave out every tool that runs the project's code.
  --toolsets A,B  Serve only these toolsets. `dev` stands for stories and review.""",
    "lsp": """Usage: storyd lsp

Serves the Language Server Protocol on standard input and output. Without --cwd, the project
is found from the editor's workspace folder.""",
    "status": """Usage: storyd status [--json]

Says whether this project's daemon is running, and what it has read. It never starts one.""",
    "stop": """Usage: storyd stop

Stops this project's daemon. The next command starts a new one.""",
    "demo": """Usage: storyd demo [FOLDER]

Copies a sample design system to a scratch folder, or to FOLDER, installs its dependencies with npm,
and shows storyd's answers about it.""",
}

USAGE = """Usage: storyd <command> [flags]

A language server for design systems. The first command starts a daemon for the Storybook project
around the current folder; it stops by itself when idle.

Tools (`storyd tools` lists them all):
  docs list                List the components and docs pages
  docs search WORDS        Find a component
  docs show ID             Show its props, examples and docs
  docs show-story ID       Show one story's code
  stories changed [REF]    List the stories that a change reaches
  stories preview ID...    Link to stories
  test run [--changed]     Run stories as browser tests
  mockup blocks            Learn how to draft a screen from the project's components

Project:
  check                    List every problem in stories, config and mockups
  index [-o FILE]          Print Storybook's index.json
  manifests -o DIR         Write Storybook's component manifests
  schema                   Print the JSON Schema of this project's spec.json
  skills [ID]              Print guidance for agents, fitted to this project

Servers:
  mcp                      MCP on stdio, for agents
  lsp                      LSP on stdio, for editors
  status, stop             Inspect or stop the daemon

  demo                     Try storyd on a sample project

Flags for every command:
  --cwd DIR                Run as if started in DIR
  -c, --config-dir DIR     Storybook's config folder (default: .storybook)
  --json                   Print JSON, errors included
  --input JSON             Give a tool's whole input as one object
  -o, --output FILE        Write the result to a file
  --attach, --no-attach    Fail if no daemon is running; or work without one
  -h, --help               Describe a command
  --version                Print the version"""
