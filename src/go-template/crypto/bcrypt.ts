import { nodeCrypto } from './node.js';

const COST = 10;
const SUBKEYS = 18;
const STATE_WORDS = SUBKEYS + 4 * 256;
const STANDARD_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const BCRYPT_ALPHABET = `./${STANDARD_ALPHABET.slice(0, 62)}`;

/** Blowfish starts from the fraction of π, found here by Machin's formula. */
function initialState(): Int32Array {
  const guardBits = 64n;
  const one = 1n << (BigInt(STATE_WORDS * 32) + guardBits);
  const arccot = (x: bigint): bigint => {
    let sum = 0n;
    for (let power = one / x, divisor = 1n; power !== 0n; power /= -x * x, divisor += 2n) sum += power / divisor;
    return sum;
  };
  const digits = ((16n * arccot(5n) - 4n * arccot(239n)) >> guardBits).toString(16).slice(1);
  return cycleWords(Buffer.from(digits, 'hex'), STATE_WORDS);
}

/** Big-endian words from bytes that repeat as often as needed. */
function cycleWords(bytes: Buffer, count: number): Int32Array {
  const repeated = Buffer.alloc(count * 4, bytes);
  return Int32Array.from({ length: count }, (_, at) => repeated.readInt32BE(at * 4));
}

function encrypt(state: Int32Array, block: Int32Array): void {
  let left = block[0] as number;
  let right = block[1] as number;
  for (let round = 0; round < 16; round++) {
    const mixed = left ^ (state[round] as number);
    const sum = (state[SUBKEYS + (mixed >>> 24)] as number) + (state[SUBKEYS + 256 + ((mixed >>> 16) & 255)] as number);
    const third = state[SUBKEYS + 512 + ((mixed >>> 8) & 255)] as number;
    left = right ^ ((sum ^ third) + (state[SUBKEYS + 768 + (mixed & 255)] as number));
    right = mixed;
  }
  block[0] = right ^ (state[17] as number);
  block[1] = left ^ (state[16] as number);
}

function expandKey(state: Int32Array, key: Int32Array, salt?: Int32Array): void {
  for (let at = 0; at < SUBKEYS; at++) (state[at] as number) ^= key[at] as number;
  const block = new Int32Array(2);
  for (let at = 0; at < STATE_WORDS; at += 2) {
    if (salt) {
      (block[0] as number) ^= salt[at % 4] as number;
      (block[1] as number) ^= salt[(at + 1) % 4] as number;
    }
    encrypt(state, block);
    state[at] = block[0] as number;
    state[at + 1] = block[1] as number;
  }
}

function toBase64(bytes: Buffer): string {
  return bytes.toString('base64').replace(/./g, (char) => BCRYPT_ALPHABET.charAt(STANDARD_ALPHABET.indexOf(char)));
}

export function bcrypt(password: Buffer, salt: Buffer = nodeCrypto().randomBytes(16)): string {
  const state = initialState();
  const keyWords = cycleWords(Buffer.concat([password, Buffer.of(0)]), SUBKEYS);
  const saltWords = cycleWords(salt, SUBKEYS);
  expandKey(state, keyWords, saltWords);
  for (let round = 0; round < 2 ** COST; round++) {
    expandKey(state, keyWords);
    expandKey(state, saltWords);
  }
  const words = cycleWords(Buffer.from('OrpheanBeholderScryDoubt'), 6);
  for (let round = 0; round < 64; round++) for (const at of [0, 2, 4]) encrypt(state, words.subarray(at, at + 2));
  const digest = Buffer.alloc(24);
  for (const [at, word] of words.entries()) digest.writeInt32BE(word, at * 4);
  return `$2a$${COST}$${toBase64(salt)}${toBase64(digest.subarray(0, 23))}`;
}
