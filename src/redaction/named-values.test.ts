import { expect, test } from 'vitest';
import { CREDENTIALS_ONLY } from '../fixtures/testing/captures';
import { Redactor } from './redactor';

const redact = (text) => new Redactor(CREDENTIALS_ONLY).text(text);
const RANDOM = 'Zq8vK3mN7pR2xT5wB9cD';

/** As it stands, in a prompt, and in a tool's arguments. */
const WRAPPINGS = [
  (text) => text,
  (text) => JSON.stringify({ content: `See:\n${text}\nThanks` }),
  (text) => JSON.stringify({ arguments: JSON.stringify({ text }) }),
];

test.each([
  ["'api_key' => '§',"],
  ['apiKey := "§"'],
  ['API_KEY := §'],
  ['var apiKey string = "§"'],
  ['api_key: str = "§"'],
  ['api_key: Optional[str] = "§"'],
  ['const apiKey: string = "§";'],
  ['const API_KEY: &str = "§";'],
  ['char api_key[] = "§";'],
  ['os.environ["API_KEY"] = "§"'],
  ['apiKey: `§`'],
  ['secret_key       = "§"'],
  ['<password>§</password>'],
  ['TOKEN=§'],
  ['token: §'],
  ['vault_token = "§"'],
  ['{"token":"§"}'],
  ['DB_PASS=§'],
  ['auth: { pass: "§" }'],
  ['SECRET_KEY_BASE=§'],
  ['API_KEY_PROD=§'],
  ['Set **API_KEY=§**.'],
  ['API_KEY=§&&make'],
  ['"secret: §"', 'abcd1234efgh='],
  ['{"Authorization": "Basic §"}'],
  ['headers = {"Authorization": "Basic §"}', 'dXNlcjpwYXNz'],
  ["'password' => '§',"],
  ['password := "§"'],
  ['DB_PASSWORD=§', `ab$${RANDOM}`],
  ['DB_PASSWORD=§ npm start', 'a;b&c(d#12@x'],
  ['DB_PASSWORD="§"', `abcd12&${RANDOM}`],
  ['DB_PASSWORD="§"', 'abcd12 and more'],
  ['DB_PASSWORD="§"', 'abcd12\\"efgh'],
  ['DB_PASSWORD=§', 'correcthorsebatterystaple'],
  ['user=a&password=§&next=1', 'hunter2'],
  ["SECRET_KEY = '§'", 'django-insecure-a@b#k2(x9$=7q&z)1'],
  ['postgres://u:§@db/x', `pa$${RANDOM}`],
  ['postgres://u:§@db/x', 'hun@ter2'],
  ['password: §', 'Welcome2024Key'],
  ['password: §', 'config.Prod2024'],
  ['secret: §', 'mySuperSecret123Key'],
  ['https://h/v1?key=§', 'supersecret123Key'],
  ['password: "§"', '%Winter2024%'],
  ['password: "§"', '$Winter2024'],
  ['password: "§"', 'q7Zx9://Lm2Pw8'],
  ['password: "§"', 'Xk9{a}Lq72zzPw'],
  ['DB_PASSWORD=§', 'hunter22;http://x'],
  ['password = "§"', 'config.Prod2024'],
  ['{"password":"§"}', 'Winter(2024)'],
  ['{"password":"§"}', '{Xk9Lq72zzPw}'],
])('loses the whole secret in %s, and nothing else', (text, secret = RANDOM) => {
  for (const wrap of WRAPPINGS) {
    const once = redact(wrap(text.replace('§', () => secret)));
    expect(once.replace(/REDACTED_[A-Z]+_[0-9a-f]+/g, '§')).toBe(wrap(text));
    expect(redact(once)).toBe(once);
  }
});

test.each([
  'const token = lexer.nextToken2;',
  'token: base64EncodedString',
  'if (token === "utf8_identifier") return',
  '{"token":"token_id:128009","logprob":-1}',
  `next_page_token = "${RANDOM}"`,
  `API_KEY_ID=${RANDOM}`,
  'apiKey := config2.Provider',
  'apiKey := oauth2ClientSecret',
  'keys.map(apiKey => sha256OfTheKey)',
  'api_key: str = os.environ["OPENAI_API_KEY"]',
  'function f(password: Uint8Array) {}',
  'privateKey: Ed25519PrivateKey',
  'privateKey: asn1js.OctetStringJson;',
  '{"cookie":"^0.7.1","@inquirer/password":"4.0.12"}',
  '{"password":"$DB_PASSWORD"}',
  '{"password":"%DB_PASSWORD%"}',
  '{"password":"{{password}}"}',
  '{"password":"********"}',
  '{"password":"varchar(255)"}',
  '{"password":"z.string().min(8)"}',
  '{"password":"/auth/reset"}',
  '{"api_key":"process.env.API_KEY2"}',
  'password: "op://vault2/db/password"',
  'password = form.password2',
  'password = getpass2(prompt)',
  "'password' => 'required|min:8|confirmed',",
  'password: "Use at least 8 characters"',
  'password: "current-password"',
  'DB_PASSWORD=$POSTGRES_PASSWORD2',
  'DB_PASSWORD="$(cat secret2.txt)"',
  'DB_PASSWORD=your_password_here',
  'password: "{{ vault_db2_password }}"',
  'CACHE_KEY = "user:profile:v2"',
  'EOS_TOKEN = "<|reserved_special_token_250|>"',
  'private_key = "./keys/id_ed25519.pem"',
  '--- PASS: TestParseHTTP2Header (0.00s)',
  'first_pass = render2d',
  'PWD=/srv/app2/build',
  'Authorization: Basic authentication',
])('keeps %s', (text) => {
  for (const wrap of WRAPPINGS) expect(redact(wrap(text))).toBe(wrap(text));
});

test.each([
  ['password=pass1*', 'pass1'],
  ['password=abc12:', 'abc12'],
  [`api_key=${RANDOM}[0]`, RANDOM],
])('%s goes, though it ends as code might', (text, secret) => {
  expect(redact(text)).not.toContain(secret);
});
