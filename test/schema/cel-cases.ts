const text = { type: 'string', maxLength: 40 };
const integer = { type: 'integer' };
const listOf = (items) => ({ type: 'array', maxItems: 8, items });

/** The fields of `self` in every case. */
export const properties = {
  name: text,
  unset: text,
  count: integer,
  ratio: { type: 'number' },
  ports: listOf(integer),
  none: listOf(integer),
  zones: listOf(text),
  disks: listOf({ type: 'object', properties: { id: text, size: integer } }),
  quotas: { type: 'object', maxProperties: 8, additionalProperties: integer },
  surge: { 'x-kubernetes-int-or-string': true },
  since: { type: 'string', format: 'date-time' },
  grace: { type: 'string', format: 'duration' },
  key: { type: 'string', format: 'byte', maxLength: 16 },
  'dry-run': { type: 'boolean' },
  namespace: text,
  log: { type: 'array', items: { type: 'string' } },
  free: { 'x-kubernetes-preserve-unknown-fields': true },
};

export const self = {
  name: 'nœud-🚀-7',
  count: 5,
  ratio: 2,
  ports: [443, 22, 80],
  none: [],
  zones: ['b', 'a'],
  disks: [
    { id: 'data', size: 200 },
    { id: 'root', size: 30 },
  ],
  quotas: { cpu: 4, constructor: 1 },
  surge: '10%',
  since: '2031-03-01T01:15:00.5+03:00',
  grace: '2 days',
  key: 'c2VjcmV0',
  'dry-run': true,
  namespace: 'fleet',
};

export const holding = [
  'self.count / 2 == 2 && -self.count % 3 == -2 && self.ratio / 4.0 == .5',
  'self.ratio < self.count && 7u > 6.5 && dyn(2) == self.ratio',
  '1 == 1 in [true]',
  String.raw`r'\' + '\u00e9' == "\\é" && size(b'é') == 2 && '''a'b''' == "a'b"`,
  "self.dry__dash__run && self.namespace == self.__namespace__ && string(self.key) == 'secret'",
  "self.unset == '' || true",
  '!self.ports.all(port, 1 / (port - 443) > 0)',
  "!has(self.unset) && has(self.quotas.constructor) && !('toString' in self.quotas)",
  "self.?unset.orValue('x') == 'x' && self.quotas[?'gpu'].or(self.?count).value() == 5",
  "[?self.?unset, ?self.?namespace] == ['fleet'] && {?'a': self.?unset}.size() == 0",
  'self.?count.optMap(n, n * 2).value() == 10 && !self.?count.optFlatMap(n, self.ports[?n]).hasValue()',
  'optional.ofNonZeroValue(self.none).hasValue() && !optional.ofNonZeroValue([]).hasValue()',
  "type(self.surge) == string && type(self.since) == google.protobuf.Timestamp && self.surge.endsWith('%')",
  'self.ports.map(p, p < 100, p + 1) == [23, 81] && self.ports.exists_one(p, p > 100)',
  'self.ports.transformList(at, p, at * p) == [0, 22, 160] && self.quotas.existsOne(k, v, v == 4)',
  "self.zones.transformMapEntry(at, z, {z: at}) == {'a': 1, 'b': 0} && self.quotas.transformMap(k, v, -v).cpu == -4",
  'self.disks[1] in self.disks && self.disks[0] != self.disks[1]',
  "self.name.size() == 8 && self.name.charAt(5) == '🚀' && self.name.lastIndexOf('-') == 6",
  "self.name.substring(5).upperAscii() == '🚀-7' && self.name.split('-', 2)[1] == '🚀-7'",
  String.raw`'a.b.c'.replace('.', '$&', 1) == 'a$&b.c' && '\u0085 a'.trim() == 'a' && '\uffff' < '🚀'`,
  "'aXb'.findAll('X*') == ['', 'X', ''] && self.name.matches('(?i)^N[[:^ascii:]]')",
  `'%d%% %x %.2f %s'.format([5, 'hi', 1234.125, self.zones]) == '5% 6869 1,234.12 ["b", "a"]'`,
  "string(1e6) == '1e+06' && int(-2.9) == -2 && bool('T') && string(self.grace) == '172800s'",
  'self.ports.sum() == 545 && self.none.sum() == 0 && self.ports.min() == 22 && !self.zones.isSorted()',
  'sets.equivalent([1, 1, 2], [2, 1]) && !sets.intersects(self.ports, [8080])',
  "self.since.getDate() == 28 && self.since.getHours('Asia/Tokyo') == 7 && self.since.getDayOfYear('+03:00') == 59",
  "string(self.since + duration('45m')) == '2031-03-01T02:00:00.5+03:00' && self.grace.getMinutes() == 2880",
  "url('https://[::1]:8/a b?x=1&x=2').getQuery() == {'x': ['1', '2']} && url('/a b').getEscapedPath() == '/a%20b'",
  "string(ip('1:0:0:2:0:0:0:3')) == '1:0:0:2::3' && !isIP('::ffff:1.2.3.4') && ip('fe80::1').isLinkLocalUnicast()",
  "cidr('10.0.0.0/8').containsCIDR('10.9.0.1/16') && !cidr('::/0').containsIP('10.0.0.1')",
  "quantity('1Ki').add(-24) == quantity('1k') && !quantity('1.5Gi').isInteger() && sign(quantity('-1m')) == -1",
  "semver('1.0.0-rc.9').isLessThan(semver('1.0.0-rc.10')) && semver('v02', true).major() == 2",
  "format.dns1035Label().validate('1a').hasValue() && !format.named('colour').hasValue()",
];

