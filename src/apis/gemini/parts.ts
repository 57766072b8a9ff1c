import type { Content } from '../../model/block';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../model/json';
import { camelCase, keyOf } from '../../wire/changes';
import { asText, defined, filled, memberName, other, reasoning, text } from '../common/content';

export const field = (holder: JsonObject, name: string): Json | undefined => holder[keyOf(holder, name)];

const METADATA = ['thought', 'thoughtSignature', 'videoMetadata', 'partMetadata', 'mediaResolution'];

function readMember(type: string, body: JsonObject, part: JsonObject): Content {
  const common = { callId: filled(body.id), sources: [type] };
  const call = { ...common, kind: 'tool_call' } as const;
  const result = { ...common, kind: 'tool_result', type } as const;
  const mimeType = asString(field(body, 'mimeType'));
  switch (type) {
    case 'functionCall':
      return { ...call, name: asString(body.name) ?? '', arguments: asText(body.args ?? {}) };
    case 'toolCall':
      return { ...call, name: asText(body.toolType), arguments: asText(body.args ?? {}), style: 'server', wire: part };
    case 'executableCode':
      return { ...call, name: 'codeExecution', arguments: asText(body.code), style: 'server', wire: part };
    case 'functionResponse': {
      const words = asText(body.response);
      const media = asArray(body.parts).map((each) => readGeminiPart(asObject(each)));
      const content = media.length > 0 ? [text(words, type), ...media] : undefined;
      return { ...result, name: filled(body.name), text: words, content };
    }
    case 'toolResponse':
      return { ...result, name: filled(body.toolType), text: asText(body.response), wire: part };
    case 'codeExecutionResult': {
      const ranWell = body.outcome === 'OUTCOME_OK' || body.outcome === 1;
      return { ...result, text: asText(body.output), isError: !ranWell || undefined, wire: part };
    }
    case 'inlineData':
      return other(type, part, { type: mimeType, data: asString(body.data) });
    case 'fileData':
      return other(type, part, { type: mimeType, url: asString(field(body, 'fileUri')) });
    default:
      return other(type, part);
  }
}

/** A part with nothing but a signature reads as empty text. */
export function readGeminiPart(part: JsonObject): Content {
  const signature = filled(field(part, 'thoughtSignature'));
  const words = asString(part.text) ?? '';
  const key = words ? undefined : memberName(part, 'text', ...METADATA.map((name) => keyOf(part, name)));
  if (key) return defined({ ...readMember(camelCase(key), asObject(part[key]), part), signature });
  const prose = part.thought === true ? reasoning(words, 'thought') : text(words, 'text');
  return signature ? { ...prose, signature } : prose;
}
