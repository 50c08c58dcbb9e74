// tsc never deletes, so without this a package would ship the output of sources that have since moved or gone.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';

for (const file of existsSync('dist') ? readdirSync('dist', { recursive: true }) : []) {
  const source = join(file.startsWith(`extensions${sep}`) ? '.' : 'src', file.replace(/\.(js|d\.ts)$/, '.ts'));
  if (statSync(join('dist', file)).isFile() && !existsSync(source)) rmSync(join('dist', file));
}
