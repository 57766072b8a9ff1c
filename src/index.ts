// The package's library. It loads neither Electron, React nor SQLite, and a test holds it to that.

// For tests
export { type BodyInput, type DecodedStream, type DecodeOptions, decodeStream } from './library/decode';
export {
  type ExpectedReply,
  type FixtureSource,
  type RecordedExchange,
  type RecordedFixture,
  readFixture,
  startReplay,
} from './library/fixture';
export { applyRules, type RuleInput, type RuleOutput } from './library/rules';
export type { Block, ReplyError, Usage } from './model/block';
export type { Api, Capture, Change, Note } from './model/capture';
export { UserError } from './model/errors';
export type { Finding, RuleChoice } from './model/finding';
// For writing rules
export { asArray, asNumber, asObject, asString, type Json, type JsonObject, type JsonPath } from './model/json';
export type { Difference } from './replay/compare';
export type { Miss } from './replay/matcher';
export type { Faults } from './replay/playback';
export type { ReplayOptions } from './replay/script';
export type { ReplayServer } from './replay/server';
export { created, done, type Emit, edited, pass, raw, type StreamEvent } from './rules/events';
export {
  defineRule,
  type ReplyRewriter,
  type RequestEdits,
  type Rule,
  type RuleExample,
  type RuleReply,
  type RuleRequest,
} from './rules/rule';
export type { FixtureSide } from './service/fixtures';
export type { RuleToolkit } from './user-rules/module';
export { copy, type Edit, type EditValue, insert, quote, remove, rename, set } from './wire/edit';
