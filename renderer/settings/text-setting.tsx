import { type ReactNode, useState } from 'react';
import { changeSettings } from '../state/settings';
import { Input } from '../ui/fields';
import { InlineForm } from '../ui/form';
import { toast } from '../ui/toast';

interface TextSettingProps {
  name: 'upstream' | 'upstreamProxy' | 'upstreamCa';
  label: string;
  example: string;
  saved: string | null;
}

/** One setting that is a text, or off when it is empty. */
export function TextSetting({ name, label, example, saved }: TextSettingProps): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  const text = draft ?? saved ?? '';
  const save = async (): Promise<void> => {
    await changeSettings(() => ({ [name]: text.trim() || null }));
    setDraft(null);
    toast(text.trim() ? 'Saved' : 'Cleared');
  };
  return (
    <InlineForm label={`Set the ${label.toLowerCase()}`} action="Save" submit={save}>
      <Input className="mono" aria-label={label} placeholder={example} value={text} onChange={setDraft} />
    </InlineForm>
  );
}
