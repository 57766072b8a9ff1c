// The package's library. It loads neither Electron, React nor SQLite, and a test holds it to that.

export { created, done, type Emit, edited, pass, raw, type StreamEvent } from './faults/events';
export type {
  ReplyRewriter,
  RequestEdits,
  Rule,
  RuleExample,
  RuleReply,
  RuleRequest,
} from './faults/rule';
export { type BodyInput, type DecodedStream, type DecodeOptions, decodeStream } from './library/decode';
export {
  type ExpectedReply,
  type FixtureSource,
  type RecordedExchange,
  type RecordedFixture,
  readFixture,
  startReplay,
} from './library/fixture';
export { recordOrReplay, type TestServer } from './library/recording';
export { applyRules, defineRule, type RuleDefinition, type RuleInput, type RuleOutput } from './library/rules';
export { listVariations, type TorturedClient, type TortureOptions, torture } from './library/torture';
export { applyTranslation, type TranslationOptions, type TranslationOutput } from './library/translate';
export type { Block, ReplyError, Usage } from './model/block';
export type { Api, Change, Note, Outcome } from './model/capture';
export { UserError } from './model/errors';
export type { Finding, Fix, RuleChoice, Severity } from './model/finding';
export type { HeaderList } from './model/headers';
export { asArray, asNumber, asObject, asString, type Json, type JsonObject, type JsonPath } from './model/json';
export type { Difference as MissDifference, Miss } from './replay/miss';
export type { RecordMode } from './replay/modes';
export type { Faults as ReplayFaults } from './replay/playback';
export type { ReplayOptions } from './replay/script';
export type { ReplayServer } from './replay/server';
export type { RecordOptions } from './replay/session';
export type { Variation } from './replay/torture/variation';
export type { FixtureDetail, FixtureSide } from './service/fixtures';
export type { RuleToolkit } from './user-rules/thread/toolkit';
export { copy, type Edit, type EditValue, insert, quote, remove, rename, set } from './wire/edit';
