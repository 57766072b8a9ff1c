import { createHash } from 'node:crypto';
import type { CredentialPrint } from './credentials';

export const printOf = (credential: string): CredentialPrint => ({
  start: credential.slice(0, 3),
  length: credential.length,
  digest: createHash('sha256').update(credential).digest('base64'),
});
