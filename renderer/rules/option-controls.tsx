import { type ReactNode, useState } from 'react';
import { asArray, asObject, asString, type Json, type JsonObject, parseJson } from '../../src/model/json';
import { Input, Select, Switch } from '../ui/fields';

export interface ControlProps {
  name: string;
  schema: JsonObject;
  required: boolean;
  value: Json | undefined;
  onChange(value: Json | undefined): void;
}

const BLANKS: Record<string, Json> = { boolean: false, array: [], object: {} };

/** What a new row starts as. */
export const blankOf = (schema: JsonObject): Json | undefined => schema.default ?? BLANKS[String(schema.type)];

const labelOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** For a value of no one type. It keeps what was typed, and lets the form refuse to submit while that is not JSON. */
function JsonInput({ name, required, value, onChange }: ControlProps): ReactNode {
  const [text, setText] = useState(JSON.stringify(value) ?? '');
  return (
    <input
      className="input mono"
      aria-label={name}
      placeholder="JSON"
      required={required}
      spellCheck={false}
      value={text}
      onChange={({ target }) => {
        const parsed = parseJson(target.value);
        target.setCustomValidity(parsed === undefined && target.value.trim() ? 'This must be JSON.' : '');
        setText(target.value);
        onChange(parsed);
      }}
    />
  );
}

function Choice({ name, schema, value, onChange }: ControlProps): ReactNode {
  const options = asArray(schema.enum).map((choice) => ({ value: JSON.stringify(choice), label: labelOf(choice) }));
  if (schema.default === undefined) options.unshift({ value: '', label: 'Not set' });
  return (
    <Select
      label={name}
      value={JSON.stringify(value) ?? ''}
      options={options}
      onChange={(json) => onChange(parseJson(json))}
    />
  );
}

/** A list whose possible members are all known. */
export function Members({ schema, value, onChange }: ControlProps): ReactNode {
  const members = asArray(asObject(schema.items).enum);
  const chosen = asArray(value);
  const toggle = (member: Json): void =>
    onChange(members.filter((each) => chosen.includes(each) !== (each === member)));
  return members.map((member) => (
    <label key={labelOf(member)} className="row mono">
      <input type="checkbox" checked={chosen.includes(member)} onChange={() => toggle(member)} />
      {labelOf(member)}
    </label>
  ));
}

export function Scalar(props: ControlProps): ReactNode {
  const { name, schema, required, value, onChange } = props;
  if (schema.enum) return <Choice {...props} />;
  switch (schema.type) {
    case 'boolean':
      return <Switch label={name} value={value === true} onChange={onChange} />;
    case 'string':
      return (
        <Input
          className="mono"
          aria-label={name}
          required={required}
          value={asString(value) ?? ''}
          onChange={(text) => onChange(text || schema.default !== undefined ? text : undefined)}
        />
      );
    case 'number':
    case 'integer':
      return (
        <Input
          type="number"
          aria-label={name}
          required={required}
          step={schema.type === 'integer' ? 1 : 'any'}
          value={String(value ?? '')}
          onChange={(text) => onChange(text ? Number(text) : undefined)}
        />
      );
    default:
      return <JsonInput {...props} />;
  }
}
