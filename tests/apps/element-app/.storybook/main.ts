export default { framework: '@storybook/vue3-vite', stories: ['../src/**/*.stories.ts'] };
