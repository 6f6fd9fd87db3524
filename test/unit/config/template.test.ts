import { expect, test } from "vitest";
import { compileTemplate } from "../../../provider/core/template";
import { mustRun } from "../../support/run";

const data = { Zone: "eu-1a", Region: "", Spot: true, Hostname: "web-42-x", Tags: { b: "2", a: "1" } };
const render = (source) => compileTemplate(source, Object.keys(data))(data);

const GO = [
  ["plain }} text", "plain }} text"],
  ["{{.Zone}}-{{ .Spot }}", "eu-1a-true"],
  ["a \n{{- .Zone -}}\t b", "aeu-1ab"],
  ["a {{/* note }} */}} b {{- /* note */ -}} c", "a  bc"],
  ["{{-3}}", "-3"],
  ['{{ "}}" }}{{ `\\d` }}{{ "\\t\\x41" }}', "}}\\d\tA"],
  ["{{ if .Spot }}spot{{ else }}on-demand{{ end }}", "spot"],
  ['{{ if .Region }}1{{ else if eq .Zone "x" "eu-1a" }}2{{ else }}3{{ end }}', "2"],
  ["{{ if .Spot }}a{{ if .Region }}b{{ end }}c{{ end }}d", "acd"],
  ["{{ with .Tags }}{{ .a }}{{ $.Zone }}{{ end }}{{ with .Region }}x{{ else }}{{ .Zone }}{{ end }}", "1eu-1aeu-1a"],
  ["{{ $z := .Zone }}{{ if .Spot }}{{ $z = len $z }}{{ end }}{{ $z }}", "5"],
  ["{{ $z := 1 }}{{ if .Spot }}{{ $z := 2 }}{{ end }}{{ $z }}", "1"],
  [
    '{{ .Tags }} {{ .Tags.c }} [{{ index .Tags "a" }}] {{ .Tags.constructor }}',
    "map[a:1 b:2] <no value> [1] <no value>",
  ],
  ["{{ or .Region .Zone }} {{ and .Zone (not .Spot) }} {{ or .Spot (slice .Zone 9) }}", "eu-1a false true"],
  ["{{ lt (len .Zone) 6 }} {{ ge 1 2 }} {{ ne .Zone .Region }} {{ slice .Zone 0 2 }}", "true false true eu"],
  ['{{ printf "%s/%03d/%.2s/%q/%v%%" .Zone 7 .Zone "x" .Spot }}{{ print 1 2 "a" }}', 'eu-1a/007/eu/"x"/true%1 2a'],
];

test("kubectl, which has Go's own templates, agrees with these cases", async () => {
  const input = JSON.stringify({ apiVersion: "example.com/v1", kind: "Machine", metadata: { name: "m" }, ...data });
  const output = `--output=go-template=${GO.map(([source]) => source).join("§")}`;
  const args = ["patch", "--local", "--kubeconfig=/dev/null", "--filename=-", "--type=merge", "--patch={}", output];
  expect((await mustRun("kubectl", args, { input })).stdout.split("§")).toEqual(GO.map(([, expected]) => expected));
});

test.each([
  ...GO,
  ['[{{ index .Tags "c" }}]', "[]"],
  ['{{ .Region | default "none" | upper }} {{ default "x" .Tags.c }} {{ coalesce .Region .Zone }}', "NONE x eu-1a"],
  ['{{ ternary "y" "n" (empty .Region) }} {{ lower "A" }}{{ trim " b " }}', "y ab"],
  ['{{ trimSuffix "a" .Zone | trimPrefix "eu-" }} {{ replace "-" "$&" .Zone }}', "1 eu$&1a"],
  ['{{ contains "-" .Zone }} {{ hasPrefix "us" .Zone }} {{ hasSuffix "1a" .Zone }}', "true false true"],
  ['{{ regexFind "[[:digit:]]+" .Hostname }} {{ regexFindString `(?i)^WEB-(\\d+)` .Hostname 1 }}', "42 42"],
  ['[{{ regexFindString "^db-(.*)" .Hostname 1 }}{{ regexFindString "web" .Hostname 3 }}]', "[]"],
  ['{{ regexReplaceAll "a(x*)b" "-ab-axxb-" "${1}W" }} {{ regexReplaceAll "a(x*)b" "-ab-" "$1W" }}', "-W-xxW- --"],
  ['{{ regexReplaceAll "a*" "baac" "-" }} {{ regexReplaceAll "(?P<n>b)" "abc" "$$${n}" }}', "-b-c- a$bc"],
  ['{{ b64enc "hi" }} {{ b64dec "aGk=" }} {{ getValue "ds=nocloud;i=12" "i" }}', "aGk= hi 12"],
])("%s gives %s", (source, expected) => expect(render(source)).toBe(expected));

test.each([
  ["{{ .Zone", 'no closing "}}"'],
  ["{{ }}", "a value is missing"],
  ["{{ .zone }}", "there is no field .zone (did you mean Zone?)"],
  ["{{ uper .Zone }}", "there is no function uper (did you mean upper?)"],
  ["{{ toString }}", "there is no function toString"],
  ["{{ if .Spot }}x", '"end" is missing'],
  ["{{ end }}", 'has no "if" or "with"'],
  ["{{ .Zone .Region }}", '"}}" is missing before .Region'],
  ["{{ replace .Zone }}", "replace takes 3 values, not 1"],
  ['{{ regexFind "\\d" .Zone }}', "double the backslash"],
  ["{{ range $k, $v := .Tags }}{{ end }}", '"range" is not supported'],
])("%s is refused before it runs", (source, message) => {
  expect(() => compileTemplate(source, Object.keys(data))).toThrow(message);
});

test.each([
  ["{{ upper .Spot }}", "value 1 of upper must be text, not true"],
  ['{{ eq .Spot "true" }}', "cannot compare"],
  ["{{ .Zone.Name }}", "has no field Name"],
  ["{{ slice .Zone 0 9 }}", "cannot slice"],
  ['{{ printf "%d" .Zone }}', "cannot write"],
  ["{{ $x }}", "no variable $x"],
])("%s fails when it runs", (source, message) => expect(() => render(source)).toThrow(message));
