// node answers.mjs PROJECT MANIFEST_FOLDER: Storybook's MCP Markdown for every entry of the manifests in that folder.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [project, folder] = process.argv.slice(2);
const entry = createRequire(join(project, 'x.js')).resolve('storybook/internal/toolsets-docs');
const { createDocsToolset, createProviderDocsAccess } = await import(pathToFileURL(entry));
const manifestProvider = async (_, path) => readFileSync(join(folder, path), 'utf8');
const { methods } = createDocsToolset({ docsAccess: createProviderDocsAccess({ manifestProvider }) });

const answers = [];
async function ask(tool, method, input) {
  const { markdown, data } = await methods[method].handler(input, { transport: 'mcp' });
  answers.push({ tool, input, markdown });
  return data;
}
await ask('docs-list', 'list', { withStoryIds: false });
const { manifests } = await ask('docs-list', 'list', { withStoryIds: true });
for (const { id, stories } of Object.values(manifests.componentManifest.components)) {
  await ask('docs-show', 'show', { id });
  for (const story of stories ?? []) await ask('docs-show-story', 'showStory', { storyId: story.id });
}
for (const id of Object.keys(manifests.docsManifest?.docs ?? {})) await ask('docs-show', 'show', { id });
console.log(JSON.stringify(answers));
