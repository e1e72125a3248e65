import { Button } from '@/components/ui/button';
import { DatePicker } from '@/components/ui/date-picker';
import './index.css';

export function App() {
  return (
    <form className="flex gap-4 text-foreground">
      <DatePicker />
      <Button type="submit">Save</Button>
    </form>
  );
}
