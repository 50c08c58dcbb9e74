import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Dispatcher, EnvHttpProxyAgent, interceptors, request } from 'undici';
import { parse } from 'yaml';
import { z } from 'zod';
import { startProcess } from '../process.js';
import { kubernetesMinor } from './catalog.js';
import type { InstallContext } from './installation.js';

const officialIndex = 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';
const mebibyte = 1024 * 1024;
const maxIndexBytes = 4 * mebibyte;
const maxArchiveBytes = 512 * mebibyte;
const silenceTimeoutMs = 30_000;

const archiveSchema = z.object({ hash: z.string(), selfLink: z.string() });
const indexSchema = z.object({ releases: z.record(z.string(), z.record(z.string(), archiveSchema)) });
type Archive = z.infer<typeof archiveSchema>;

/** Downloads the release archive of controller-runtime's envtest, checks it against the index, and unpacks it. */
export async function installEnvtest(folder: string, context: InstallContext): Promise<void> {
  const { env, signal } = context;
  const agent = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    headersTimeout: silenceTimeoutMs,
    bodyTimeout: silenceTimeoutMs,
  });
  const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 5 }));
  const file = join(folder, 'envtest.tar.gz');
  try {
    const archive = await chooseArchive(env.TOPOLOGIST_ENVTEST_INDEX || officialIndex, dispatcher, signal);
    await download(archive, file, dispatcher, context);
  } finally {
    await agent.destroy();
  }
  await mkdir(join(folder, 'bin'));
  // The programs are in controller-tools/envtest/.
  const args = ['-xzf', file, '-C', join(folder, 'bin'), '--strip-components=2'];
  await startProcess('tar', args, { logPath: join(folder, 'install.log') }).waitUntilDone(signal);
  await rm(file);
}

/** The latest patch release of our Kubernetes minor version for this machine. */
async function chooseArchive(indexUrl: string, dispatcher: Dispatcher, signal: AbortSignal): Promise<Archive> {
  const chunks: Buffer[] = [];
  for await (const chunk of get(indexUrl, maxIndexBytes, dispatcher, signal)) chunks.push(chunk);
  const index = indexSchema.safeParse(parse(Buffer.concat(chunks).toString(), { logLevel: 'silent' }));
  if (!index.success) throw new Error(`${indexUrl} is not an index of envtest releases`);
  const platform = `${process.platform}-${process.arch.replace('x64', 'amd64').replace('ppc64', 'ppc64le')}`;
  const [archive] = Object.entries(index.data.releases)
    .filter(([version]) => version.startsWith(`v${kubernetesMinor}.`) && !version.includes('-'))
    .sort(([left], [right]) => right.localeCompare(left, 'en', { numeric: true }))
    .flatMap(([version, archives]) => archives[`envtest-${version}-${platform}.tar.gz`] ?? []);
  if (!archive) throw new Error(`${indexUrl} lists no Kubernetes ${kubernetesMinor} for ${platform}`);
  return archive;
}

async function download(
  { hash, selfLink }: Archive,
  file: string,
  dispatcher: Dispatcher,
  context: InstallContext,
): Promise<void> {
  context.onProgress(`Downloading ${selfLink}; this happens once`);
  const digest = createHash('sha512');
  async function* measure(chunks: AsyncIterable<Buffer>) {
    const step = 10 * mebibyte;
    let bytes = 0;
    for await (const chunk of chunks) {
      digest.update(chunk);
      bytes += chunk.length;
      if (bytes % step < chunk.length) context.onProgress(`Downloaded ${Math.floor(bytes / mebibyte)} MiB`);
      yield chunk;
    }
  }
  await pipeline(measure(get(selfLink, maxArchiveBytes, dispatcher, context.signal)), createWriteStream(file));
  const actual = digest.digest('hex');
  if (actual !== hash) throw new Error(`${selfLink} has the SHA-512 checksum ${actual}, but the index says ${hash}`);
}

async function* get(
  url: string,
  maxBytes: number,
  dispatcher: Dispatcher,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  try {
    const { statusCode, body } = await request(url, { dispatcher, signal });
    if (statusCode !== 200) {
      await body.dump();
      throw new Error(`status ${statusCode}`);
    }
    let bytes = 0;
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Error(`larger than ${maxBytes / mebibyte} MiB`);
      yield chunk;
    }
  } catch (error) {
    throw new Error(`cannot download ${url}: ${(error as Error).message}`, { cause: error });
  }
}
