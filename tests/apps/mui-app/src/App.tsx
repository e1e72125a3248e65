import { Stack, TextField, ThemeProvider, Typography } from '@mui/material';
import { SaveButton } from './components/SaveButton';
import { theme } from './theme';

export function App() {
  return (
    <ThemeProvider theme={theme}>
      <Stack component="form" spacing={2}>
        <Typography variant="h5" sx={{ color: 'primary.main' }}>New order</Typography>
        <TextField label="Customer" />
        <SaveButton>Save</SaveButton>
      </Stack>
    </ThemeProvider>
  );
}
