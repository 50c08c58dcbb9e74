import { type Dispatcher, request } from 'undici';

/**
 * One request as the administrator, by path, for what a client hides: `/readyz`, `/metrics`, discovery documents.
 * PATCH is a forced server-side apply. Resolves with the JSON or text of the answer, and rejects unless that is 2xx.
 */
export type RawRequest = <Body = unknown>(
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
  path: string,
  body?: object,
) => Promise<Body>;

export function rawRequest(url: string, token: string, dispatcher: Dispatcher): RawRequest {
  return async (method, path, body) => {
    const target = new URL(`${url}${path}`);
    if (method === 'PATCH') {
      target.searchParams.set('force', 'true');
      if (!target.searchParams.has('fieldManager')) target.searchParams.set('fieldManager', 'topologist-testing');
    }
    const contentType = method === 'PATCH' ? 'application/apply-patch+yaml' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': contentType };
    const response = await request(target, { method, headers, body: body && JSON.stringify(body), dispatcher });
    const text = await response.body.text();
    const answer = response.headers['content-type']?.includes('application/json') ? JSON.parse(text) : text;
    if (response.statusCode < 300) return answer;
    const { statusCode } = response;
    throw Object.assign(new Error(`${method} ${path}: ${statusCode} ${answer?.message ?? text}`), { statusCode });
  };
}
