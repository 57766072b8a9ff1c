import { createPrivateKey, X509Certificate } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { KeyedCertificate } from './certificates';

const LEAF_CACHE_MS = 24 * 60 * 60 * 1000;
const LEAF_CACHE_SIZE = 500;

/** The CA of one data folder. No system trust store is ever touched. */
export interface Authority {
  /** The certificate that clients are to trust. */
  path: string;
  leafFor(host: string): Promise<KeyedCertificate>;
}

/** The certificate library is large, and a start with a stored CA and no TLS client never needs it. */
const certificates = (): Promise<typeof import('./certificates')> => import('./certificates');

function readRoot(certPath: string, keyPath: string): KeyedCertificate | null {
  try {
    const root = { cert: readFileSync(certPath, 'utf8'), key: readFileSync(keyPath, 'utf8') };
    const certificate = new X509Certificate(root.cert);
    const usable =
      certificate.checkPrivateKey(createPrivateKey(root.key)) && Date.parse(certificate.validTo) > Date.now();
    return usable ? root : null;
  } catch {
    return null;
  }
}

/** Opens the folder's CA. One that is missing, damaged or expired is replaced, and its files are set aside. */
export async function openAuthority(dataDir: string): Promise<Authority> {
  const path = join(dataDir, 'ca.pem');
  const keyPath = join(dataDir, 'ca-key.pem');

  async function replaceRoot(): Promise<KeyedCertificate> {
    const created = await (await certificates()).createRoot();
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    for (const file of [path, keyPath].filter(existsSync)) renameSync(file, `${file}.${Date.now()}.old`);
    writeFileSync(keyPath, created.key, { mode: 0o600 });
    writeFileSync(path, created.cert, { mode: 0o600 });
    return created;
  }

  const root = readRoot(path, keyPath) ?? (await replaceRoot());
  chmodSync(keyPath, 0o600);

  const leaves = new Map<string, { leaf: Promise<KeyedCertificate>; made: number }>();
  function leafFor(host: string): Promise<KeyedCertificate> {
    const cached = leaves.get(host);
    if (cached && Date.now() - cached.made < LEAF_CACHE_MS) return cached.leaf;
    if (leaves.size >= LEAF_CACHE_SIZE) leaves.clear();
    const leaf = certificates().then(({ createLeaf }) => createLeaf(root, host));
    leaves.set(host, { leaf, made: Date.now() });
    return leaf;
  }

  return { path, leafFor };
}
