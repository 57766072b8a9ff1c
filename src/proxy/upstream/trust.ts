import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { messageOf, UserError } from '../../model/errors';

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The certificates in a PEM or DER file, as PEM. */
export function readRoots(path: string): string[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new UserError(`The upstream CA file cannot be read: ${messageOf(error)}`);
  }
  try {
    // Dropping zero bytes reads the UTF-16 that PowerShell writes.
    const blocks = bytes.toString('latin1').replaceAll('\0', '').replace(/\r\n?/g, '\n').match(PEM) ?? [bytes];
    return blocks.map((block) => new X509Certificate(block).toString());
  } catch {
    throw new UserError(`The upstream CA file ${path} does not hold PEM or DER certificates.`);
  }
}

/** Node's roots and these. Parsing them all is slow, so it waits for the first TLS connection. */
export function trusting(roots: string[]): () => SecureContext | undefined {
  if (!roots.length) return () => undefined;
  let context: SecureContext | undefined;
  return () => {
    // Naming any root replaces all of Node's, those from this variable too.
    const extra = process.env.NODE_EXTRA_CA_CERTS;
    context ??= createSecureContext({
      ca: [...rootCertificates, ...roots, ...(extra && existsSync(extra) ? [readFileSync(extra)] : [])],
    });
    return context;
  };
}
