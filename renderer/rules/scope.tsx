import type { ReactNode } from 'react';
import { useEngine } from '../state/engine';
import { service } from '../state/service';
import { Select } from '../ui/fields';
import { useQuery } from '../ui/use-query';

interface ScopeSelectProps {
  /** Null is everywhere. */
  upstream: string | null;
  onChange(upstream: string | null): void;
}

/** Chooses among everywhere, the routes, the servers seen, and any place where a rule is already on. */
export function ScopeSelect({ upstream, onChange }: ScopeSelectProps): ReactNode {
  const { state, rules } = useEngine();
  const { data: facets } = useQuery(() => service.listFacets(), []);
  const inUse = rules?.rules.flatMap(({ settings }) => settings.flatMap((setting) => setting.upstream ?? [])) ?? [];
  const places = new Set([
    ...(state?.settings.routes.map(({ name }) => name) ?? []),
    ...(facets?.host ?? []),
    ...inUse,
  ]);
  const options = [
    { value: '', label: 'Everywhere' },
    ...[...places].map((place) => ({ value: place, label: `Only ${place}` })),
  ];
  return (
    <Select
      label="Where it applies"
      value={upstream ?? ''}
      options={options}
      onChange={(value) => onChange(value || null)}
    />
  );
}
