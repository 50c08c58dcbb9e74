import { describe, expect, it } from 'vitest';
import { inspectTemplate } from '../../src/go-template/template.js';

describe('inspectTemplate', () => {
  it.each([
    ['{{ .builtin.cluster.name }}', 'builtin.cluster.name'],
    ['{{ with .proxy }}{{ .url }}{{ else }}{{ .direct }}{{ end }}', 'proxy proxy.url direct'],
    ['{{ range $i, $disk := .disks }}{{ .size }}{{ $disk.type }}{{ $.region }}{{ end }}', 'disks region'],
    ['{{ $net := .network }}{{ $net.cidr }}', 'network network.cidr'],
    ['{{ index . "dashed-name" "inner" }}{{ "b" | get . }}{{ hasKey $ "c" }}', 'dashed-name.inner b c'],
    ['{{ dig "a" "b" "fallback" . }}', 'a.b'],
    ['{{ (.a | default .b).c }}', 'a b b.c a.c'],
    ['{{ index .images .version }}', 'images version'],
    ['{{ define "x" }}{{ $.size }}{{ end }}{{ template "x" .disk }}', 'disk disk.size'],
  ])('finds the fields of %s', (template, paths) => {
    const { fields, usesWholeRoot } = inspectTemplate(template);
    expect([fields.map((path) => path.join('.')).join(' '), usesWholeRoot]).toEqual([paths, false]);
  });

  it.each(['{{ . }}', '{{ toJson $ }}', '{{ range . }}{{ end }}', '{{ index . .name }}', '{{ template "tpl" . }}'])(
    'sees that %s may read any field',
    (template) => expect(inspectTemplate(template).usesWholeRoot).toBe(true),
  );

  it('lists the functions, and those that change from run to run', () => {
    expect(inspectTemplate('{{ if false }}{{ keys .a | first | bcrypt }}{{ genCA "a" 1 }}{{ end }}')).toMatchObject({
      functions: ['bcrypt', 'first', 'genCA', 'keys'],
      nondeterministic: ['bcrypt', 'genCA'],
    });
  });
});
