export { placeNamedIn, resolvePath } from './paths';
export { NOT_THE_REQUEST, type Refusal, refusalOf, refusedWith, wasAccepted } from './refusal';
export { refusedFields } from './refused-fields';
export { summarise } from './sentence';
