import { asObject, formatPath, type JsonObject } from '../../model/json';
import { NEW, type ToolSpec } from '../../model/prompt';
import { changes } from '../../wire/changes';
import type { Sketch } from '../examples/constraints';
import { identifyServer } from '../identify-server';
import { wasAccepted } from '../refusals';
import type { Breach } from '../rule';
import { quoted } from '../support/answer';
import { ASK, functionTool } from '../support/sketch';
import { type Constraint, type ConstraintSpec, defineConstraint } from './constraint';
import type { Seen } from './repairs';

/** A constraint that each function has to meet by itself. */
interface ToolConstraintSpec<Options extends JsonObject>
  extends Omit<ConstraintSpec<Options>, 'find' | 'repair' | 'loses'> {
  /** What changes in a function that breaks it. `schema` is the function's, or empty. */
  fit(schema: JsonObject, tool: ToolSpec, options: Options): Partial<ToolSpec>;
  /** Completes "is the tool X, which …". `place` is where its schema first changes. */
  what(schema: JsonObject, place: string, options: Options): string;
  loses?: string | ((options: Options) => string | undefined);
}

export function defineToolConstraint<Options extends JsonObject = JsonObject>(
  spec: ToolConstraintSpec<Options>,
): Constraint {
  const { fit, what, loses, ...rest } = spec;
  type Misfit = { fitted: Partial<ToolSpec>; what: string } | null;
  /** An agent sends the same tools with every request, and their schemas come back as the same objects. */
  const known = new WeakMap<object, { key: string; misfit: Misfit }>();

  function judge(tool: ToolSpec, options: Options): Misfit {
    const schema = asObject(tool.schema);
    const key = JSON.stringify([options, tool.schemaForm, tool.strict, !tool.description && tool.name]);
    const earlier = known.get(schema);
    if (earlier?.key === key && schema === tool.schema) return earlier.misfit;
    const { schema: next = schema, ...others } = fit(schema, tool, options);
    const fitted = next === schema ? others : { ...others, schema: next };
    const { path, ...before } = tool;
    const [edit] = changes(before, { ...before, ...fitted } as typeof before);
    const misfit = edit ? { fitted, what: what(schema, formatPath(edit.path.slice(1)), options) } : null;
    known.set(schema, { key, misfit });
    return misfit;
  }

  return defineConstraint<Options, Breach & { tool: ToolSpec; fitted: Partial<ToolSpec> }>({
    ...rest,
    find: ({ tools }, { options }) =>
      tools.flatMap((tool) => {
        const misfit = tool.type === 'function' && judge(tool, options);
        if (!misfit) return [];
        const lost = typeof loses === 'function' ? loses(options) : loses;
        const words = `is the tool ${quoted(tool.name, 200)}, which ${misfit.what}`;
        return [{ path: tool.path, what: words, loses: lost, tool, fitted: misfit.fitted }];
      }),
    repair(prompt, breaches) {
      const fitted = new Map(breaches.map((breach) => [breach.tool, breach.fitted]));
      return {
        ...prompt,
        tools: prompt.tools.map((tool) => (fitted.has(tool) ? { ...tool, ...fitted.get(tool) } : tool)),
      };
    },
  });
}

/** A finding's `options`, where it tells what the large providers refuse. They have the last word on that. */
export const unlessProviderTookIt = ({ subject }: Seen): JsonObject | null =>
  wasAccepted(subject) && ['openai', 'anthropic', 'gemini'].includes(identifyServer(subject)?.profile ?? '')
    ? null
    : {};

export const objectOf = (properties: JsonObject, more?: JsonObject): JsonObject => ({
  type: 'object',
  properties,
  ...more,
});

/** A question, and one tool with this schema. */
export const declaring = (schema: JsonObject, more?: Partial<ToolSpec>): Sketch => ({
  messages: [ASK],
  tools: [{ ...functionTool('run', schema), schemaForm: 'narrow', path: NEW, ...more }],
});

export const schemaExample = (before: JsonObject, after?: JsonObject) => ({
  prompt: declaring(before),
  becomes: after && declaring(after),
});
