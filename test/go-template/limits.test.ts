import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BUILTINS } from '../../src/go-template/functions/builtins.js';
import { SPRIG } from '../../src/go-template/functions/sprig.js';
import { renderTemplate, TemplateError } from '../../src/go-template/index.js';
import { inspectTemplate } from '../../src/go-template/template.js';
import { data, failure } from './examples.js';

describe('limits', () => {
  it.each([
    ['{{ until 1000000000 }}', 'items'],
    ['{{ seq 1000000000 }}', 'items'],
    ['{{ repeat 1000000000 "ab" }}', 'bytes'],
    ['{{ indent 100000 (repeat 100000 "\\n") }}', 'bytes'],
    ['{{ range 1000000000 }}0123456789{{ end }}', 'bytes'],
    ['{{ $s := "a" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}', 'bytes'],
    ['{{ range 1000000000 }}{{ end }}', 'steps'],
    ['{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}', 'steps'],
    ['{{ $a := repeat 100000 "a" }}{{ contains (print $a "b" $a) (repeat 10 $a) }}', 'steps'],
    ['{{ define "again" }}{{ template "again" }}{{ end }}{{ template "again" }}', 'deep'],
    ['{{ $d := dict }}{{ set $d "self" $d }}', 'contains itself'],
  ])('stops %s', (template, limit) => {
    expect(failure(template)).toMatchObject({ phase: 'exec', reason: expect.stringContaining(limit) });
  });

  it('refuses a source that is too deep or too long', () => {
    expect(failure(`{{ ${'('.repeat(10_000)} }}`).reason).toContain('nested');
    expect(failure('a'.repeat(2 ** 20 + 1)).reason).toContain('longer');
  });

  it('leaves room for a large real template', () => {
    const files = Array.from({ length: 2000 }, (_, at) => ({ path: `/etc/${at}`, content: 'line\n'.repeat(100) }));
    const template = '{{ range .files }}- path: {{ quote .path }}\n  content: |{{ nindent 4 .content }}\n{{ end }}';
    expect(renderTemplate(template, { files }).length).toBeGreaterThan(1_800_000);
  });
});

function attempt(run) {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return error;
  }
}

describe('any template', () => {
  const options = { seed: 7, numRuns: 3000 };

  it('gives text or a TemplateError', () => {
    const pieces =
      '{{ }} {{- -}} {{end}} {{else}} {{break}} if range with template define . .zones $ $x := = | ( ) , " ` \' \\ 1 0x 1e nil len é /* */'.split(
        ' ',
      );
    const source = fc
      .array(fc.constantFrom(...pieces, ' ', ' '), { maxLength: 12 })
      .map((parts) => `{{${parts.join('')}}}`);
    const property = fc.property(source, (template) => {
      const rendered = attempt(() => renderTemplate(template, data));
      expect(attempt(() => inspectTemplate(template)) instanceof TemplateError).toBe(rendered.phase === 'parse');
    });
    fc.assert(property, options);
  });

  it('fails in the same words every time, and without quoting data', () => {
    const secrets = { text: '(s3cret%', number: 987_654, list: ['s3cret'], map: { s3cret: 's3cret' } };
    const slowOrTelling = /^(?:fail|gen[A-Z]|bcrypt|htpasswd|derivePassword)/;
    const names = Object.keys({ ...BUILTINS, ...SPRIG }).filter((name) => !slowOrTelling.test(name));
    const operand = fc.constantFrom(...'.text .text .text .number .list .map .missing nil 2 -1 ""'.split(' '));
    const property = fc.property(fc.constantFrom(...names), fc.array(operand, { maxLength: 3 }), (name, args) => {
      const render = () => attempt(() => renderTemplate(`{{ ${name} ${args.join(' ')} }}`, secrets)).message;
      expect(render() ?? '').not.toMatch(/s3cret|987/);
      expect(render()).toBe(render());
    });
    fc.assert(property, options);
  });

  it('carries any JSON through toJson and fromJson', () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), (value) => {
      const text = renderTemplate('{{ toJson .value | fromJson | toPrettyJson }}', { value });
      expect(JSON.parse(text)).toEqual(value);
    });
    fc.assert(property, { ...options, numRuns: 300 });
  });
});
