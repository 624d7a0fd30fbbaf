-- Drives `duetime lsp` in Neovim, set up with the very lines of the manual.
-- Usage: nvim --clean --headless -l test.lua docs/editors.md SCRATCH-FOLDER
local manual, folder = arg[1], arg[2]
assert(loadstring(table.concat(vim.fn.readfile(manual), "\n"):match("```lua\n(.-)```")))()
vim.cmd("filetype on")

local function await(what, condition)
  assert(vim.wait(30000, condition, 20), "still waiting for " .. what)
  print("ok: " .. what .. "\n")
end

local function edit(name, lines)
  vim.fn.writefile(lines, folder .. "/" .. name)
  vim.cmd.edit({ folder .. "/" .. name, bang = true })
end

local function has_only(code)
  return function()
    local found = vim.diagnostic.get(0)
    return #found == (code and 1 or 0) and (not code or found[1].code == code)
  end
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000))
  return answer.result
end

vim.fn.writefile({ "[schema.variables]", 'Due = "DateTime"' }, folder .. "/duetime.toml")
edit("a.timers.toml", {
  'workflow = "W"',
  "[timers.wait]",
  [[at = "if '😀' == '' then $Due else dateTime(2999, 1, 1)"]],
})
await("a mistake behind an emoji", has_only("foreign-syntax"))
local mistake = vim.diagnostic.get(0)[1]
assert(vim.fn.getline(3):sub(mistake.col + 1, mistake.end_col) == "==")

vim.api.nvim_win_set_cursor(0, { 3, mistake.col })
vim.lsp.buf.code_action({ apply = true })
await("its quick fix", has_only(nil))
assert(vim.fn.getline(3):find("'😀' = ''", 1, true))

await("a hint with the firing", function()
  local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  return hint ~= nil and hint.inlay_hint.label:find("Tue 2999-01-01 00:00 UTC", 1, true) ~= nil
end)

vim.fn.search("Due")
await("a colour", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  return token ~= nil and token.type == "variable"
end)
assert(ask("hover").contents.value:find("$Due: DateTime", 1, true))
assert(ask("completion").items[1].label == "$Due")
vim.fn.search("2999")
assert(ask("signatureHelp").signatures[1].label:find("^dateTime%("))

vim.fn.writefile({ "[schema.variables]" }, folder .. "/duetime.toml")
await("a change of the schema", has_only("unknown-variable"))

edit("a.mxexpr", { "addDay([%CurrentDateTime%], 1)" })
await("a mistake in an expression", has_only("unknown-function"))
edit("a.bpmn", { "<startEvent id='s'><timerEventDefinition/></startEvent>" })
await("a mistake in BPMN", has_only("empty-timer"))
