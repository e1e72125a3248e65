"""Storybook's index, from config, CSF, MDX and Svelte text."""
