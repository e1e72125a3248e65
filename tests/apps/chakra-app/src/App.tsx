import { ChakraProvider, Heading, Input, Stack } from '@chakra-ui/react';
import { SaveButton } from './components/SaveButton';
import { system } from './theme';

export function App() {
  return (
    <ChakraProvider value={system}>
      <Stack as="form" gap="4" borderRadius="card">
        <Heading color="brand.solid">New order</Heading>
        <Input placeholder="Customer" />
        <SaveButton>Save</SaveButton>
      </Stack>
    </ChakraProvider>
  );
}
