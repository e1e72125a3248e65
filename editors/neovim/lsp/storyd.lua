-- Needs Neovim 0.11 or later. Put this file in an lsp/ folder on 'runtimepath', then: vim.lsp.enable("storyd")

local function is_project(name, folder)
  if name == "storyd.json" then
    return true
  end
  -- Storybook keeps its own state in ~/.storybook, which is no project.
  if name == ".storybook" then
    for entry in vim.fs.dir(vim.fs.joinpath(folder, name)) do
      if vim.startswith(entry, "main.") then
        return true
      end
    end
  end
  return false
end

---@type vim.lsp.Config
return {
  cmd = { "storyd", "lsp" },
  filetypes = {
    "json", "javascript", "javascriptreact", "typescript", "typescriptreact", "mdx", "vue", "svelte",
    "html", "htmlangular", "css", "scss", "sass", "less",
  },
  root_dir = function(buffer, start_in)
    local root = vim.fs.root(buffer, is_project)
    if root then
      start_in(root)
    end
  end,
  -- Opening a file should not run a stranger's code. Set this to true to let storyd run a computed main.ts and Tailwind.
  init_options = { trusted = false },
}
