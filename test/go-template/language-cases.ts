// The expected results are those of Go 1.26 for the data in examples.ts.

export const LANGUAGE = [
  ['a  {{- /* note */ -}}  b {{ "c" -}} d', 'ab cd'],
  ['{{ .replicas }} {{ .bytes }} {{ int .bytes }} {{ 0.00001 }}', '3 2e+07 20000000 1e-05'],
  ['{{ .absent }} {{ .absent.deeper }} {{ .unset }} {{ list .unset }}', '<no value> <no value> <no value> [<nil>]'],
  ['{{ .zones }} {{ .labels }}', '[c a b] map[app: tier:web]'],
  ['{{ 0o17 }} {{ 1_000 }} {{ \'é\' }} {{ 0x1p-2 }} {{ 3i }} {{ "\\x41\\u00e9\\101" }}', '15 1000 233 0.25 (0+3i) AéA'],
  ['{{ range $i, $z := .zones }}{{ $i }}={{ $z }};{{ end }}', '0=c;1=a;2=b;'],
  ['{{ range $k, $v := .labels }}{{ $k }}:{{ $v }},{{ end }}', 'app:,tier:web,'],
  ['{{ range 5 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}', '02'],
  ['{{ range .absent }}x{{ else }}none{{ end }}', 'none'],
  ['{{ with .absent }}a{{ else with .labels }}{{ .tier }}{{ $.replicas }}{{ end }}', 'web3'],
  ['{{ $n := 1 }}{{ if true }}{{ $n = 2 }}{{ $n := 3 }}{{ end }}{{ $n }}', '2'],
  ['{{ define "zone" }}<{{ $ }}>{{ end }}{{ template "zone" .city }}{{ block "b" 7 }}{{ . }}{{ end }}', '<Zürich>7'],
  ['{{ or .labels.app "x" (fail "unreached") }} {{ and 1 0 (fail "unreached") }} {{ not .zones }}', 'x 0 false'],
  ['{{ eq .replicas 2.0 3.0 }} {{ lt "a" "é" }} {{ eq .absent "a" }} {{ ge (add 1 1) 2 }}', 'true true false true'],
  ['{{ len .city }} {{ index .city 1 }} {{ index .zones 2 }} {{ index .labels "none" }}', '7 195 b <no value>'],
  [
    '{{ print 1 2 "a" 3 }} {{ html "<\'>" }} {{ js "a=\'é\'" }} {{ urlquery "a b/ü" }}',
    "1 2a3 &lt;&#39;&gt; a\\u003D\\'é\\' a+b%2F%C3%BC",
  ],
  [
    '{{ printf "%d|%5.1f|%-4s|%03d|%#x|%q" .replicas 2.25 "ü" 7 255 .city }}',
    '%!d(float64=3)|  2.2|ü   |007|0xff|"Zürich"',
  ],
  [
    '{{ printf "%e|%g|%.0f|%8.3g|%c|%U|%T" .bytes .bytes 2.5 1234.5 252 252 .labels }}',
    '2.000000e+07|2e+07|2|1.23e+03|ü|U+00FC|map[string]interface {}',
  ],
  [
    '{{ printf "%[2]s %[1]*[3]d %s" 4 "b" 9 }} {{ printf "%s" "a" "b" }} {{ printf "%#v" .zones }}',
    'b    9 %!s(MISSING) a%!(EXTRA string=b) []interface {}{"c", "a", "b"}',
  ],
];

export const MISTAKES = [
  ['{{ if true }}', 'parse'],
  ['{{ $nowhere }}', 'parse'],
  ['{{ now }}', 'parse'],
  ['{{ break }}', 'parse'],
  ['{{ .a-b }}', 'parse'],
  ['{{ "a" | "b" }}', 'parse'],
  ['{{ 08 }}', 'parse'],
  ['{{ eq .replicas 3 }}', 'exec'],
  ['{{ .unset.field }}', 'exec'],
  ['{{ .city.field }}', 'exec'],
  ['{{ range .replicas }}{{ end }}', 'exec'],
  ['{{ index .zones 3 }}', 'exec'],
  ['{{ upper .absent }}', 'exec'],
  ['{{ template "absent" }}', 'exec'],
  ['{{ div 1 0 }}', 'exec'],
  ['{{ semverCompare ">>1" "1.0.0" }}', 'exec'],
];
