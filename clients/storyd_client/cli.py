"""The `storyd` command. Modules that a warm call does not need are imported where they are used."""

import io
import json
import os
import stat
import sys

from storyd_client.arguments import Arguments
from storyd_client.connection import request
from storyd_client.project import find_project
from storyd_client.runtime import Runtime
from storyd_client.tracking import UNANSWERED, is_tracked
from storyd_shared import __version__, filepath
from storyd_shared.errors import StorydError
from storyd_shared.project import Project
from storyd_shared.usage import LOCAL_COMMANDS, USAGE

_INTERRUPTED = 130


def main() -> int:
    arguments = Arguments(sys.argv[1:])
    if isinstance(sys.stderr, io.TextIOWrapper):
        # Like stdout, whatever the console's code page.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            return 0 if _run(arguments) else 1
        except StorydError as error:
            _report("")
            if "json" in arguments.switches:
                _print(json.dumps({"error": error.as_json()}, indent=2, ensure_ascii=False))
            else:
                print(f"storyd: {error.message} [{error.code}]", file=sys.stderr)
            return 1
    except BrokenPipeError:
        # Python would complain again when it flushes stdout on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED


def _as_lines(text: str) -> bytes:
    if text and not text.endswith("\n"):
        text += "\n"
    return text.encode(errors="replace")


def _print(text: str) -> None:
    sys.stdout.buffer.write(_as_lines(text))
    sys.stdout.buffer.flush()


def _is_redirected() -> bool:
    """Tells whether stdout is a file of its own. One that takes stderr too is a log, which an agent may well read."""
    try:
        stdout = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(stdout.st_mode) and not os.path.samestat(stdout, os.fstat(sys.stderr.fileno()))
    except (OSError, AttributeError):
        return False


def _report(message: str) -> None:
    """Shows progress on a terminal, in place of the last. An empty message clears the line."""
    if sys.stderr.isatty():
        print(f"\r\033[K{message}", end="", file=sys.stderr, flush=True)


def _project(arguments: Arguments) -> Project:
    return find_project(arguments.cwd, arguments.values.get("config"))


def _agents_folder(arguments: Arguments) -> str:
    """An agent may be started below the folder whose settings name a relative --cwd."""
    if os.path.isdir(arguments.cwd) or filepath.isabs(arguments.values.get("cwd", "/")):
        return arguments.cwd
    given, above = arguments.values["cwd"], filepath.abspath(".")
    while not os.path.isdir(filepath.join(above, given)):
        above, name = os.path.split(above)
        if not name:
            return arguments.cwd
    return filepath.normpath(filepath.join(above, given))


def _run(arguments: Arguments) -> bool:
    if arguments.mistake is not None:
        _record_unanswered(arguments, arguments.mistake)
        raise arguments.mistake
    if arguments.words[:1] == ["help"]:
        arguments.switches.add("help")
        del arguments.words[0]
    command = arguments.words[0] if arguments.words else None
    if arguments.asks_for_version:
        _show(arguments, {"version": __version__}, f"storyd {__version__}")
    elif "help" in arguments.switches or command is None or arguments.words == ["tools"]:
        _help(arguments)
    elif command in LOCAL_COMMANDS:
        return _run_locally(command, arguments)
    else:
        return _forward(arguments)
    return True


def _show(arguments: Arguments, data: object, text: str) -> None:
    _print(json.dumps(data, indent=2, ensure_ascii=False) if "json" in arguments.switches else text)


def _help(arguments: Arguments) -> None:
    words, failure = arguments.words, None
    try:
        if not words or words[0] in LOCAL_COMMANDS:
            text = LOCAL_COMMANDS[words[0]] if words else USAGE
        else:
            from storyd.adapters.in_process import describe_command

            text = describe_command(words)
        _show(arguments, {"help": text}, text)
    except StorydError as error:
        failure = error
        raise
    finally:
        _record_unanswered(arguments, failure)


def _record_unanswered(arguments: Arguments, failure: StorydError | None) -> None:
    """For help, and for a call that no daemon answered. Other calls are recorded where they run."""
    if not is_tracked() or (arguments.words and arguments.words[0] in LOCAL_COMMANDS):
        return
    try:
        project = _project(arguments)
    except StorydError:
        return
    from storyd.adapters.in_process import record_unanswered_cli

    record_unanswered_cli(project, arguments.words, arguments.mode, failure)


def _forward(arguments: Arguments) -> bool:
    project, output = _project(arguments), arguments.values.get("output")
    if arguments.words[0] == "manifests" and output is not None:
        arguments.words.append(f"--output={output}")
        output = None
    output = None if output is None else filepath.join(arguments.cwd, output)
    params = {"args": arguments.words, "json": "json" in arguments.switches, "cwd": arguments.cwd, "output": output}
    params["redirected"] = _is_redirected()
    params["requestedMode"] = arguments.mode if is_tracked() else None
    # Set-up needs no daemon, and looks at the caller's own PATH.
    if arguments.mode == "local" or arguments.words[0] == "init":
        from storyd.adapters import in_process

        reply = in_process.request(project, "storyd/cli", params, _report)
    else:
        try:
            reply = request(Runtime(project), "storyd/cli", params, _report, start=arguments.mode == "auto")
        except StorydError as error:
            if error.code in UNANSWERED:
                _record_unanswered(arguments, error)
            raise
    _report("")
    if reply["stderr"]:
        print(reply["stderr"], file=sys.stderr)
    if output is None or reply["wroteOutput"]:
        _print(reply["stdout"])
    elif reply["ok"]:
        from storyd_shared.output import write_output

        write_output(output, _as_lines(reply["stdout"]))
    else:
        print(f"{reply['stdout']}\nstoryd: The call failed, so {output} was not written.", file=sys.stderr)
        if "json" in arguments.switches:
            _print(reply["stdout"])
    return bool(reply["ok"])


def _run_locally(command: str, arguments: Arguments) -> bool:
    if command == "demo":
        from storyd_client.demo import run_demo

        folder = filepath.join(arguments.cwd, arguments.words.pop(1)) if len(arguments.words) > 1 else None
        arguments.expect_nothing_more()
        return run_demo(folder)
    if command == "mcp":
        from storyd_client.mcp_bridge import McpBridge

        safe, toolsets = arguments.take("--safe"), arguments.take_value("--toolsets")
        arguments.expect_nothing_more()
        names = None if toolsets is None else [name.strip() for name in toolsets.split(",")]
        project = find_project(_agents_folder(arguments), arguments.values.get("config"))
        return McpBridge(Runtime(project), safe=safe, toolsets=names).run()
    if command == "lsp":
        from storyd_client.lsp_bridge import LspBridge

        arguments.take("--stdio")  # Many editors add it unasked.
        arguments.expect_nothing_more()
        return LspBridge(arguments.cwd, arguments.values.get("config"), is_pinned="cwd" in arguments.values).run()
    if command in ("serve", "open"):
        from storyd_client import serving

        run = serving.serve if command == "serve" else serving.open_viewer
        run(Runtime(_project(arguments)), arguments, lambda data, text: _show(arguments, data, text))
        return True

    from storyd_client import lifecycle

    arguments.expect_nothing_more()
    runtime = Runtime(_project(arguments))
    if command == "status":
        status = lifecycle.status(runtime)
        _show(arguments, status, lifecycle.describe_status(status))
    else:
        stopped = lifecycle.stop(runtime)
        _show(arguments, {"stopped": stopped}, "Stopped the daemon." if stopped else "No daemon is running.")
    return True
