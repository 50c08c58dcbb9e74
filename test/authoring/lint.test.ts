import { expect, test } from 'vitest';
import { lint } from '../../src/authoring/lint/index.js';
import { buildPatch, buildVariable, providerKinds } from '../support/builders.js';
import { classWith, fileWith, lineOf, setField, templateCrd, topologist, toYaml } from './support.js';

const CRD = templateCrd(providerKinds.bootstrapTemplate, {
  commands: { type: 'array', items: { type: 'string' } },
  args: { type: 'object', additionalProperties: { type: 'string' } },
  ntp: { type: 'object', properties: { enabled: { type: 'boolean' } } },
  note: { type: 'string' },
});

const constant = (field, value, op?) => setField(field, { value }, op);
const template = (field, text) => setField(field, { valueFrom: { template: text } });
const variable = (field, name) => setField(field, { valueFrom: { variable: name } });
const patch = (...operations) => buildPatch('p', 'workerBootstrap', ...operations);
const when = (enabledIf, inner, name = 'p') => ({ ...inner, name, enabledIf });
const text = (name, more?) => buildVariable(name, { type: 'string', ...more });
const flag = (name) => buildVariable(name, { type: 'boolean', default: false });

const objectsWith = (patches, variables?) => classWith((spec) => Object.assign(spec, { patches, variables }));
const run = (objects, flags?) => lint({ filename: [fileWith(objects)], output: 'json', failOn: 'error', ...flags });
const findingsOf = async (objects) => JSON.parse((await run(objects)).text).findings;

const nested = buildVariable('login', {
  type: 'object',
  properties: { mode: { type: 'string' }, url: { type: 'string', format: 'uri' } },
});
const ownName = 'builtin.machineDeployment.bootstrap.configRef.name';
const machineName = 'builtin.machineDeployment.infrastructureRef.name';

/** What is expected, a part of its message, the patches and the variables. */
const CASES = [
  ['error admission', 'must be under /spec', [patch({ op: 'add', path: '/status', value: 1 })]],
  ['error missing-parent', '/ntp does not exist', [patch(constant('ntp/enabled', true))]],
  [
    'error missing-parent',
    'login.mode="oidc"',
    [
      when(
        '{{ if .login }}{{ if and (eq (default "" .login.mode) "oidc") .login.url }}true{{ end }}{{ end }}',
        patch(constant('args/a-b', 'x'), constant('args/c', 'y')),
      ),
    ],
    [nested],
  ],
  [
    'error missing-parent',
    'with b=true',
    [when('{{ .a }}', patch(constant('args', {})), 'parent'), when('{{ .b }}', patch(constant('args/b', 'x')))],
    [flag('a'), flag('b')],
  ],
  [
    'error missing-parent',
    'version v1.28.0',
    [when('{{ semverCompare "<1.29" .builtin.cluster.topology.version }}', patch(constant('args/b', 'x')))],
  ],
  ['warning missing-parent', 'with a=true', [when('{{ .a }}', patch(constant('ntp/enabled', true)))], [flag('a')]],
  ['error missing-target', 'cannot replace', [patch(constant('note', 'x', 'replace'))]],
  ['error unknown-path', 'did you mean "note"', [patch(constant('nots', 'x'))]],
  ['error unknown-path', 'value.enable is not a field', [patch(constant('ntp', { enable: true }))]],
  ['error wrong-type', 'must be a string', [patch(template('note', '{{ .a }}'))], [flag('a')]],
  ['error list-as-element', 'one element of /spec/template/spec/commands', [patch(template('commands/-', '- a\n- b'))]],
  ['error endless-rotation', 'its own name', [patch(template('note', `h{{ .${ownName} | sha256sum }}`))]],
  [
    'error endless-rotation,error endless-rotation',
    'in turn',
    [patch(variable('note', machineName)), buildPatch('q', 'workerMachine', variable('note', ownName))],
  ],
  ['error random-function', 'randInt', [patch(template('note', 'n{{ randInt 1 9 }}'))]],
  [
    'warning unset-variable',
    'a is not set',
    [patch(variable('args', 'a'), constant('args/b', 'x'))],
    [buildVariable('a', { type: 'object', additionalProperties: { type: 'string' } })],
  ],
  [
    'warning template-failure',
    'no good',
    [patch(template('note', '{{ if .a }}{{ fail "no good" }}{{ end }}x'))],
    [flag('a')],
  ],
  ['warning no-value', 'at <no value>', [patch(template('note', 'at {{ .a }}'))], [text('a')]],
  [
    'warning float-format',
    '1e+06Mi',
    [patch(template('note', '{{ .a }}Mi'))],
    [buildVariable('a', { type: 'integer', default: 1 })],
  ],
  ['warning reserved-field', 'spec.replicas', [buildPatch('p', 'controlPlane', constant('replicas', 5))]],
  [
    'warning reserved-field',
    'below /spec/template',
    [buildPatch('p', 'infrastructure', { op: 'add', path: '/spec/region', value: 1 })],
  ],
  [
    'warning undefined-variable',
    'did you mean "cluster"',
    [patch(template('note', 'x{{ if .builtin.clustr }}y{{ end }}'))],
  ],
  ['warning unused-variable', 'no patch reads it', undefined, [text('a')]],
  [
    'note never-enabled',
    'no sample',
    [when('{{ if .a }}yes please{{ end }}', patch(constant('note', 'x')))],
    [flag('a')],
  ],
];

