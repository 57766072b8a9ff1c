export { created, done, edited, pass, raw } from './rules/events';
export { defineRule } from './rules/rule';
export { copy, insert, remove, rename, set } from './wire/edit';
