import { asObject, formatPath, isObject, type JsonObject, type JsonPath } from '../../model/json';
import type { ToolSpec } from '../../model/prompt';
import { changes } from '../../wire/changes';
import type { Sketch } from '../examples/constraints';
import { identifyServer } from '../identify-server';
import { wasAccepted } from '../refusals';
import { withMovedTargets } from '../schemas/support/schemas';
import { quoted } from '../support/answer';
import { replacing } from '../support/replace';
import { ASK, functionTool } from '../support/sketch';
import { type ConstraintSpec, defineConstraint } from './constraint';
import type { Seen } from './repairs';
import type { RequestFault, RuleFinding } from './request-rule';

/** A constraint that each function has to meet by itself. */
interface ToolConstraintSpec<Options extends JsonObject>
  extends Omit<ConstraintSpec<Options>, 'group' | 'find' | 'repair' | 'finding'> {
  /** What changes in a function that breaks it. `schema` is the function's, or empty. */
  fit(schema: JsonObject, tool: ToolSpec, options: Options): Partial<ToolSpec>;
  /** Completes "is the tool X, which …". `place` is where its schema first changes, and `path` the same in steps. */
  what(misfit: { schema: JsonObject; place: string; path: JsonPath; options: Options }): string;
  finding?: Omit<RuleFinding<Options>, 'affects'> & { affects?: string };
}

const affects = 'One such tool, often from an MCP server, makes every request fail.';

export function defineToolConstraint<Options extends JsonObject>(spec: ToolConstraintSpec<Options>): RequestFault {
  const { fit, what, finding, ...rest } = spec;
  type Misfit = { fitted: Partial<ToolSpec>; what: string } | null;
  /** An agent sends the same tools with every request, and their schemas come back as the same objects. */
  const known = new WeakMap<object, { key: string; misfit: Misfit }>();

  function judge(tool: ToolSpec, options: Options): Misfit {
    const schema = asObject(tool.schema);
    const key = JSON.stringify([options, tool.schemaForm, tool.strict, !tool.description && tool.name]);
    const earlier = known.get(schema);
    if (earlier?.key === key && schema === tool.schema) return earlier.misfit;
    const { schema: next, ...others } = { schema, ...fit(schema, tool, options) };
    const fitted =
      next === schema ? others : { ...others, schema: isObject(next) ? withMovedTargets(schema, next) : next };
    const { path: _, ...before } = tool;
    const path = changes(before, { ...before, ...fitted } as typeof before)[0]?.path.slice(1);
    const misfit = path ? { fitted, what: what({ schema, place: formatPath(path), path, options }) } : null;
    known.set(schema, { key, misfit });
    return misfit;
  }

  return defineConstraint<Options>({
    ...rest,
    group: 'Tools',
    find: ({ tools }, { options }) =>
      tools.flatMap((tool) => {
        const misfit = tool.type === 'function' && judge(tool, options);
        if (!misfit) return [];
        return replacing(`is the tool ${quoted(tool.name, 200)}, which ${misfit.what}`, tool, {
          ...tool,
          ...misfit.fitted,
        });
      }),
    finding: finding && { affects, ...finding },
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
  tools: [{ ...functionTool('run', schema), schemaForm: 'narrow', ...more }],
});
