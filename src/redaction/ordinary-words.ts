// A local server takes any key, so people type whatever comes to mind. Masking that everywhere would blank out prose.

const STAND_IN =
  'ollama|lmstudio|vllm|llama(?:cpp|\\d)?|qwen\\d?|openai|anthropic|gemini|midstream|local(?:host)?|empty|none|null|' +
  'undefined|true|false|dummy|fake|test|example|placeholder|any(?:thing)?|unused|ignored|no|not(?:needed|used|required|set)|x+';
const PLACEHOLDER = new RegExp(`^(?:sk)?(?:${STAND_IN})?(?:api)?(?:key|token)?(?:needed|required)?$`);
const SHORTEST = 4;

/** It guards nothing, as `ollama`, `EMPTY` or `sk-no-key-required`. */
export const isPlaceholderKey = (value: string): boolean =>
  value.length < SHORTEST || (/^[a-z]/i.test(value) && PLACEHOLDER.test(value.toLowerCase().replace(/[-_. ]/g, '')));

/** It could stand in a sentence or a table by chance. */
export const isOrdinary = (value: string): boolean =>
  value.length < 12 &&
  (/^\d+$/.test(value) || (/^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(value) && !/[^aeiouy]{4}/i.test(value)));

const TERM = new RegExp(
  'int(?:8|16|32|64)|float(?:32|64)|utf-?(?:8|16)|base(?:32|58|64)|md5|sha-?1|(?:ed|x|curve)(?:25519|448)|secp256[kr]1|' +
    '(?:sha|aes|rsa|[her]s|p)-?(?:128|256|384|512|521|2048|4096)|x509|pkcs(?:12|1|8)|asn1|argon2|pbkdf2|oauth2',
  'gi',
);

/** The digits in a term such as `sha256` or `Uint8Array` are no sign of a secret. */
export const withoutTermDigits = (text: string): string => text.replace(TERM, (term) => term.replace(/[\d-]/g, ''));

const QUOTE = String.raw`\\"'\x60`;
const ANNOUNCEMENTS = [
  String.raw`(?:key|token|pass(?:word|wd)?|secret|credentials?|auth\w*)[${QUOTE} ]*(?:\w+ ?){0,2}[:=]`,
  `(?:key|token|password) [${QUOTE}]`,
  '(?:bearer|(?:api|invalid|incorrect|wrong|bad|unknown)[ _-]?(?:key|token|password))(?: is)? ',
];
const ANNOUNCEMENT = new RegExp(`(?:${ANNOUNCEMENTS.join('|')})[${QUOTE} ]*$`, 'i');

export const LONGEST_ANNOUNCEMENT = 64;

/** Whether a credential is what comes after this text, as after `API_KEY=` or `Incorrect key provided: `. */
export const announcesCredential = (before: string): boolean => ANNOUNCEMENT.test(before);
