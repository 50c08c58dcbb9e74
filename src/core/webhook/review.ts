import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { SchemaError } from '../../kube/index.js';
import type { AdmissionRequest } from './admission.js';

const object = z.object({ metadata: z.object({}) }).nullish();
const reviewSchema = z.object({
  request: z.object({
    uid: z.string(),
    operation: z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
    kind: z.object({ group: z.string(), version: z.string(), kind: z.string() }),
    object,
    oldObject: object,
  }),
});

/** `undefined` as soon as the body is known to be too long. */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  if (Number(request.headers['content-length']) > maxBytes) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}

/** The review's request, or what is wrong with it. */
export function parseReview(body: Buffer): AdmissionRequest | string {
  let review: { request: AdmissionRequest };
  try {
    review = JSON.parse(body.toString());
  } catch {
    return 'the body is not JSON';
  }
  const { error } = reviewSchema.safeParse(review);
  return error ? new SchemaError('the AdmissionReview', error).message : review.request;
}
