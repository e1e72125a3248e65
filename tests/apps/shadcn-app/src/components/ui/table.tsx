import type { ComponentProps } from 'react';
import { cn } from '@/lib/utils';

export function Table({ className, ...rest }: ComponentProps<'table'>) {
  return <table className={cn('w-full text-sm', className)} {...rest} />;
}

export function TableBody(props: ComponentProps<'tbody'>) {
  return <tbody {...props} />;
}

export function TableRow({ className, ...rest }: ComponentProps<'tr'>) {
  return <tr className={cn('border-b border-border', className)} {...rest} />;
}

export function TableCell({ className, ...rest }: ComponentProps<'td'>) {
  return <td className={cn('p-2', className)} {...rest} />;
}
