// The expected results are those of Go 1.26 and sprig 3.3 for the data in examples.ts.

export const FUNCTIONS = [
  [
    '{{ .labels.app | default "none" }} {{ coalesce .unset 0 .city }} {{ ternary 1 2 (empty .zones) }}',
    'none Zürich 2',
  ],
  [
    '{{ .city | upper }} {{ upper "straße" }} {{ title "two-part name" }} {{ swapcase "aB c" }}',
    'ZÜRICH STRAßE Two-Part Name Ab C',
  ],
  [
    '{{ snakecase "APIServer2xxCount" }} {{ kebabcase "node Pool3" }} {{ camelcase "worker_POOL-a" }}',
    'api_server_2xx_count node-pool3 WorkerPoolA',
  ],
  ['{{ trimAll "-ü" "ü-a-" }}|{{ trim "\\u00a0a\\n" }}|{{ trunc -4 .city }}|{{ substr 0 3 .city }}', 'a|a|rich|Zü'],
  ['{{ "a\\nb" | nindent 2 }} {{ quote .city .unset 1 }} {{ replace "" "." "aü" }}', '\n  a\n  b "Zürich" "1" .a.ü.'],
  [
    '{{ abbrev 7 "control plane" }} {{ abbrevboth 6 9 "the control plane nodes" }} {{ wrapWith 4 "|" "one two seventeen" }}',
    'cont... ...ntr... one|two|seve|ntee|n',
  ],
  [
    '{{ splitn "." 2 "1.30.2" }} {{ splitList "," "" | len }} {{ join "+" (list 1 nil .bytes) }}',
    'map[_0:1 _1:30.2] 1 1+2e+07',
  ],
  [
    '{{ sortAlpha .zones }} {{ uniq (list 1 1.0 1) }} {{ without .zones "a" }} {{ chunk 2 .zones }} {{ slice .zones 1 4 }}',
    '[a b c] [1 1] [c b] [[c a] [b]] [a b <nil>]',
  ],
  [
    '{{ has 3 (list .replicas) }} {{ rest (list) | toJson }} {{ concat .zones (until 2) }} {{ seq 9 -4 0 }}',
    'false null [c a b 0 1] 9 5 1',
  ],
  [
    '{{ merge (dict "tier" "" "app" "x") .labels }} {{ mergeOverwrite (dict "app" "x") .labels }}',
    'map[app:x tier:web] map[app: tier:web]',
  ],
  [
    '{{ dig "labels" "none" "z" . }} {{ pick .labels "tier" }} {{ omit .labels "tier" }} {{ get .labels "x" | quote }}',
    'z map[tier:web] map[app:] ""',
  ],
  [
    '{{ add .replicas "0x10" 1.9 }} {{ mul 4611686018427387904 2 }} {{ div -7 2 }} {{ max 1 "5" }} {{ atoi "1x" }}',
    '20 -9223372036854775808 -3 5 0',
  ],
  [
    '{{ addf 0.1 0.2 }} {{ divf 2 7 }} {{ round 2.675 2 }} {{ floor -0.5 }} {{ toDecimal "0755" }}',
    '0.3 0.2857142857142857 2.68 -1 493',
  ],
  [
    '{{ toJson (dict "b" "<ü>" "a" .bytes) }} {{ toRawJson "<" }} {{ toPrettyJson (list (dict) 1) }} {{ fromJson "{" }}',
    '{"a":20000000,"b":"\\u003cü\\u003e"} "<" [\n  {},\n  1\n] <no value>',
  ],
  [
    '{{ typeOf .replicas }} {{ typeOf (add 1) }} {{ kindOf .labels }} {{ kindIs "invalid" .unset }}',
    'float64 int64 map true',
  ],
  [
    '{{ b64enc .city }} {{ b64dec "WsO8cmljaA" }} {{ b32enc .city }} {{ b32enc .city | b32dec }}',
    'WsO8cmljaA== illegal base64 data at input byte 8 LLB3Y4TJMNUA==== Zürich',
  ],
  [
    '{{ sha1sum .city }} {{ adler32sum .city }} {{ encryptAES "k" .city | decryptAES "k" }}',
    '9b5ee41a2d0900fd6c2177616c90f64eee41b55a 250348416 Zürich',
  ],
  ['{{ derivePassword 3 "medium" "phrase" "ops" "fleet.test" }}', 'Wep9=Nem'],
  [
    '{{ regexReplaceAll "v(?P<major>\\\\d+)\\\\.(\\\\d+)" "v1.30" "${major}_$2 $1x" }} {{ regexSplit "a*" "baac" -1 }} {{ regexFindAll "." .city 2 }}',
    '1_30  [b c] [Z ü]',
  ],
  [
    '{{ regexMatch "(" "a" }} {{ regexQuoteMeta "1.2+" }} {{ regexReplaceAll "(?P<n>a)|(?P<n>b)" "ab" "<$n>" }}',
    'false 1\\.2\\+ <a><b>',
  ],
  [
    '{{ semverCompare ">=1.30" "v1.31.0-rc.1" }} {{ semverCompare ">=1.30-0" "v1.31.0-rc.1" }} {{ semverCompare "~1.29 || 1.30.0 - 1.30.4" "1.30.4" }}',
    'false true true',
  ],
  [
    '{{ $v := semver "v1.30.2+fips" }}{{ $v }} {{ $v.Minor }} {{ $v.IncMinor }} {{ $v.LessThan (semver "1.31") }}',
    '1.30.2+fips 30 1.31.0 true',
  ],
  [
    '{{ $t := toDate "2 Jan 06 15:04 -0700" "9 Mar 25 23:30 +0100" }}{{ $t }}|{{ ($t | mustDateModify "45m").Format "Monday 3:04PM" }}|{{ unixEpoch $t }}',
    '2025-03-09 23:30:00 +0100 +0100|Monday 12:15AM|1741559400',
  ],
  ['{{ duration "3725" }} {{ duration 60 }} {{ durationRound "49h" }}', '1h2m5s 0s 2d'],
  [
    '{{ $u := urlParse "https://me@[fd00::1]:6443/a%20b?x=1" }}{{ $u.hostname }} {{ $u.path }} {{ urlJoin $u }}',
    'fd00::1 /a b https://me@[fd00::1]:6443/a%20b?x=1',
  ],
  [
    '{{ base "/etc/a.tar.gz" }} {{ dir "/etc//a" }} {{ ext "a.tar.gz" }} {{ clean "a/../../b/" }}',
    'a.tar.gz /etc .gz ../b',
  ],
];
