import { asArray, asObject, asString, type JsonObject } from '../../../model/json';

/** The schema of each tool that a Chat Completions or Responses request declares, by name. */
export function declaredFunctions(body: JsonObject): Map<string, JsonObject> {
  const tools = asArray(body.tools).map((tool) => asObject(asObject(tool).function ?? tool));
  return new Map(
    tools.flatMap((tool) => {
      const name = asString(tool.name);
      return name ? [[name, asObject(tool.parameters)] as const] : [];
    }),
  );
}
