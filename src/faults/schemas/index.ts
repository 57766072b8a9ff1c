import { checkOnly, type Fault } from '../fault';
import { anchorSchemaPatterns } from './anchor-schema-patterns';
import { correctToolSchemas } from './correct-tool-schemas';
import { dropSchemaKeywords } from './drop-schema-keywords';
import { fillArrayItems } from './fill-array-items';
import { foldSchemaAlternatives } from './fold-schema-alternatives';
import { geminiJsonSchema } from './gemini-json-schema';
import { inlineSchemaRefs } from './inline-schema-refs';
import { objectToolSchemas } from './object-tool-schemas';
import { patternBeyondGrammar } from './pattern-grammar';
import { plainParameterNames } from './plain-parameter-names';
import { simplifyToolSchemas } from './simplify-tool-schemas';
import { singleSchemaTypes } from './single-schema-types';
import { typeToolSchemas } from './type-tool-schemas';

export const schemaFaults: Fault[] = [
  correctToolSchemas,
  inlineSchemaRefs,
  foldSchemaAlternatives,
  objectToolSchemas,
  plainParameterNames,
  fillArrayItems,
  dropSchemaKeywords,
  anchorSchemaPatterns,
  checkOnly(patternBeyondGrammar),
  geminiJsonSchema,
  simplifyToolSchemas,
  singleSchemaTypes,
  typeToolSchemas,
];
