import { waitFor } from 'topologist/testing';
import { expect, test } from 'vitest';

test('returns the first truthy value, past falsy ones and errors', async () => {
  const attempts = [() => undefined, () => Promise.reject(new Error('not yet')), () => 'there'];
  expect(await waitFor(() => attempts.shift()())).toBe('there');
});

test('a timeout says what was awaited and what last went wrong', async () => {
  const waiting = waitFor(() => Promise.reject(new Error('refused')), { description: 'the server', timeoutMs: 20 });
  await expect(waiting).rejects.toThrow('timed out after 20 ms waiting for the server: refused');
});

test('a probe that never settles times out', async () => {
  await expect(waitFor(() => new Promise(() => {}), { timeoutMs: 20 })).rejects.toThrow('timed out');
});

test('a signal ends the wait with its reason', async () => {
  const controller = new AbortController();
  await expect(waitFor(() => controller.abort(new Error('enough')), { signal: controller.signal })).rejects.toThrow(
    'enough',
  );
});
