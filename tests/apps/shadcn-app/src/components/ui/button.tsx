import { cva, type VariantProps } from 'class-variance-authority';
import { Slot } from 'radix-ui';
import type { ComponentProps } from 'react';
import { cn } from '@/lib/utils';

const looks = cva('inline-flex items-center gap-2 rounded-md text-sm', {
  variants: {
    variant: {
      default: 'bg-primary text-primary-foreground',
      destructive: 'bg-destructive text-white',
      outline: 'border border-border bg-background',
    },
    size: { default: 'h-9 px-4', sm: 'h-8 px-3' },
  },
  defaultVariants: { variant: 'default', size: 'default' },
});

type ButtonProps = ComponentProps<'button'> & VariantProps<typeof looks> & { asChild?: boolean };

export function Button({ className, variant, size, asChild, ...rest }: ButtonProps) {
  const Tag = asChild ? Slot.Root : 'button';
  return <Tag className={cn(looks({ variant, size }), className)} {...rest} />;
}
