import { editRequest } from '../apis';
import { asObject, type JsonObject } from '../model/json';
import type { Prompt } from '../model/prompt';
import { parseBytes } from '../wire/parse';
import { applyEdits } from '../wire/splice';

/** The body of a request that reads as `before`, changed to read as `after`. */
export function editedBody(request: Parameters<typeof editRequest>[0], before: Prompt, after: Prompt): JsonObject {
  const bytes = Buffer.from(JSON.stringify(request.body));
  return asObject(parseBytes(applyEdits(bytes, request.body, editRequest(request, before, after))));
}
