export { nameTools, parsePath, placeNamedIn, resolvePath } from './paths';
export { type Refusal, refusalOf, refusedWith, wasAccepted } from './refusal';
export { refusedFields } from './refused-fields';
export { summarise } from './sentence';
