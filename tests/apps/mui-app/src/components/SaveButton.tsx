import Button, { type ButtonProps } from '@mui/material/Button';

/** Submits the form that it is in. */
export function SaveButton(props: Omit<ButtonProps, 'variant' | 'type'>) {
  return <Button variant="contained" type="submit" {...props} />;
}