test.for(CASES)('%s: %s', async ([expected, message, patches, variables]) => {
  const findings = await findingsOf([...objectsWith(patches, variables), CRD]);
  expect(findings.map(({ severity, rule }) => `${severity} ${rule}`).join()).toBe(expected);
  expect(findings[0].message).toContain(message);
});

test('guarded patches, a name that flows one way and a value that a later patch mends are not findings', async () => {
  const patches = [
    when('{{ if .a }}true{{ end }}', patch(constant('args', {}), variable('args/a', 'a'))),
    {
      ...patch(constant('note', 1), variable('note', machineName), template('commands/-', 'n{{ .n | int64 }}')),
      name: 'q',
    },
  ];
  const variables = [text('a', { pattern: '^v\\d' }), buildVariable('n', { type: 'integer' }, true)];
  expect(await findingsOf([...objectsWith(patches, variables), CRD])).toEqual([]);
});

test('a missing template and an unknown field are found at their lines', async () => {
  const source = toYaml(...classWith((spec) => Object.assign(spec, { patchs: [] })).slice(0, -1));
  expect(await findingsOf(source)).toMatchObject([
    { rule: 'missing-template', line: lineOf(source, 'standard-pool') },
    { rule: 'unknown-field', line: lineOf(source, 'patchs'), message: expect.stringContaining('"patches"') },
  ]);
});

test('SARIF has the rule, the place and text that makes no link', async () => {
  const source = toYaml(...objectsWith([patch(constant('[x](y)/b', 1))]));
  const [{ tool, results }] = JSON.parse((await run(source, { output: 'sarif' })).text).runs;
  expect(tool.driver.rules.map(({ id }) => id)).toContain(results[0].ruleId);
  expect(results[0].message.text).toContain('\\[x\\](y)');
  expect(results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: expect.stringMatching(/^file:.*in\.yaml$/) },
    region: { startLine: lineOf(source, 'op: add') },
  });
});

test('the exit status tells findings from a run that could not be made', async () => {
  const warned = objectsWith(undefined, [text('a')]);
  expect((await run(warned)).exitCode).toBe(0);
  expect((await run(warned, { failOn: 'warning' })).exitCode).toBe(1);
  expect((await run(warned, { failOn: 'warning', disable: ['unused-variable'] })).exitCode).toBe(0);
  const external = fileWith(objectsWith([{ name: 'far', external: { generatePatchesExtension: 'p.far' } }]));
  expect(await topologist(['lint', '-f', external])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--extension far='),
  });
});
