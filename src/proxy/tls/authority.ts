import { createPrivateKey, X509Certificate } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Recent } from '../../model/recent';
import type { KeyedCertificate } from './certificates';

const LEAF_CACHE_MS = 24 * 60 * 60 * 1000;
const LEAF_CACHE_SIZE = 500;

/** The CA of one data folder. No system trust store is ever touched. */
export interface Authority {
  /** The certificate that clients are to trust. */
  path: string;
  /** What to tell the user, if this CA has just taken the place of another. */
  replacement: string | null;
  leafFor(host: string): Promise<KeyedCertificate>;
  /** Writes those of its files that are missing. */
  restoreFiles(): void;
}

/** The certificate library is large, and a start with a stored CA and no TLS client never needs it. */
const certificates = (): Promise<typeof import('./certificates')> => import('./certificates');

/** The stored CA, or what is wrong with it. */
function readRoot(certPath: string, keyPath: string): KeyedCertificate | string {
  const missing = [certPath, keyPath].filter((file) => !existsSync(file));
  if (missing.length) return `${missing.map((file) => basename(file)).join(' and ')} had gone`;
  try {
    const root = { cert: readFileSync(certPath, 'utf8'), key: readFileSync(keyPath, 'utf8') };
    const certificate = new X509Certificate(root.cert);
    if (!certificate.checkPrivateKey(createPrivateKey(root.key))) return 'its key did not belong to it';
    return Date.parse(certificate.validTo) > Date.now() ? root : 'it had expired';
  } catch {
    return 'its files could not be read';
  }
}

/** Opens the folder's CA. One that is missing, damaged or expired is replaced, and its files are set aside. */
export async function openAuthority(dataDir: string): Promise<Authority> {
  const path = join(dataDir, 'ca.pem');
  const keyPath = join(dataDir, 'ca-key.pem');
  // An empty file that tells a CA that has gone from a folder that never had one.
  const markPath = join(dataDir, '.had-authority');

  const stored = readRoot(path, keyPath);
  const isLost = typeof stored === 'string' && [path, keyPath, markPath].some(existsSync);
  const root = typeof stored === 'string' ? await (await certificates()).createRoot() : stored;

  function restoreFiles(): void {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    for (const [file, text] of Object.entries({ [keyPath]: root.key, [path]: root.cert, [markPath]: '' })) {
      if (!existsSync(file)) writeFileSync(file, text, { mode: 0o600 });
    }
  }

  const unusable = root === stored ? [] : [path, keyPath].filter(existsSync);
  for (const file of unusable) renameSync(file, `${file}.${Date.now()}.old`);
  restoreFiles();
  chmodSync(keyPath, 0o600);
  const kept = unusable.length ? ' What was there is kept beside it, with names that end in .old.' : '';
  const replacement = isLost
    ? `Midstream's CA was replaced, because ${stored}. Clients that trusted the old one must be given ${path} again.${kept}`
    : null;

  const leaves = new Recent<string, { leaf: Promise<KeyedCertificate>; made: number }>(LEAF_CACHE_SIZE);
  function leafFor(host: string): Promise<KeyedCertificate> {
    const cached = leaves.get(host);
    if (cached && Date.now() - cached.made < LEAF_CACHE_MS) return cached.leaf;
    const leaf = certificates().then(({ createLeaf }) => createLeaf(root, host));
    leaves.set(host, { leaf, made: Date.now() });
    return leaf;
  }

  return { path, replacement, leafFor, restoreFiles };
}