/** They use functions that Kubernetes 1.34 lets no new CRD use, although Cluster API allows them. */
export const holdingWithListFunctions = [
  "self.disks.sortBy(d, d.size)[0].id == 'root' && self.ports.sort().reverse().slice(0, 2) == [443, 80]",
  '[lists.range(2), [1, 2]].flatten().distinct() == [0, 1, 2]',
];

/** Each with a part of our message. */
export const failingToEvaluate = [
  ["self.unset != ''", 'the field "unset" is not set'],
  ['self.quotas[self.name] > 0', 'lacks the key'],
  ['self.ports[self.count] > 0', 'index is out of range'],
  ['self.count * 9223372036854775807 != 0', 'int is out of range'],
  ['uint(self.count) - 6u != 0u', 'uint is out of range'],
  ['1 / (self.count - 5) != 7', 'division by zero'],
  ['self.surge > 1', 'does not apply to string and int'],
  ['int(self.name) != 0', 'not an integer'],
  ['self.none.max() != 1', 'empty list'],
  ["self.name.substring(9) != 'x'", 'outside the string'],
  ['quantity(self.name).isInteger() || false', 'not a quantity'],
  ["self.ports.transformMapEntry(at, p, {'same': p}).size() > 0", 'one key twice'],
];

export const refused = [
  ['self.count >', 'expected a value'],
  [String.raw`self.name.matches('\d')`, 'escape'],
  ['self.conut > 0', 'did you mean "count"'],
  ['has(self.free)', 'no field "free"'],
  ["self.name.startswith('a')", 'did you mean "startsWith"'],
  ['self.count == 5.0', 'does not apply to int and double'],
  ['self.name == null', 'does not apply to string and null'],
  ['self.surge', 'must give a bool'],
  ["[1, 'a'].size() == 2", 'mixes int and string'],
  ["self.name.matches('(?=a)')", 'RE2'],
  ["self.grace > duration('1d')", 'not a duration'],
  ["'%d'.format([self.name]) == ''", '%d cannot format'],
  ["'a'.reverse() == 'a'", 'no function string.reverse()'],
  ["self.log.all(line, line.contains('x'))", 'may cost'],
  ["self.?name.orValue('').matches('a')", 'may cost'],
  ['self.log.all(a, self.log.exists_one(b, a == b))', 'may cost'],
];
