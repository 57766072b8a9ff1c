import { checkOnly, type Fault } from '../../../faults/fault';
import { responsesAssistantItems } from './assistant-items';
import { customToolsAsFunctions } from './custom-tools-as-functions';
import { responsesFlatTools } from './flat-tools';
import { flattenNamespaceTools } from './flatten-namespace-tools';
import { hoistAdditionalTools } from './hoist-additional-tools';
import { hostedToolUnsupported } from './hosted-tool-unsupported';
import { inputItemUnsupported } from './input-item-unsupported';
import { responsesLaxShape } from './lax-shape';
import { nameHostedTools } from './name-hosted-tools';
import { responsesRequiredFields } from './required-fields';
import { responsesTextParts } from './text-parts';

/** Each works on what the one before it leaves: hoisted tools may be namespaces, which may hold custom tools. */
export const responsesToolFaults: Fault[] = [
  hoistAdditionalTools,
  checkOnly(inputItemUnsupported),
  flattenNamespaceTools,
  customToolsAsFunctions,
  checkOnly(hostedToolUnsupported),
];

/** These complete the items that other repairs add. */
export const responsesRequestFaults: Fault[] = [
  responsesTextParts,
  responsesAssistantItems,
  responsesFlatTools,
  responsesRequiredFields,
  nameHostedTools,
  checkOnly(responsesLaxShape),
];
