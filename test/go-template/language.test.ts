import { describe, expect, it } from 'vitest';
import { renderTemplate, TemplateError } from '../../src/go-template/index.js';
import { parseTemplate } from '../../src/go-template/template.js';
import { readGoYaml } from '../../src/yaml/index.js';
import { data, failure } from './examples.js';
import { LANGUAGE, MISTAKES } from './language-cases.js';

describe('the template language', () => {
  it.each(LANGUAGE)('renders %s', (template, text) => {
    expect(renderTemplate(template, data)).toBe(text);
  });

  it.each(MISTAKES)('refuses %s in the %s phase', (template, phase) => {
    expect(failure(template)).toMatchObject({ name: 'TemplateError', phase });
  });

  it('names the line, the function and the cause', () => {
    expect(failure('a\n{{ if .zones }}\n{{ until .replicas }}{{ end }}').message).toBe(
      'line 3: until: expected int, got float64; convert it with "int"',
    );
    expect(failure('a\n{{ if .zones }}\nb\n').message).toBe('line 2: the action has no {{ end }}');
    expect(failure('{{ fail "no zones" }}').message).toBe('line 1: fail: no zones');
  });

  it('treats __proto__ and constructor as ordinary keys', () => {
    const odd = JSON.parse('{"__proto__": {"a": 1}}');
    expect(renderTemplate('{{ .__proto__.a }} {{ .constructor }} {{ toJson . }}', odd)).toBe(
      '1 <no value> {"__proto__":{"a":1}}',
    );
    expect(renderTemplate('{{ set (dict) "__proto__" 1 }} {{ hasKey . "toString" }}', {})).toBe(
      'map[__proto__:1] false',
    );
    expect(() => parseTemplate('{{ constructor }}')).toThrow(TemplateError);
  });

  it('lets a template see its own changes, and neither the caller nor the next rendering', () => {
    const input = { labels: { tier: 'web' }, extra: { labels: { team: 'x' } } };
    const before = structuredClone(input);
    const template = parseTemplate(
      '{{ .labels }}{{ $_ := merge . .extra }}{{ $_ := unset .labels "tier" }} {{ .labels }}',
    );
    expect([template.render(input), template.render(input)]).toEqual(Array(2).fill('map[tier:web] map[team:x]'));
    expect(input).toEqual(before);
  });

  it('keeps a character cut in half from becoming a value', () => {
    expect(renderTemplate('{{ trunc 2 .city }}', data)).toBe('Z\ufffd');
    expect(() => readGoYaml(parseTemplate('{{ trunc 2 .city }}').render(data))).toThrow('not valid UTF-8');
  });
});

describe('a template without sprig', () => {
  it("has Go's builtins and the given functions only", () => {
    const functions = { twice: (text) => text + text };
    expect(parseTemplate('{{ slice .city 3 | twice }} {{ slice .zones 1 2 }}', { functions }).render(data)).toBe(
      'richrich [a]',
    );
    expect(() => parseTemplate('{{ upper .city }}', { functions })).toThrow('function "upper" is not defined');
  });

  it('can refuse missing keys', () => {
    const template = parseTemplate('{{ .labels.owner }}', { functions: {}, missingKey: 'error' });
    expect(() => template.render(data)).toThrow('the data has no key "owner"');
    expect(template.render({ labels: { owner: 'x' } })).toBe('x');
  });
});
