// Some gateways take a key in the body, and a form rule may put it there.
import { type Credential, looksRandom, MASK } from '../model/credentials';
import { credentialsIn } from '../model/credentials-in';
import type { FormRule } from '../model/settings';

/** A field is judged as a header of its name would be. A word in `eos_token` is no secret, so the value must be random. */
export function credentialsInForm({ at, action, value = null }: FormRule): Credential[] {
  if (action === 'rename') return [];
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return credentialsIn({ headers: [[at, text]] }).filter((credential) => looksRandom(credential.value));
}

export function withoutCredentials(form: FormRule): FormRule {
  const spellings = credentialsInForm(form).map(({ value }) => JSON.stringify(value).slice(1, -1));
  return JSON.parse(spellings.reduce((json, spelling) => json.replaceAll(spelling, MASK), JSON.stringify(form)));
}
