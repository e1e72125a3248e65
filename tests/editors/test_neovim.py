"""A real Neovim, headless, with editors/neovim on its runtime path."""

import json
import os
import subprocess

from editors.programs import SOURCES, installed
from editors.samples import NOTES, SPEC, notes

SCRIPT = """
local function wait_for(condition)
  assert(vim.wait(90000, condition), "timed out")
end
local function ask(method, params)
  return assert(vim.lsp.buf_request_sync(0, method, params, 90000))[1].result
end
local function go_to(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, pattern)
  return vim.lsp.util.make_position_params(0, vim.lsp.get_clients()[1].offset_encoding)
end
local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end
local seen = {}

vim.cmd("filetype on")
vim.opt.runtimepath:append(arg[1])
vim.lsp.enable("storyd")
vim.cmd.edit(arg[2])
wait_for(function() return #vim.diagnostic.get(0) > 0 end)
seen.hint = vim.diagnostic.get(0)[1].message

vim.cmd([[%s/"type": "Button"/"slot": "children", "children": ["😀"], "type": "Buton"/]])
vim.cmd([[%s/, "children": \\["Sign in"\\]//]])
wait_for(function() return #errors() == 1 and errors()[1].code ~= "json-syntax" and errors()[1].message:find("Buton") end)
local found = errors()[1]
seen.diagnostic = { found.code, vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1] }

go_to("Buton")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for(function() return #errors() == 0 end)

seen.completions = vim.tbl_map(function(item) return item.label end, ask("textDocument/completion", go_to("primary")).items)

go_to("submit")
vim.lsp.buf.rename("send")
wait_for(function() return vim.fn.search('"send"', "nw") > 0 end)
vim.cmd("silent wall")
io.stdout:write(vim.json.encode(seen))
"""


def test_neovim_gets_a_diagnostic_a_fix_a_completion_and_a_rename(acme, tmp_path):
    acme.write({NOTES: notes({"block": "submit"})})
    (tmp_path / "session.lua").write_text(SCRIPT)
    result = subprocess.run(
        [
            installed("bin/nvim"),
            "--clean",
            "--headless",
            "-l",
            tmp_path / "session.lua",
            SOURCES / "neovim",
            acme / SPEC,
        ],
        cwd=tmp_path,
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert seen["hint"] == "Designer: Note 1"
    assert seen["diagnostic"] == ["type-unknown", '"Buton"']
    assert {"primary", "danger", "ghost"} <= set(seen["completions"])
    assert json.loads((acme / NOTES).read_text())["annotations"][0]["anchor"] == {"block": "send"}
    assert acme.diagnostics() == []
