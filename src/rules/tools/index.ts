import type { Rule } from '../rule';
import { customToolsAsFunctions } from './custom-tools-as-functions';
import { dropHostedTools } from './drop-hosted-tools';
import { flattenNamespaceTools } from './flatten-namespace-tools';
import { hoistAdditionalTools } from './hoist-additional-tools';

/** Each works on what the one before it leaves: hoisted tools may be namespaces, which may hold custom tools. */
export const toolRules: Rule[] = [hoistAdditionalTools, flattenNamespaceTools, customToolsAsFunctions, dropHostedTools];
