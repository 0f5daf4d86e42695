package scenarios

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// In these steps «n|value» marks a secret and the number of its placeholder.
var secretMark = regexp.MustCompile(`(?s)«(\d)\|(.*?)»`)

func spec(lines string) string {
	return "- apply:\n" + prefixed("    ", header+"spec:\n"+prefixed("  ", lines))
}

func TestRedact(t *testing.T) {
	for name, steps := range map[string]string{
		"keys": spec("adminPassword: «1|abc»\napiKey: «2|def»\nclientSecret: «3|ghi»\ndb_pass: «1|abc»\nPGPASSWORD: «1|abc»\n" +
			"secretKey: «4|wJal/K7+x»\ntoken: {value: «5|jkl»}"),
		"references": spec("secretName: login\nexistingSecret: login-2\npasswordKey: password\nsecretKey: admin-password\ntlsSecret: tls\n" +
			"passwordSecretRef: {name: login, key: password}\nsecretKeys: {adminPassword: admin}\nimagePullSecrets: [{name: a}]\n" +
			"tokenPath: /a\ntoken: /var/run/token\npassword: $(PASSWORD)\nmaxTokens: 4096\nuseToken: true\nbypass: x\nimage: a/token:1\napiToken: ''"),
		"env":       spec("env:\n- {name: DB_PASSWORD, value: «1|abc»}\n- {name: USER, value: abc}\n- {name: TOKEN, valueFrom: {secretKeyRef: {name: a, key: token}}}"),
		"arguments": spec("args: [--password, «1|abc», --token=«2|def», -Ddb.password=«1|abc», --user, me, 'run --api-key «3|ghi» now']"),
		"URLs":      spec("a: postgres://me:«1|p@ss»@db/x\nb: https://h/p?token=«2|abc»&x=1\nc: https://h:8080/a@b"),
		"Helm values": spec("values: |\n  users:\n  - name: db-password\n    password: «1|two words» # mine\n    user: admin\n  token: \"«2|abc»\"\n  existingSecret: login\n" +
			"  env:\n  - name: API_TOKEN\n    value: «3|def»\n  - name: HOST\n    value: db\n  - value: «4|ghi»\n    name: A_PASSWORD\n  privateKey: |\n    «5|jkl»\n  after: 1"),
		"JSON":              spec(`config: '{"user":"a","password":"«1|abc»","env":[{"name":"TOKEN","value":"«2|def»"}]}'`),
		"properties":        spec("config: |\n  user=a\n  password = «1|abc»\n  export A_TOKEN=«2|def»"),
		"SQL, XML and curl": spec("a: CREATE ROLE me PASSWORD '«1|abc»';\nb: <password>«2|def»</password>\nc: curl -u me:«1|abc» h"),
		"private key":       spec("pem: «1|-----BEGIN RSA PRIVATE KEY----- abc -----END RSA PRIVATE KEY-----»"),
		"elsewhere":         spec("message: login with «1|hunter22» failed\npassword: «1|hunter22»"),
		"also a name":       spec("name: shop2024\npassword: «1|shop2024»\nhost: shop2024"),
		"taken":             spec("a: redacted0001\npassword: «2|abc»"),
		"by path": "- patch: {kind: Secret, name: a, set: {stringData.user: «1|abc»}}\n- patch: {kind: Shop, name: a, merge: {spec: {password: «2|def»}}}\n" +
			"- expect: {kind: Shop, name: a, values: {'spec.env[name=PASSWORD].value': «1|abc»}}",
	} {
		text := "settle: 1\nsteps:\n" + steps
		given := mustParse(t, secretMark.ReplaceAllString(text, "$2"))
		before := given.DeepCopy()
		want := secretMark.ReplaceAllString(text, "redacted000$1")
		got := redacted(given)
		if diff := cmp.Diff(mustParse(t, want), got) + cmp.Diff(got, redacted(got)) + cmp.Diff(before, given); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRedactKeepsSecretsValid(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	scenario := func(a, b, config, pin string) Scenario {
		return mustParse(t, "settle: 1\nsteps:\n- apply:\n"+prefixed("    ", secret+"data: {a: "+encode(a)+", b: "+encode(b)+", c: "+encode(config)+", d: ''}\n"+
			"stringData: {e: "+a+"}\n")+spec("password: "+b+"\npinPassword: "+pin))
	}
	got := redacted(scenario("abc", "def", `{"auths":{}}`, "123456"))
	want := scenario("redacted0001", "redacted0002", `{"redacted":"redacted0003"}`, "1999000004")
	if diff := cmp.Diff(want, got) + cmp.Diff(got, redacted(got)); diff != "" {
		t.Error(diff)
	}
}

func TestNotesQuoteNoSecret(t *testing.T) {
	opts := shopOptions(t)
	text := secret + "stringData:\n  a: hunter2\n" + shop + "  password: hunter2\n  paused: hunter2\n  motto: “token=hunter2”\n"
	for _, text := range []string{text, flat(text), text + "   bad: *hunter2\n", text + "  a: !!int hunter2\n", `{"kind": "Shop", "spec": {"password": hunter2"}`} {
		got, err := Import("issue.txt", []byte(text), opts)
		said := strings.Join(got.Notes, "\n")
		if err != nil {
			said = err.Error()
		}
		if said += asJSON(t, got.Cases); strings.Contains(said, "hunter2") {
			t.Error(said)
		}
	}
}
