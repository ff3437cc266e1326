import json
import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")

NOTE = """Let 𝐱 be as before. Then $(a+b)^2 = a^2 - 2ab + b^2$.

We have $\\sqrt{\\sigma^2} = \\sigma$.
"""
SCRIPT = """
local seen, checks = {}, 0
local function main()
  local client = vim.lsp.start_client({
    cmd = { vim.env.PYTHON, "-m", "derive", "lsp" },
    handlers = { ["$/derive/checked"] = function() checks = checks + 1 end },
  })
  local function look(change)
    local before, marks = checks, {}
    change()
    assert(vim.wait(240000, function() return checks > before end, 20))
    for _, one in ipairs(vim.diagnostic.get(0)) do
      local text = vim.api.nvim_buf_get_lines(0, one.lnum, one.lnum + 1, true)[1]
      local code = one.code or one.user_data.lsp.code
      table.insert(marks, code .. " " .. text:sub(one.col + 1, one.end_col))
    end
    table.insert(seen, table.concat(marks, "; "))
  end
  local function ask(method, params)
    return vim.lsp.buf_request_sync(0, method, params, 240000)[client].result
  end
  local function fix(pattern)
    vim.fn.search(pattern)
    local params = vim.lsp.util.make_range_params(0, "utf-16")
    params.context = { diagnostics = {} }
    local action = ask("textDocument/codeAction", params)[1]
    look(function() vim.lsp.util.apply_workspace_edit(action.edit, "utf-16") end)
  end
  look(function() vim.lsp.buf_attach_client(0, client) end)
  fix("2ab")
  local hover = ask("textDocument/hover", vim.lsp.util.make_position_params(0, "utf-16"))
  table.insert(seen, hover.contents.value)
  fix("sqrt")
  vim.cmd("write")
end
local is_done, problem = pcall(main)
vim.fn.writefile({ vim.fn.json_encode(is_done and seen or problem) }, vim.env.SEEN)
vim.cmd("qall!")
"""


@pytest.mark.slow
def test_neovim_shows_a_slip_and_applies_the_fixes(tmp_path):
    note, script, seen = (tmp_path / name for name in ("note.md", "script.lua", "seen.json"))
    note.write_text(NOTE, encoding="utf-8")
    script.write_text(SCRIPT)
    homes = {f"XDG_{name}_HOME": str(tmp_path) for name in ("CACHE", "DATA", "STATE", "CONFIG")}
    subprocess.run(
        ["nvim", "--headless", "--clean", "-n", str(note), "-S", str(script)],
        env=os.environ | homes | {"PYTHON": sys.executable, "SEEN": str(seen)},
        stdin=subprocess.DEVNULL,
        check=True,
        timeout=600,
    )
    assert json.loads(seen.read_text(encoding="utf-8")) == [
        r"false-step = a^2 - 2ab + b^2; guess = \sigma",
        r"guess = \sigma",
        "proved\nRead as (a + b)² = a² + 2·a·b + b²",
        "",
    ]
    mended = NOTE.replace("- 2ab", "+ 2ab").replace("We", "<!-- derive: \\sigma > 0 -->\n\nWe")
    assert note.read_text(encoding="utf-8") == mended
