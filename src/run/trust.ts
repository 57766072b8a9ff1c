import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import tls from 'node:tls';

/** Each of these replaces a client's roots, so it gets the system's as well as ours. */
const REPLACING = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'CARGO_HTTP_CAINFO',
  'AWS_CA_BUNDLE',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
];

/** These add to a client's roots. */
const ADDING = ['NODE_EXTRA_CA_CERTS', 'CODEX_CA_CERTIFICATE', 'DENO_CERT'];

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

function certificatesIn(path: string | undefined): string[] {
  try {
    return (
      (path && readFileSync(path, 'latin1').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)) || []
    );
  } catch {
    return [];
  }
}

function systemRoots(): string[] {
  // Only newer Node can read the stores of macOS and Windows.
  const { getCACertificates } = tls as { getCACertificates?(type: 'system'): string[] };
  const bundle = SYSTEM_BUNDLES.map(certificatesIn).find((found) => found.length) ?? tls.rootCertificates;
  return [...bundle, ...((process.platform !== 'linux' && getCACertificates?.('system')) || [])];
}

/** Writes CA bundles into `folder`, and gives the variables that name them. Roots that the user had set stay trusted. */
export function trustVariables(env: NodeJS.ProcessEnv, ca: string, folder: string): Record<string, string> {
  const bundle = (file: string, names: string[], roots: string[]): [string, string][] => {
    const certificates = [...roots, ...names.flatMap((name) => certificatesIn(env[name])), ...certificatesIn(ca)];
    const path = join(folder, file);
    writeFileSync(path, `${[...new Set(certificates.map((pem) => pem.trim()))].join('\n')}\n`, { mode: 0o600 });
    return names.map((name) => [name, path]);
  };
  return Object.fromEntries([...bundle('roots.pem', REPLACING, systemRoots()), ...bundle('extra.pem', ADDING, [])]);
}
