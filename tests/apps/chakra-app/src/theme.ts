import { createSystem, defaultConfig, defineConfig } from '@chakra-ui/react';

const config = defineConfig({
  theme: {
    tokens: {
      colors: {
        brand: { 100: { value: '#ccfbf1' }, 300: { value: '#5eead4' }, 600: { value: '#0f766e' } },
      },
      radii: { card: { value: '14px' } },
    },
    semanticTokens: {
      colors: {
        brand: {
          solid: { value: { base: '{colors.brand.600}', _dark: '{colors.brand.300}' } },
          subtle: { value: '{colors.brand.100}' },
        },
      },
    },
  },
});

export const system = createSystem(defaultConfig, config);
