import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function writePair(folder, { cert, key }) {
  const files = { certFile: join(folder, 'tls.crt'), keyFile: join(folder, 'tls.key') };
  writeFileSync(files.certFile, cert);
  writeFileSync(files.keyFile, key);
  return files;
}
