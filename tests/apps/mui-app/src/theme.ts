import { createTheme } from '@mui/material/styles';
import { teal } from '@mui/material/colors';

export const theme = createTheme({
  palette: {
    primary: { main: '#6d28d9' },
    secondary: { main: teal[500] },
    background: { default: '#faf5ff' },
  },
  shape: { borderRadius: 10 },
  typography: { fontFamily: 'Inter, sans-serif' },
});
