export { nameTools, parsePath } from './paths';
export { type Refusal, refusalOf, refusedWith, wasAccepted } from './refusal';
