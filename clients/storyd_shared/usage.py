"""The flags that every command takes, and help for the commands that the client carries out itself."""

# Each maps a flag to the name under which the client keeps it. No tool may have an input that one of these would hide.
GLOBAL_SWITCHES = {"--json": "json", "-h": "help", "--help": "help", "--attach": "attach", "--no-attach": "no-attach"}
GLOBAL_VALUED_FLAGS = {
    "--cwd": "cwd",
    "-c": "config",
    "--config-dir": "config",
    "-o": "output",
    "--output": "output",
    # Storybook's CLI takes a port to pick a dev server. storyd finds its daemon by project.
    "-p": "port",
    "--port": "port",
}

LOCAL_COMMANDS = {
    "mcp": """Usage: storyd mcp [--safe] [--toolsets A,B]

Serves the tools over MCP on standard input and output.

  --safe          Change no source file and run no test. A preview may still start Storybook.
  --toolsets A,B  Serve only these toolsets. `dev` stands for stories and review.""",
    "lsp": """Usage: storyd lsp

Serves the Language Server Protocol on standard input and output. Without --cwd, the project
is found from the editor's workspace folder.""",
    "serve": """Usage: storyd serve [--port N] [--mcp | --no-mcp] [--safe]

Serves the viewer, its HTTP API and MCP over HTTP on 127.0.0.1, until you press Ctrl+C.

  --port N          The port. Without it, the last one that this project used, or a free one.
  --mcp, --no-mcp   Turn MCP over HTTP on or off for this run, whatever the settings say.
  --safe            Let MCP clients change no source file and run no test. They may still start Storybook.""",
    "open": """Usage: storyd open [MOCKUP | --review | --audit] [--print]

Opens the viewer in your browser: the list of mockups, one mockup, the review, or the audit of the code.

  --print   Only print the address.""",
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
  stories diff [REF]       How those changes look, before and after
  stories preview ID...    Link to stories
  test run [--changed]     Run stories as browser tests
  mockup blocks            Learn how to draft a screen from the project's components
  mockup screenshot NAME   See a mockup; `stories screenshot ID` shows a story
  review create, show      Put stories before a person, and read the verdicts

Project:
  open [MOCKUP|--review]   Open the viewer
  share MOCKUP -o DIR      Write a mockup as static files; `share --notes FILE` merges visitors' notes
  check [--draw]           List every problem in stories, config and mockups
  lint [--since REF]       List where code strays from the design system, also as SARIF
  index [-o FILE]          Print Storybook's index.json
  manifests -o DIR         Write Storybook's component manifests
  schema                   Print the JSON Schema of this project's spec.json
  skills [ID]              Print guidance for agents, fitted to this project
  stats [--records]        Sum up the local usage records
  init                     Add storyd to the MCP settings of Claude Code, Cursor and VS Code

Servers:
  mcp                      MCP on stdio, for agents
  lsp                      LSP on stdio, for editors
  serve [--port N]         The viewer and MCP over HTTP, in the foreground
  status, stop             Inspect or stop the daemon

  demo                     Try storyd on a sample project

Flags for every command:
  --cwd DIR                Run as if started in DIR
  -c, --config-dir DIR     Storybook's config folder (default: .storybook)
  --json                   Print JSON, errors included
  --input JSON             Give a tool's whole input as one object
  -o, --output FILE        Write the result to a file; a failed call leaves the file alone
  --attach, --no-attach    Fail if no daemon is running; or work without one
  -h, --help               Describe a command

`storyd --version` prints the version."""
