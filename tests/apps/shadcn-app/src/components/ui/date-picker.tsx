import { CalendarIcon } from 'lucide-react';
import { Popover } from 'radix-ui';
import { Button } from '@/components/ui/button';

export function DatePicker({ value, onChange }: { value?: string; onChange?: (value: string) => void }) {
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button variant="outline"><CalendarIcon /> {value ?? 'Choose'}</Button>
      </Popover.Trigger>
      <Popover.Content className="rounded-lg bg-background p-3">
        <input type="date" value={value} onChange={(event) => onChange?.(event.target.value)} />
      </Popover.Content>
    </Popover.Root>
  );
}
