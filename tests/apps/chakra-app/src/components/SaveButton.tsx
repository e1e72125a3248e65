import { Button, type ButtonProps } from '@chakra-ui/react';

/** Submits the form that it is in. */
export function SaveButton(props: ButtonProps) {
  return <Button colorPalette="brand" type="submit" {...props} />;
}
