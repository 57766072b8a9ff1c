// What a fault of a request is written with. CONTRIBUTING.md says which to choose.
export { type Breach, type Context, MODEL_APIS, type Rule, type RuleRequest } from '../rule';
export { replacing } from '../support/replace';
export { defineConstraint } from './constraint';
export { andMore, blame, breachesOf, choiceOf, type Found, needed, type Repair, type Seen } from './repairs';
export { anyOf, defineCheck, defineRequestCheck } from './request-check';
export { defineRequestRule } from './request-rule';
export { declaring, defineToolConstraint, objectOf, unlessProviderTookIt } from './tool-constraint';
