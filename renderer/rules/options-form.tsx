import { type ReactNode, useState } from 'react';
import { asArray, asObject, asString, type Json, type JsonObject, parseJson } from '../../src/model/json';
import { Field, Input, Select, Switch } from '../ui/fields';

interface ControlProps {
  name: string;
  schema: JsonObject;
  value: Json | undefined;
  onChange(value: Json | undefined): void;
}

const labelOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

function itemPerLine(value: Json): string {
  if (!Array.isArray(value) || value.length < 2) return JSON.stringify(value);
  return `[${value.map((item) => JSON.stringify(item)).join(',\n ')}]`;
}

/** Keeps what was typed, and lets the form refuse to submit while that is not JSON. */
function JsonInput({ value, onChange }: ControlProps): ReactNode {
  const [text, setText] = useState(value === undefined ? '' : itemPerLine(value));
  return (
    <textarea
      className="input mono"
      rows={Math.min(8, text.split('\n').length)}
      wrap="off"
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

function Control(props: ControlProps): ReactNode {
  const { name, schema, value, onChange } = props;
  const choices = asArray(schema.enum);
  if (choices.length > 0) {
    const options = choices.map((choice) => ({ value: JSON.stringify(choice), label: labelOf(choice) }));
    return (
      <Select
        label={name}
        value={JSON.stringify(value ?? null)}
        options={options}
        onChange={(json) => onChange(parseJson(json))}
      />
    );
  }
  if (schema.type === 'string') return <Input className="mono" value={asString(value) ?? ''} onChange={onChange} />;
  if (schema.type === 'number' || schema.type === 'integer') {
    return (
      <Input
        type="number"
        step={schema.type === 'integer' ? 1 : 'any'}
        value={String(value ?? '')}
        onChange={(text) => onChange(text ? Number(text) : undefined)}
      />
    );
  }
  return <JsonInput {...props} />;
}

function Option(props: ControlProps): ReactNode {
  const { name, schema, value, onChange } = props;
  const hint = asString(schema.description);
  const members = asArray(asObject(schema.items).enum);
  if (schema.type !== 'boolean' && members.length === 0)
    return (
      <Field label={name} hint={hint}>
        <Control {...props} />
      </Field>
    );

  const chosen = asArray(value);
  const toggle = (member: Json): void =>
    onChange(members.filter((each) => chosen.includes(each) !== (each === member)));
  return (
    <fieldset className="field" aria-label={name}>
      <span className="row">
        <span className="field-label grow">{name}</span>
        {schema.type === 'boolean' && <Switch label={name} value={value === true} onChange={onChange} />}
      </span>
      {members.map((member) => (
        <label key={labelOf(member)} className="row mono">
          <input type="checkbox" checked={chosen.includes(member)} onChange={() => toggle(member)} />
          {labelOf(member)}
        </label>
      ))}
      <span className="faint small">{hint}</span>
    </fieldset>
  );
}

interface OptionsFormProps {
  schema: JsonObject;
  /** Only what differs from the defaults. */
  options: JsonObject;
  onChange(options: JsonObject): void;
}

/** One control for each property of a rule's JSON Schema. */
export function OptionsForm({ schema, options, onChange }: OptionsFormProps): ReactNode {
  return Object.entries(asObject(schema.properties)).map(([name, property]) => (
    <Option
      key={name}
      name={name}
      schema={asObject(property)}
      value={name in options ? options[name] : asObject(property).default}
      onChange={(value) => onChange({ ...options, [name]: value })}
    />
  ));
}
