import { readFileSync, statSync } from 'node:fs';
import { createSecureContext } from 'node:tls';

export interface KeyPair {
  cert: string;
  key: string;
}

/** A certificate and its key on disk, read again whenever either file changes. */
export class KeyPairFiles {
  #version = '';
  #pair: KeyPair;

  /** Throws unless the files hold a matching pair now. */
  constructor(
    readonly certFile: string,
    readonly keyFile: string,
  ) {
    try {
      this.#version = this.#versionOnDisk();
      this.#pair = this.#read();
    } catch (error) {
      throw new Error(`cannot load the certificate ${certFile} with the key ${keyFile}: ${(error as Error).message}`);
    }
  }

  /** The same object until the files change. */
  current(): KeyPair {
    try {
      const version = this.#versionOnDisk();
      if (version !== this.#version) {
        this.#pair = this.#read();
        this.#version = version;
      }
    } catch {
      // The two files are replaced one after the other, so the last matching pair serves until both are.
    }
    return this.#pair;
  }

  #versionOnDisk(): string {
    const stats = [this.certFile, this.keyFile].map((file) => statSync(file));
    return stats.map(({ ino, size, ctimeMs }) => `${ino}:${size}:${ctimeMs}`).join();
  }

  #read(): KeyPair {
    const pair = { cert: readFileSync(this.certFile, 'utf8'), key: readFileSync(this.keyFile, 'utf8') };
    if (pair.cert === '' || pair.key === '') throw new Error('a file is empty');
    createSecureContext(pair);
    return pair;
  }
}
